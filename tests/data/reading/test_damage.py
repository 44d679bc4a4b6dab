"""Whatever is done to a file, the outcome is a table or our own error."""

import contextlib
import random

import pandas as pd
import pytest

from hornbeam import HornbeamError
from hornbeam.data.reading import ReadOptions, delimited, read_for_training, read_table
from tests.data.reading.test_forms import FORMS, make_table

TABLE = make_table(40)
PIECES = [*",;\t |\"'\n\r\\\0-.%$({[", "\n\n", "NA", "1e999", "9" * 400, "é", "２", "²", "Total"]
DAMAGED = ["plain", "all quoted", "decimal commas", "spaces", "arff", "json lines"]
PACKED = ["gzip", "utf-16", "parquet", "xlsx"]


def damaged(content, chance):
    content = content if isinstance(content, bytes) else content.encode()
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        piece = chance.choice([chance.choice(PIECES).encode()] * 3 + [b"", chance.randbytes(1)])
        content = content[:at] + piece + content[at + chance.choice([0, 0, 1, 1, 5, 60, 10**6]) :]
    return content


def outcome(path):
    try:
        return read_table(path)
    except HornbeamError as refusal:
        return str(refusal)


@pytest.mark.parametrize("form", DAMAGED + PACKED)
def test_damage_never_escapes_as_another_error(form, saved):
    chance, content, n_read = random.Random(form), FORMS[form](TABLE), 0
    for _ in range(30):
        with contextlib.suppress(HornbeamError):
            table = read_for_training(saved(damaged(content, chance)), ReadOptions())
            assert len(table.X) == len(table.y) > 0
            n_read += 1
    assert n_read or form in PACKED


@pytest.mark.parametrize("form", ["plain", "all quoted", "decimal commas", "spaces"])
def test_bulk_parsing_agrees_with_the_csv_module(form, saved, monkeypatch):
    chance = random.Random(form)
    lines = FORMS[form](make_table(60)).splitlines(keepends=True)
    for _ in range(25):
        path = saved("".join(lines[:50]).encode() + damaged("".join(lines[50:]), chance))
        monkeypatch.setattr(delimited, "HEAD_ROWS", 1000)
        careful = outcome(path)
        monkeypatch.setattr(delimited, "HEAD_ROWS", 50)
        bulk = outcome(path)
        if isinstance(careful, str):
            assert isinstance(bulk, str), careful
        else:
            pd.testing.assert_frame_equal(bulk, careful, check_exact=True)


def test_one_damaged_row_changes_no_other_in_silence(saved):
    chance = random.Random(0)
    lines = FORMS["plain"](TABLE).splitlines(keepends=True)
    for _ in range(100):
        last = damaged(lines[-1], chance)
        read = outcome(saved("".join(lines[:-1]).encode() + last))
        if not isinstance(read, str) and not read.attrs["notes"]:
            for name, cells in TABLE[:-1].items():
                assert (
                    read[name][:39]
                    .astype(str)
                    .str.removesuffix(".0")
                    .equals(cells.astype(str).str.removesuffix(".0"))
                ), last
