import csv
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hornbeam import HornbeamError
from hornbeam.data import writing
from hornbeam.data.writing import print_csv, write_table

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =A1", "\t=A1", '=HYPERLINK("x")', "-ve", "{=A1}"]
HARMLESS = ["-1", "+", "-", "--", "+/-", "<=50K", "+1.5e3", "-5%", "-1,200", "a=b", "007", "好瓜"]
AWKWARD = ['say "hi"', "a,b", "two\nlines", "<r>&</r>", "http://a.example", "back\\"]
TABLE = pd.DataFrame(
    {
        "prediction": pd.Categorical(["yes", None, "a,b"]),
        "leaf": [1, 2, 3],
        "p_yes": [0.1 + 0.2, np.nan, 1.0],
        "flag": [True, False, True],
        "day": pd.to_datetime(["2024-01-05 00:00", None, "2024-01-06 10:30"]),
    }
)
CSV = """prediction,leaf,p_yes,flag,day
yes,1,0.30000000000000004,True,2024-01-05
,2,,False,
"a,b",3,1.0,True,2024-01-06 10:30:00
"""


def through_csv(texts, path):
    write_table(pd.DataFrame({texts[0]: texts[1:], "n": 1}), path)
    with path.open(encoding="utf-8", newline="") as file:
        return [row[0] for row in csv.reader(file)]


def test_csv_goes_to_a_file_or_to_standard_output(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(writing, "CELLS_AT_ONCE", 5)
    write_table(TABLE, tmp_path / "out.CSV")
    print_csv(TABLE)
    assert (tmp_path / "out.CSV").read_text() == capsys.readouterr().out == CSV


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        (".csv.gz", pd.read_csv),
        (".tsv", lambda path: pd.read_csv(path, sep="\t")),
        (".parquet", pd.read_parquet),
        (".xlsx", lambda path: pd.read_excel(path, engine="openpyxl")),
    ],
)
def test_the_suffix_chooses_the_format(suffix, read, tmp_path):
    write_table(TABLE, path := tmp_path / f"it's{suffix}")
    written = read(path)
    written["day"] = pd.to_datetime(written["day"], format="ISO8601")
    pd.testing.assert_frame_equal(written, TABLE.astype({"prediction": "str"}), check_dtype=False)
    assert list(tmp_path.iterdir()) == [path]


def test_in_csv_a_formula_is_disarmed_and_other_text_is_unchanged(tmp_path):
    path = tmp_path / "out.csv"
    assert through_csv(FORMULAS[:-1], path) == ["'" + text for text in FORMULAS[:-1]]
    assert through_csv(HARMLESS + AWKWARD, path) == HARMLESS + AWKWARD


def test_in_xlsx_all_text_stays_text(tmp_path):
    texts = FORMULAS + HARMLESS + AWKWARD
    write_table(pd.DataFrame({texts[0]: texts[1:]}), path := tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(path).active["A"]
    assert [cell.value for cell in cells] == texts
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_in_xlsx_digits_become_numbers_only_if_none_is_lost(tmp_path):
    frame = pd.DataFrame({"a": ["1.50", None], "b": ["007", "1"], "c": ["1" * 18, "1"], "d": 2**60})
    write_table(frame, path := tmp_path / "out.xlsx")
    first = [cell.value for cell in openpyxl.load_workbook(path).active[2]]
    assert first == [1.5, "007", "1" * 18, str(2**60)]


def test_a_terminal_is_not_sent_control_characters(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_csv(pd.DataFrame({"a": ["\x1b[2J"]}))
    assert capsys.readouterr().out == "a\n\\x1b[2J\n"


def test_an_impossible_place_is_refused(tmp_path):
    with pytest.raises(HornbeamError, match="folder does not exist"):
        write_table(TABLE, tmp_path / "absent" / "out.csv")
    with pytest.raises(HornbeamError, match="it is a folder"):
        write_table(TABLE, tmp_path)


def test_repeated_rows_are_written_in_their_order(capsys):
    random = np.random.default_rng(0)
    choices = {"a": ["x", None], "b": [0.5, np.nan, 2.0], "c": [1, 2]}
    frame = pd.DataFrame({name: random.choice(cells, 500) for name, cells in choices.items()})
    print_csv(frame)
    assert capsys.readouterr().out == frame.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize(
    ("name", "frame", "message"),
    [
        ("out.doc", TABLE, "Cannot tell the format"),
        ("out.xlsx", pd.DataFrame({"a": np.zeros(2**20)}), "A sheet holds 1,048,575 rows"),
        ("out.xlsx", pd.DataFrame({"a": ["x" * 40_000]}), "Row 2 has a text longer"),
        ("out.parquet", pd.DataFrame({"a": [1], "A": [2]}), "only by case"),
    ],
)
def test_a_refusal_leaves_the_old_file_whole(name, frame, message, tmp_path):
    (path := tmp_path / name).write_text("kept")
    with pytest.raises(HornbeamError, match=message):
        write_table(frame, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]
