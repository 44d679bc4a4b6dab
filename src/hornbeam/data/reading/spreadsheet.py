"""Reads one sheet of a workbook."""

from dataclasses import replace
from typing import TYPE_CHECKING

from hornbeam.data.names import folded, listed, match_name, shown
from hornbeam.data.reading.body import table_in_rows
from hornbeam.data.reading.grid import Grid, spell
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import find_layout
from hornbeam.data.reading.source import Source
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

TOP_ROWS = 30

SHEET = Phrase(
    "Read the sheet {name}. The workbook also has {others}: choose with --sheet.",
    "已读取工作表 {name}。工作簿中还有 {others}，可用 --sheet 选择。",
)


def read_spreadsheet(source: Source, job: Job) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with source.open() as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _chosen_sheet(workbook, job)
    except CalamineError as error:
        raise HornbeamError(
            f"Cannot read the workbook: {error}. Save it again as xlsx, without a password and "
            "without stray cells far from the table. If it is a zip archive, unpack it."
        ) from None
    decimal = job.options.decimal or "."
    cells = sheet.to_python(skip_empty_area=False)
    rows = [[_text(cell, decimal) for cell in row] for row in cells]
    layout = find_layout(rows, job)
    # A cell merged downward shows its value on every row that it covers.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top >= layout.start:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    grid = table_in_rows(rows, layout, None, job)
    fractions = (isinstance(cell, float) and cell % 1 for row in cells for cell in row)
    if grid.habits.decimal not in (None, decimal) and any(fractions):
        # Commas in text, or in training, must not turn a stored 1.125 into a thousand and more.
        return replace(grid, habits=replace(grid.habits, decimal=None))
    return grid


def _text(cell: object, decimal: str) -> str:
    if isinstance(cell, str):
        return cell
    return spell(cell).replace(".", decimal) if isinstance(cell, float) else spell(cell)


def _chosen_sheet(workbook: CalamineWorkbook, job: Job) -> CalamineSheet:
    """The sheet asked for, by name or by position from 1, or else the likeliest."""
    names, wanted = workbook.sheet_names, job.options.sheet
    if wanted is not None:
        by_position = {str(position): name for position, name in enumerate(names, 1)}
        name = str(wanted) if wanted in names else by_position.get(str(wanted), str(wanted))
        return _sheet(workbook, match_name(name, names, "--sheet", "sheet"))
    name, sheet = _likeliest_sheet(workbook, set(map(folded, job.expected)))
    if others := [other for other in names if other != name]:
        job.note(SHEET, name=shown(name), others=listed(others))
    return sheet


def _likeliest_sheet(workbook: CalamineWorkbook, expected: set[str]) -> tuple[str, CalamineSheet]:
    """The first with a table that has an expected column, or else with any table."""
    best, best_rank = None, -1
    for name in workbook.sheet_names:
        sheet = _sheet(workbook, name)
        top = {folded(str(cell)) for row in sheet.to_python(nrows=TOP_ROWS) for cell in row}
        rank = (sheet.height > 1 and sheet.width > 1) + (not expected or bool(expected & top))
        if rank > best_rank:
            best, best_rank = (name, sheet), rank
        if rank == 2:
            break
    if best is None:
        raise HornbeamError("The workbook has no sheets. Export the table again.")
    return best


def _sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    from python_calamine import MergedCellsNotSupported

    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
