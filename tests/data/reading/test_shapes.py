"""Finding the table in a file: its dialect, its header, and the rows that are broken."""

import gzip

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from hornbeam import HornbeamError
from hornbeam.data import limits
from hornbeam.data.reading import ReadOptions, read_for_training, read_table, source

WORDS = "sun,hot,no\nsun,mild,no\nrain,hot,yes\nrain,mild,yes\nsun,hot,yes\nrain,mild,no\n"

MOMENTS = [pd.Timestamp("2026-01-02 03:04"), pd.Timestamp("2026-01-03 05:06")]
SPANS = [pd.Timedelta(days=2), pd.Timedelta(days=3)]


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a,b\n1,2\n", {"a": [1], "b": [2]}),
        ("a,b\n", {"a": [], "b": []}),
        ("a\n1\n2\n", {"a": [1, 2]}),
        ("1,5;2,5\n3,5;4,25\n", {"x0": [1.5, 3.5], "x1": [2.5, 4.25]}),
        ("a b\n1,5 x\n2,5 y\n3,5 x\n", {"a": [1.5, 2.5, 3.5], "b": ["x", "y", "x"]}),
        ("a;b\nLee, Jo;1\nKim, Al;2\n", {"a": ["Lee, Jo", "Kim, Al"], "b": [1, 2]}),
        ("a,b\nx;y,1\nz;w,2\n", {"a": ["x;y", "z;w"], "b": [1, 2]}),
        ("a，b\n甲，1\n乙，2\n", {"a": ["甲", "乙"], "b": [1, 2]}),
        ('a,b\n"x ""y""",1\n"p\nq",2\n', {"a": ['x "y"', "p q"], "b": [1, 2]}),
        ('a,b\n"x \\"y\\"",1\nz,2\n', {"a": ['x "y"', "z"], "b": [1, 2]}),
        ('a,b\n"C:\\",1\nz,2\n', {"a": ["C:\\", "z"], "b": [1, 2]}),
        ("a,b\n5\" nail,1\nO'Neil,2\n", {"a": ['5" nail', "O'Neil"], "b": [1, 2]}),
        ('a\tb\n"Big" Al\t1\nJo\t2\n', {"a": ['"Big" Al', "Jo"], "b": [1, 2]}),
        ("a\tb\tc\n\t1\t\nx\t\t2\n", {"a": [None, "x"], "b": [1, None], "c": [None, 2]}),
        ('"a" "b"\n"1" 5 "x"\n"2" 7 "y"\n', {"Unnamed: 0": [1, 2], "a": [5, 7], "b": ["x", "y"]}),
        (",a\n0,5\n1,7\n", {"Unnamed: 0": [0, 1], "a": [5, 7]}),
        ("0,1,2\n.5,7.1,1\n.2,3.5,0\n", {"0": [0.5, 0.2], "1": [7.1, 3.5], "2": [1, 0]}),
        ("2023,2024,y\n5,7,a\n6,9,b\n", {"2023": [5, 6], "2024": [7, 9], "y": ["a", "b"]}),
        ("1,2,3\n1,2,4\n2,1,3\n", {"x0": [1, 1, 2], "x1": [2, 2, 1], "x2": [3, 4, 3]}),
        ("?,?,a\n1,2,a\n3,4,b\n", {"x0": [None, 1, 3], "x1": [None, 2, 4], "x2": ["a", "a", "b"]}),
        ("2025-01,2025-02\n5,7\n6,9\n", {"2025-01": [5, 6], "2025-02": [7, 9]}),
        ("Load\n8:00,8:30\n5,7\n6,9\n", {"8:00": [5, 6], "8:30": [7, 9]}),
        ('a,b\n"Lee, Jo",1\n"O\'Neil, Al",2\n', {"a": ["Lee, Jo", "O'Neil, Al"], "b": [1, 2]}),
        ("a\n1,5\n2,25\n", {"a": [1.5, 2.25]}),
        ("net pay\n1.5\n2.5\n", {"net pay": [1.5, 2.5]}),
        ("at\n2026-01-02 03:04\n2026-01-03 05:06\n", {"at": MOMENTS}),
        ("a b\n1 100 200\n2 300 400\n", {"Unnamed: 0": [1, 2], "a": [100, 300], "b": [200, 400]}),
        ("n,my long wait\n1,2 days 0:00\n2,3 days 0:00\n", {"n": [1, 2], "my long wait": SPANS}),
        ("a b\tc d\nx y\tp q, r\nz\ts t, u\n", {"a b": ["x y", "z"], "c d": ["p q, r", "s t, u"]}),
        ('a,b\n#f,"5\'11"""\n#0,"6\'0"""\n', {"a": ["#f", "#0"], "b": ["5'11\"", "6'0\""]}),
        (" a | b \n---+---\n 1 | x\n 2 | y\n(2 rows)\n\n", {"a": [1, 2], "b": ["x", "y"]}),
        ("a,A\n1,2\n", {"a": [1], "A": [2]}),
        ("a,b,c\nx,,\ny,1,2\nz,,\n", {"a": [*"xyz"], "b": [None, 1, None], "c": [None, 2, None]}),
        ('{"a":1}\n{"b":true,"a":null}\n', {"a": [1, None], "b": [None, True]}),
    ],
)
def test_small_file_is_split_as_meant(content, expected, saved):
    assert cells(read_table(saved(content))) == expected


@pytest.mark.parametrize(
    ("separator", "columns"),
    [
        ("\t", [["C:\\data\\a", "C:\\tmp\\", "D:\\x y"], ["12 High St, Leeds", "3 Low Rd, York"]]),
        (",", [["#fff", "#000", "#abc"], ["5'11\"", "6'0\""]]),
    ],
)
def test_regular_marks_within_cells_neither_split_nor_quote(separator, columns, saved):
    frame = pd.DataFrame({"first one": columns[0] * 8, "second one": columns[1] * 12})
    assert cells(read_table(saved(frame.to_csv(index=False, sep=separator)))) == cells(frame)


@pytest.mark.parametrize("names", [["at", "size"], ["size", "at"], ["size", "wait"]])
def test_moments_and_durations_are_read_as_pandas_prints_them(names, saved):
    wait = pd.to_timedelta(np.arange(1, 300, 7), "h")
    frame = pd.DataFrame({"at": MOMENTS[0] + wait, "wait": wait, "size": wait.days + 0.5})[names]
    assert cells(read_table(saved(frame.to_string()))[names]) == cells(frame)


def test_a_file_of_words_has_a_header_only_if_its_first_row_is_unlike_the_rest(saved):
    assert read_table(saved(WORDS)).shape == (6, 3)
    assert list(read_table(saved("sky,heat,play\n" + WORDS))) == ["sky", "heat", "play"]
    assert list(read_table(saved(("sky,heat,play\n" + WORDS) * 2))) == ["sky", "heat", "play"]
    assert list(read_table(saved("Weather,,\nsky,heat,play\n" + WORDS))) == ["sky", "heat", "play"]


def test_a_doubtful_header_is_settled_by_a_flag_or_by_the_targets_name(saved):
    path = saved("400,450,500,kind\n" + "1.5,2.5,3.5,a\n2.5,3.5,1.5,b\n" * 15)
    with pytest.raises(HornbeamError, match=r"Row 1 could be a header or data.*--no-header"):
        read_table(path)
    assert list(read_table(path, header=True)) == ["400", "450", "500", "kind"]
    assert len(read_table(path, header=False)) == 31
    assert read_for_training(path, ReadOptions(), target="KIND").y.name == "kind"


def test_an_unusual_separator_is_given_by_a_flag(saved):
    assert cells(read_table(saved("a:b\n1:2\n"), separator=":")) == {"a": [1], "b": [2]}


def long_lines(n_rows=1500):
    return ["x,kind,z", *(f"{row}.5,{'ab'[row % 2]},{row}" for row in range(n_rows))]


@pytest.mark.parametrize("number", [5, 1400], ids=["early", "late"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1.5,a", "Row {} has 2 cells, but the table has 3"),
        ("1.5", "Row {} has 1 cell, but the table has 3"),
        ("1,5,a,7", "Row {} has 4 cells, but the table has 3"),
        ('1.5,"a,7', "Row {} opens a quote"),
        ("12k,a,7", 'Column "x" holds numbers, but row {} has "12k".*--categorical x'),
        ("True,a,7", 'Column "x" holds numbers, but row {} has "True"'),
        ("1_000,a,7", 'Column "x" holds numbers, but row {} has "1_000"'),
        ("1.5,a,0x1F", 'Column "z" holds numbers, but row {} has "0x1F"'),
    ],
)
def test_a_broken_row_is_named_wherever_it_lies(line, message, number, saved):
    lines = long_lines()
    lines[number - 1] = line
    with pytest.raises(HornbeamError, match=message.format(number)):
        read_table(saved("\n".join(lines)))


def test_a_stray_quote_cannot_swallow_later_rows(saved):
    lines = long_lines()
    lines[1200], lines[1300] = '1.5,"a,7', '1.5,"b,7'
    with pytest.raises(HornbeamError, match="Row 1201 opens a quote"):
        read_table(saved("\n".join(lines)))


def test_late_rows_may_hold_what_early_ones_do_not(saved):
    lines = [*long_lines(), '"1,234.5","c\nd",', "NA,a,2.5"]
    assert cells(read_table(saved("\n".join(lines)))[-2:]) == {
        "x": [1234.5, None],
        "kind": ["c d", "a"],
        "z": [None, 2.5],
    }


def test_a_header_wider_than_a_long_files_rows_survives_a_second_pass(saved):
    header, *rows = long_lines()
    read = read_table(saved("\n".join([header + ",", *rows, "$5,a,1"])))
    assert (read.shape, read["x"].iloc[-1]) == ((1501, 3), 5)


def test_a_file_parsed_in_parallel_is_exact_and_checked_to_its_end(saved):
    random = np.random.default_rng(0)
    values = random.normal(size=(30_000, 10)) * 10.0 ** random.integers(-30, 30, (30_000, 10))
    content = pd.DataFrame(values).add_prefix("v").to_csv(index=False)
    assert len(content) > 5 * 2**20
    np.testing.assert_array_equal(read_table(saved(content)), values)
    with pytest.raises(HornbeamError, match="Row 30002 has 2 cells"):
        read_table(saved(content + "1,2\n"))


def test_a_cell_pushed_past_the_header_is_refused(saved):
    with pytest.raises(HornbeamError, match="Row 3 has a cell to the right of the header"):
        read_table(saved("a,b,\n1,x,\n2,5,y\n3,x,\n4,y,\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("a;b|c\n1;2|3\n", "split in several ways. Pass --separator"),
        ("a,b,a\n1,2,3\n", 'duplicate name: 2 columns are called "a"'),
        ("a,b, a \n1,2,3\n", "duplicate name"),
        (bytes(range(256)) * 4, "does not look like a table"),
        (gzip.compress(b"a,b\n1,2\n" * 99, mtime=0)[:-12], "gzip data is damaged"),
        (b"PAR1\x15\x00 cut short", "Parquet file is damaged"),
        (b"PK\x03\x04 cut short", "Cannot read the workbook"),
        ('{"a":1}\n[1]\n', "Line 2 is not a JSON object"),
        ('```json\n{"a":1,"b":2}\n```\n', "Line 1 is not a JSON object"),
        ('[{"a":1},2]', "Item 2 is not a JSON object"),
        ('[{"a":1},', "not a whole JSON array"),
        ('{"a":' + "[" * 100_000, "Line 1 is not a JSON object"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "sparse ARFF"),
        ("@relation r\n@attribute a real\n", "@data"),
        ("a," * limits.MAX_FILE_COLUMNS + "a\n", "100,001 columns, and the limit is 100,000"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_an_unusable_file_is_refused_with_the_cause(content, message, saved):
    with pytest.raises(HornbeamError, match=message):
        read_table(saved(content))


def test_an_absent_file_or_a_folder_is_refused(tmp_path):
    for path in tmp_path / "absent.csv", tmp_path:
        with pytest.raises(HornbeamError, match="Cannot read"):
            read_table(path)


def test_a_table_beyond_memory_is_refused_before_it_is_allocated(saved, monkeypatch):
    monkeypatch.setattr(limits, "_memory", lambda: 10_000)
    long = "\n".join(long_lines()).encode()
    for content in long, gzip.compress(long), "".join(f'{{"k{at}":1}}\n' for at in range(99)):
        with pytest.raises(HornbeamError, match="does not fit in memory"):
            read_table(saved(content))


def test_an_endless_line_or_archive_is_refused(saved, monkeypatch):
    with pytest.raises(HornbeamError, match="line is longer than the limit"):
        read_table(saved(gzip.compress(b"a" * 2 * limits.MAX_LINE_LENGTH, 1, mtime=0)))
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(HornbeamError, match="unpacks to more than"):
        read_table(saved(gzip.compress(b"1,2\n" * 100_000, mtime=0)))


def test_another_encoding_is_given_by_a_flag(saved):
    path = saved("город,n\nМосква,1\n".encode("cp1251"))
    assert cells(read_table(path, encoding="cp1251")) == {"город": ["Москва"], "n": [1]}
    assert "--encoding" in read_table(path).attrs["notes"][0]
    with pytest.raises(HornbeamError, match=r"not all utf-8 text.*--encoding"):
        read_table(path, encoding="utf-8")
    with pytest.raises(HornbeamError, match='"klingon" is unknown'):
        read_table(path, encoding="klingon")


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Made in March")
        for name, header in ("Rates", ["year", "rate"]), ("Loans", ["region", "repaid"]):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, header)
            sheet.write_column(1, 1, [1, 0, 1])
        sheet.merge_range(1, 0, 2, 0, "north")
    return path


def test_the_sheet_is_chosen_by_name_position_or_content(workbook):
    first = read_table(workbook)
    assert list(first) == ["year", "rate"]
    assert "--sheet" in first.attrs["notes"][0]
    for sheet in "loans", 3:
        assert list(read_table(workbook, sheet=sheet)) == ["region", "repaid"]
    assert list(read_for_training(workbook, ReadOptions(), target="repaid").X) == ["region"]
    with pytest.raises(HornbeamError, match=r'no sheet "Lons". Did you mean "Loans"'):
        read_table(workbook, sheet="Lons")


def test_a_merged_cell_fills_the_rows_that_it_covers(workbook):
    assert cells(read_table(workbook, sheet="Loans"))["region"] == ["north", "north", None]


def test_a_far_cell_is_refused_rather_than_allocated(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(2**20 - 1, 2**14 - 1, "z")
    with pytest.raises(HornbeamError, match="stray cells"):
        read_table(path)


def test_parquet_keeps_its_names_and_types(saved):
    table = pd.DataFrame(
        {"a": ["1", "22", None], "A": pd.array([1, None, 3]), "b": [[1], [2], [1]]}
    )
    read = read_table(saved(table.to_parquet()))
    assert cells(read) == {"a": [1, 22, None], "A": [1, None, 3], "b": ["[1]", "[2]", "[1]"]}
    assert read["a"].dtype == "category"
