"""Reads Weka's ARFF: declared columns above comma-separated rows."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from hornbeam.data.names import shown, tidy
from hornbeam.data.reading.body import table_in_rows
from hornbeam.data.reading.delimited import checked_rows
from hornbeam.data.reading.dialect import Dialect
from hornbeam.data.reading.grid import Grid
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import Layout
from hornbeam.data.reading.source import Text
from hornbeam.errors import HornbeamError

QUOTE = re.compile(r"""(?:^|[,{])\s*(['"])""")
ATTRIBUTE = re.compile(
    r"""@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(\S.*)""", re.IGNORECASE
)


def read_arff(text: Text, job: Job) -> Grid:
    with text.lines() as lines:
        attributes, start = _read_attributes(lines)
        data = ["\n" if line.lstrip().startswith("%") else line for line in lines]
    if any(line.lstrip().startswith("{") for line in data):
        raise HornbeamError(
            "The file is sparse ARFF, which is not supported. Save it as dense ARFF."
        )
    quoted = (QUOTE.search(text) for text in chain((kind for _, kind in attributes), data))
    quote = next((found[1] for found in quoted if found), "'")
    rows = checked_rows(Dialect(",", quote, "\\"), ["\n"] * start + data)
    layout = Layout(start, len(attributes), [name for name, _ in attributes])
    grid = table_in_rows(rows, layout, ",", job)
    nominal = {name for name, kind in attributes if kind.startswith("{")}
    return replace(grid, declared=nominal)


def _read_attributes(lines: Iterable[str]) -> tuple[list[tuple[str, str]], int]:
    """Each column's name and type, and the number of lines above the data."""
    attributes: list[tuple[str, str]] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.lower().startswith("@data") and attributes:
            return attributes, number
        if line.lower().startswith("@attribute"):
            parts = ATTRIBUTE.fullmatch(line)
            if parts is None or parts[2].lower().startswith("relational"):
                raise HornbeamError(
                    f"Line {number} is not a numeric, nominal, string or date attribute: "
                    f"{shown(line)}. Mend or remove it."
                )
            name = re.sub(r"\\(.)", r"\1", parts[1][1:-1]) if parts[1][0] in "'\"" else parts[1]
            attributes.append((tidy(name), parts[2]))
    raise HornbeamError("The ARFF file lacks its @attribute lines or its @data line. Add them.")
