"""Writes a table of results as CSV, Parquet or xlsx. Text stays text in a spreadsheet."""

import gzip
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.arrays import Array
from hornbeam.atomic import PathLike, replacing
from hornbeam.data.names import escaped, shown
from hornbeam.data.reading.grid import spell
from hornbeam.data.written_numbers import PLAIN, parse_number
from hornbeam.errors import HornbeamError

CELLS_AT_ONCE = 1_000_000
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 2**20 - 1, 2**14, 2**15 - 1

# A sign with nothing to apply it to, such as "+" or "--", cannot be computed.
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠].*[^-=+@/\s]", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write the format that the suffix names."""
    try:
        with replacing(path) as draft:
            writer_for(path)(frame, draft)
    except OSError as error:
        reason = error.strerror or error
        raise HornbeamError(f'Cannot write "{path}": {reason}. Choose another place.') from None


def writer_for(path: PathLike) -> Callable[[pd.DataFrame, Path], None]:
    writers: dict[str, Callable[[pd.DataFrame, Path], None]] = {
        ".csv": _write_csv,
        ".csv.gz": partial(_write_csv, opener=partial(gzip.open, compresslevel=3)),
        ".tsv": partial(_write_csv, separator="\t"),
        ".parquet": _write_parquet,
        ".xlsx": _write_xlsx,
    }
    for suffix, writer in writers.items():
        if os.fspath(path).lower().endswith(suffix):
            return writer
    raise HornbeamError(
        f'Cannot tell the format of "{path}". End its name in {", ".join(writers)}.'
    )


def print_csv(frame: pd.DataFrame) -> None:
    stream = sys.stdout
    stream.flush()
    for block in _csv_blocks(frame, ","):
        if stream.isatty():
            stream.write("\n".join(map(escaped, block.split("\n"))))
        elif hasattr(stream, "buffer"):
            stream.buffer.write(block.encode(errors="backslashreplace"))
        else:
            stream.write(block)
    stream.flush()


def _write_csv(frame: pd.DataFrame, path: Path, separator: str = ",", opener: Any = open) -> None:
    with opener(path, "wb") as file:
        for block in _csv_blocks(frame, separator):
            file.write(block.encode(errors="backslashreplace"))


def _csv_blocks(frame: pd.DataFrame, separator: str) -> Iterator[str]:
    yield separator.join(map(_csv_cell, frame.columns)) + "\n"
    step = 1 + CELLS_AT_ONCE // frame.shape[1]
    for start in range(0, len(frame), step):
        distinct, codes = _distinct_rows(frame.iloc[start : start + step])
        columns = [_each_cell(cells, _csv_cell) for _, cells in distinct.items()]
        lines = np.fromiter(map(separator.join, zip(*columns, strict=True)), object, len(distinct))
        yield "\n".join(lines[codes].tolist()) + "\n"


def _distinct_rows(block: pd.DataFrame) -> tuple[pd.DataFrame, Array]:
    """A tree gives few different rows, so each is worded once. Also says which each row is."""
    codes, n_distinct = np.zeros(len(block), np.intp), 1
    for _, cells in block.items():
        if n_distinct > len(block) // 2 or _is_mixed(cells):
            return block, np.arange(len(block))
        own, values = pd.factorize(cells)
        codes, used = pd.factorize(codes * (len(values) + 1) + own)
        n_distinct = len(used)
    examples = np.empty(n_distinct, np.intp)
    examples[codes] = np.arange(len(block))
    return block.take(examples), codes


def _is_mixed(cells: pd.Series) -> bool:
    """Among values of several types, equal ones such as 1 and True are written differently."""
    return cells.dtype == object and pd.api.types.infer_dtype(cells).startswith("mixed")


def _each_cell(cells: pd.Series, convert: Callable[[Any], Any]) -> list[Any]:
    """Each distinct value is converted once."""
    if _is_mixed(cells):
        return [convert(cell) for cell in cells]
    codes, distinct = pd.factorize(cells)
    converted = np.fromiter(map(convert, [*distinct.tolist(), None]), object, len(distinct) + 1)
    return list(converted[codes].tolist())


def _csv_cell(value: object) -> str:
    if isinstance(value, bool) or (type(value) is float and value == value):
        return repr(value)
    text = value if isinstance(value, str) else spell(value)
    if _FORMULA.match(text) and not PLAIN["."].fullmatch(text) and not _is_amount(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _is_amount(text: str) -> bool:
    """True of -1,200 and -5%, which a spreadsheet takes for the numbers they are."""
    return parse_number(text) is not None and not any(map(str.isalpha, text))


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    import duckdb

    lowered = pd.Index([str(name).lower() for name in frame.columns])
    for name in frame.columns[lowered.duplicated()]:
        raise HornbeamError(
            f"The name of the column {shown(name)} differs from another only by case, which the "
            "Parquet writer cannot keep. Write CSV or xlsx instead."
        )
    plain = pd.DataFrame({name: _for_parquet(cells) for name, cells in frame.items()}, copy=False)
    path.touch()
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.from_df(plain).write_parquet(str(path), use_tmp_file=False)
    except duckdb.IOException as error:
        raise OSError(str(error)) from None


def _for_parquet(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.categories.dtype != "str":
        cells = cells.astype(object)
    return cells.convert_dtypes() if cells.dtype == object else cells


def _write_xlsx(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(frame) > SHEET_ROWS or frame.shape[1] > SHEET_COLUMNS:
        raise HornbeamError(
            f"A sheet holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} columns, and the table has "
            f"{len(frame):,} of {frame.shape[1]:,}. Write CSV or Parquet instead."
        )
    columns = [_sheet_column(cells) for _, cells in frame.items()]
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, _write_text_cell)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, [str(name) for name in frame.columns])
        for number, row in enumerate(zip(*columns, strict=True), 1):
            sheet.write_row(number, 0, row)


def _sheet_column(cells: pd.Series) -> list[Any]:
    """Text that is all plain numbers becomes numbers, unless that would lose a digit."""
    if cells.dtype == "str" and all(map(_survives_as_number, cells.dropna().unique().tolist())):
        cells = cells.astype(object).astype(np.float64)
    return _each_cell(cells, _sheet_cell)


def _survives_as_number(text: str) -> bool:
    if not re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", text):
        return False
    return len(text) <= 16 or repr(float(text)) == text


def _sheet_cell(value: Any) -> Any:
    if isinstance(value, pd.Timestamp):
        return value if value.tz is None and value.year > 1900 else spell(value)
    if isinstance(value, int | float):
        fits = abs(value) < (10**15 if isinstance(value, int) else np.inf)
        return value if fits else spell(value) or None
    return spell(value) or None


def _write_text_cell(sheet: Any, row: int, column: int, text: str, _style: Any = None) -> Any:
    """XlsxWriter would otherwise find formulas, links and its own markup in the text."""
    if len(text) > CELL_LENGTH:
        raise HornbeamError(
            f"Row {row + 1} has a text longer than the {CELL_LENGTH:,} characters that a cell "
            "holds. Write CSV or Parquet instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)
