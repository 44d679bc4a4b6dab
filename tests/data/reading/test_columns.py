"""What a column's cells mean: numbers, dates, categories or nothing."""

import datetime

import openpyxl
import pandas as pd
import pytest

from hornbeam import HornbeamError
from hornbeam.data.reading import read_table

MANY = [f"{number}.5" for number in range(40)]


@pytest.fixture
def column(saved):
    """Reads the cells as column v of a file; the notes are in its `attrs`."""

    def read(cells, sep=",", beside="x", **options):
        content = pd.DataFrame({"v": cells, "w": beside}).to_csv(index=False, sep=sep)
        return read_table(saved(content), header=True, **options)["v"]

    return read


def values(column):
    return [None if pd.isna(value) else value for value in column]


def notes(column):
    return " ".join(column.attrs["notes"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "12,5"], [1.234, 12.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["0,697", "1,500"], [0.697, 1.5]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["7.3%", "0", "100 %"], [0.073, 0, 1]),
        (["$5", "-$1,200.50", "($3)", "$(4)", "6"], [5, -1200.5, -3, -4, 6]),
        (["¥12", "￥３４．５"], [12, 34.5]),
        (["1.1万", "8000", "2亿", "3千万", "-5千"], [11_000, 8000, 2e8, 3e7, -5000]),
        (["1.5万元", "800元", "2 万"], [15_000, 800, 20_000]),
        (["5千克", "6千克", "7千克"], [5, 6, 7]),
        (["1.7 m", "1.85 m"], [1.7, 1.85]),
        (["USD 1,200", "USD45.5", "3 USD"], [1200, 45.5, 3]),
        (["+1", ".5", "5.", "1e-3"], [1, 0.5, 5, 0.001]),
        (["01", "02", "12"], [1, 2, 12]),
        (["0.1234567890123456789", "5e-324"], [0.12345678901234568, 5e-324]),
        (["1", "none", "--", "2"], [1, None, None, 2]),
        (["", " "], [None, None]),
        (["?", "?"], [None, None]),
    ],
)
def test_numbers_are_read_at_their_value(cells, expected, column):
    read = column(cells)
    assert read.dtype.kind in "if"
    assert values(read) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "Mild", "Severe"],
        ["none", "some"],
        ["None", "None"],
        ["NA", "EU", "APAC"],
        ["+", "-"],
        ["2", "3", "4", "5more"] * 3,
        ["10-14", "5-9", "0-2"],
        ["1st", "2nd", "3rd"],
        ["36 months", "60 months"] * 3,
        ["12k", "15k", "20k"],
        ["5万以下", "5-10万", "10万以上"],
        ["1万以上", "5万以上", "9万以上"],
        ["8:30", "12:00", "18:00"] * 3,
        ["1:10", "1:20", "1:40", "1:80", "1:160"] * 3,
        ["2009-10", "2010-11", "2011-12", "2012-13"],
        ["1001-01", "1002-01"],
        ["1.2.10", "1.2.11"],
        ["007", "012", "100"],
        ["1A", "2A", "3A"],
        ["Nan", "Jo"],
    ],
)
def test_categories_keep_their_text(cells, column):
    read = column(cells)
    assert read.dtype == "category"
    assert values(read) == cells


@pytest.mark.parametrize(
    ("cells", "stray"),
    [
        ([*MANY, "12k"], "12k"),
        ([*MANY, *["refused"] * 60], "refused"),
        ([*MANY, "12%"], "12%"),
        ([*MANY, "1,5"], "1,5"),
        (["$1.5", "$2.5", "$3.5", "€4.5"], "€4.5"),
        ([*"12345" * 40, "x"], "x"),
        (["2024-01-05", "2024-02-06", "2024-02-30"], "2024-02-30"),
        (["2024-01-05", "2024-02-06", "soon"], "soon"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "01/15/2024"),
        (["2024-01-05 10:00Z", "2024-01-06 10:00Z", "2024-01-07 10:00"], "2024-01-07 10:00"),
    ],
)
def test_a_stray_is_refused_and_each_remedy_works(cells, stray, column):
    with pytest.raises(HornbeamError) as refusal:
        column(cells)
    assert f'row {cells.index(stray) + 2} has "{stray}"' in str(refusal.value)
    assert values(column(cells, categorical=["v"])) == cells
    assert column(cells, missing=[stray]).isna().sum() == cells.count(stray)


def test_numbers_mixed_with_many_words_are_categories_but_not_silently(column):
    read = column([*MANY, *(f"A/{number}" for number in range(20))])
    assert read.dtype == "category"
    assert "mixes numbers with words" in notes(read)


@pytest.mark.parametrize(
    ("cells", "sep", "with_point", "with_comma"),
    [
        (["1,234", "5"], ";", 1234, 1.234),
        (["1,234", "5"], "\t", 1234, 1.234),
        (["1.234", "5"], ";", 1.234, 1234),
    ],
)
def test_an_ambiguous_number_is_settled_by_a_flag_or_another_column(
    cells, sep, with_point, with_comma, column
):
    with pytest.raises(HornbeamError, match=r"row 2 could be .* --decimal"):
        column(cells, sep)
    assert column(cells, sep, decimal=".")[0] == column(cells, sep, "0.5")[0] == with_point
    assert column(cells, sep, decimal=",")[0] == column(cells, sep, "0,5")[0] == with_comma


def test_an_ambiguous_date_is_settled_by_a_flag_or_another_column(column):
    cells = ["01/02/2024", "03/04/2024"]
    with pytest.raises(HornbeamError, match=r"2024-02-01 or 2024-01-02.*--date-order"):
        column(cells)
    assert column(cells, date_order="dmy")[0] == pd.Timestamp("2024-02-01")
    assert column(cells, beside="12/31/2024")[0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-03-01T10:00:00+02:00", "2024-03-01 08:00Z"),
        ("2024-03-01 10:00 UTC", "2024-03-01 10:00Z"),
        ("2024-03-01 10:00:00.123456789", "2024-03-01 10:00:00.123456789"),
        ("1st March 2024, 12:05 am", "2024-03-01 00:05"),
        ("01.03.24 9:05", "2024-03-01 09:05"),
        ("2024/3/1", "2024-03-01"),
        *((cell, "2025-03") for cell in ["2025-03", "2025/3", "03/2025", "March 2025", "Mar-25"]),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_a_moment_is_read_exactly(cell, expected, column):
    assert values(column([cell, "NA"])) == [pd.Timestamp(expected), None]


@pytest.mark.parametrize("cell", ["(87.25)", "87.25-"])
def test_an_accountants_negative_is_noted(cell, column):
    assert f'read "{cell}" as -87.25' in notes(column(["3.5", cell]))


def test_a_month_a_time_or_a_multiplier_is_noted(column):
    assert 'read "Mar-25" as 2025-03-01' in notes(column(["Mar-25", "Apr-25"]))
    assert 'such as "0.5K" are amounts' in notes(column([n + s for n in MANY for s in "KM"]))
    assert 'such as "8:30" with the hours first' in notes(column(["8:30", "9:45"]))
    assert 'read "1.5万" as 15000' in notes(column(["900", "1.5万"]))


def test_times_are_read_as_durations(column):
    read = column(["8:30", "08:30:15.1", "12:05 AM", "1:00pm", "36:00", "175000:00", ""])
    assert values(read.dt.total_seconds()) == [30600, 30615.1, 300, 46800, 129600, 63e7, None]


def test_a_workbooks_fractions_are_not_read_by_the_commas_in_its_text(tmp_path):
    pd.DataFrame({"a": [1.125, 2.375], "b": ["1,5", "2,25"]}).to_excel(tmp_path / "t.xlsx")
    read = read_table(tmp_path / "t.xlsx")
    assert (values(read["a"]), values(read["b"])) == ([1.125, 2.375], [1.5, 2.25])


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_times_and_durations_are_seconds_as_in_python(suffix, tmp_path):
    times = [datetime.time(8, 30), datetime.time(17, 5, 9)]
    spans = [datetime.timedelta(hours=30, seconds=0.5), None]
    if suffix == "parquet":
        pd.DataFrame({"at": times, "took": spans}).to_parquet(tmp_path / "t.parquet")
    else:
        book = openpyxl.Workbook()
        for row in ["at", "took"], *zip(times, spans, strict=True):
            book.active.append(row)
        book.save(tmp_path / "t.xlsx")
    read = read_table(tmp_path / f"t.{suffix}") / pd.Timedelta(1, "s")
    assert (values(read["at"]), values(read["took"])) == ([30600, 61509], [108_000.5, None])


@pytest.mark.parametrize(
    ("name", "numbers", "noted"),
    [
        ("start_date", [30_000, 45_292], True),
        ("申请日期", [45_291.5, 45_292.25], True),
        ("filed", range(45_270, 45_293), True),
        ("filed", [45_000, 45_292], False),
        ("salary", range(30_000, 60_000, 1000), False),
        ("updates", [30_000, 45_292], False),
        ("date", [20240101, 20240102], False),
    ],
)
def test_a_spreadsheets_day_numbers_are_pointed_out(name, numbers, noted, saved):
    read = read_table(saved(pd.DataFrame({name: numbers, "w": "x"}).to_csv(index=False)))
    assert read[name].tolist() == list(numbers)
    assert ("45292 would be 2024-01-01" in notes(read)) == noted == bool(notes(read))


def test_na_among_words_is_missing_only_if_the_numbers_use_it_too(column):
    cells = ["male", "female", "NA"]
    assert values(column(cells)) == cells
    assert "--missing NA" in notes(column(cells))
    assert values(column(cells, beside=["1", "NA", "2"])) == ["male", "female", None]
    assert values(column(cells, missing=["NA"])) == ["male", "female", None]
    assert values(column(["EU", "US", "NA"], beside=["1", "NA", "2"])) == ["EU", "US", "NA"]


def test_given_marks_replace_the_usual_ones_among_words(column):
    assert values(column(["a", "?", "N/A"])) == ["a", None, None]
    assert values(column(["a", "?", "N/A"], missing=["?"])) == ["a", None, "N/A"]


def test_a_number_can_be_a_mark(column):
    assert values(column(["1.5", "-999", "-999.0"], missing=["-999"])) == [1.5, None, None]


def test_spellings_merge_into_the_commonest_unless_case_matters(column):
    cells = ["Yes", "yes ", "Yes", "no"]
    assert values(column(cells)) == ["Yes", "Yes", "Yes", "no"]
    assert 'merged "yes" into "Yes"' in notes(column(cells))
    assert values(column(cells, keep_case=True)) == ["Yes", "yes", "Yes", "no"]


def test_codes_and_numbers_can_each_be_told(column):
    assert values(column(["007", "012"], numeric=["V"])) == [7, 12]
    told = column(["10", "2", "2.0", "2", ""], categorical="v")
    assert (told.dtype, values(told)) == ("category", [10, 2, 2, 2, None])


def test_codes_keep_their_spelling_in_a_long_file(column):
    cells = [*map(str, range(1000, 2500)), "007"]
    assert values(column(cells, categorical=["v"])) == cells


def test_long_integers_stay_distinct(column):
    cells = [str(2**62 + step) for step in range(3)]
    assert values(column(cells)) == cells


def test_notes_come_in_chinese(column):
    assert "已将" in notes(column(["Yes", "yes"], lang="zh"))
