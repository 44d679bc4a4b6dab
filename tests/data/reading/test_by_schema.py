"""At prediction the model, not the file, decides what each column is."""

import numpy as np
import pandas as pd
import pytest

from hornbeam import HornbeamError
from hornbeam.data.reading import ReadOptions, read_for_model, read_table
from hornbeam.tree.schema import Feature, Schema, Target

TARGETS = (Target("repaid", np.array(["no", "yes"], object)),)
CODE = Feature("code", "categorical", ("007", "1", "A7", "NA"))
AGE, DAY = Feature("age"), Feature("day", "datetime")


@pytest.fixture
def read(saved):
    def read(content, *features, named=True, options=None, targets=TARGETS, **choices):
        schema = Schema(features, targets, named)
        return read_for_model(saved(content), schema, options or ReadOptions(), **choices)

    return read


def values(column):
    return [None if pd.isna(value) else value for value in column]


def test_columns_are_found_by_name_and_others_are_not_looked_at(read):
    table = read("junk,AGE ,Code\n01/02/2024,30,007\n", CODE, AGE)
    assert table.X.to_dict("list") == {"code": ["007"], "age": [30]}


@pytest.mark.parametrize("spans", [["1D", "30D"], ["2D", "-1h", "25D 2h 0.5s"]])
def test_durations_are_read_as_pandas_and_python_write_them(spans, read, saved):
    spans, wait = pd.Series(pd.to_timedelta(spans), name="wait"), Feature("wait", clock=True)
    as_python = spans.map(lambda span: str(span.to_pytimedelta()))
    for written in (spans, spans.map(pd.Timedelta.isoformat), as_python):
        content = written.to_frame().assign(k=1).to_csv(index=False)
        assert values(read(content, wait).X["wait"]) == values(spans)
    assert values(read_table(saved(content))["wait"]) == values(spans)


@pytest.mark.parametrize("separator", ",;\t")
def test_regular_spaces_within_cells_are_not_separators(separator, saved):
    wait = pd.to_timedelta(np.arange(50, 950, 7), "h")
    frame = pd.DataFrame({"wait": wait, "k": np.arange(len(wait)) / 7, "took": 2 * wait})
    read = read_table(saved(frame.to_csv(index=False, sep=separator)))
    assert read.to_dict("list") == frame.to_dict("list")


def test_a_unit_that_the_model_cannot_know_is_refused(read):
    with pytest.raises(HornbeamError, match='"wait" must hold times, but row 2 has "5 min"'):
        read("wait,k\n5 min,1\n", Feature("wait", clock=True))
    with pytest.raises(HornbeamError, match='"age" must hold numbers, but row 2 has "5 days 2:00"'):
        read("age,k\n5 days 2:00,1\n", AGE)


def test_a_bare_number_is_no_duration(read):
    wait = Feature("wait", clock=True)
    counted = pd.DataFrame({"wait": [100_800_000]}).to_parquet()
    for content in ("wait,k\n1.5,1\n", '[{"wait":100800000}]', counted):
        with pytest.raises(HornbeamError, match="could count anything from days to nanoseconds"):
            read(content, wait)
    assert values(read("wait,k\n0,1\n,2\n", wait).X["wait"]) == [pd.Timedelta(0), None]


def test_stored_durations_are_no_plain_numbers(read, saved):
    content = pd.DataFrame({"age": pd.to_timedelta([30, 60] * 9, "D")}).to_parquet()
    with pytest.raises(HornbeamError, match="holds durations, but in training it held plain"):
        read(content, AGE)
    for numeric in ([], ["age"]):
        assert read_table(saved(content), numeric=numeric)["age"][0] == pd.Timedelta(days=30)


def test_stored_periods_are_read_as_they_are_written(read):
    days = pd.PeriodIndex(["2026-03", None], freq="M")
    content = pd.DataFrame({"day": days, "age": days.asfreq("Y")}).to_parquet()
    X = read(content, DAY, AGE).X
    assert values(X["day"]) == [pd.Timestamp("2026-03-01"), None]
    assert values(X["age"]) == [2026, None]


def test_a_category_is_found_by_its_time_or_amount(read):
    shift = Feature("shift", "categorical", ("08:00", "16:00"))
    size = Feature("size", "categorical", (0.5, 1.25))
    X = read("shift;size\n08:00:00;1,25\n4:00 PM;0,5\n", shift, size).X
    assert X.to_dict("list") == {"shift": ["08:00", "16:00"], "size": [1.25, 0.5]}


def test_a_saved_array_is_read_without_its_positions_and_index(read):
    frame = pd.DataFrame(np.arange(30).reshape(15, -1) % 5)
    features = [Feature(f"x{position}") for position in frame]
    X = read(frame.to_csv(), *features, named=False).X
    assert X.to_numpy().tolist() == frame.to_numpy().tolist()


def test_a_lone_column_is_not_split_at_its_spaces_or_commas(read):
    cities = ("Los Angeles", "New York", "San Jose")
    X = read("city\n" + "\n".join(cities), Feature("city", "categorical", cities)).X
    assert tuple(X["city"]) == cities
    assert values(read("age\n1,5\n2,5\n3,5\n4,5\n", AGE).X["age"]) == [1.5, 2.5, 3.5, 4.5]


def test_a_missing_column_is_named(read):
    with pytest.raises(HornbeamError, match=r'needs the column "age".*Did you mean "ages"'):
        read("code,ages\n007,30\n", CODE, AGE)
    with pytest.raises(HornbeamError, match='The names are "code", "z"'):
        read("code,z\n007,30\n", CODE, AGE)


def test_a_day_number_in_a_column_of_dates_is_explained(read):
    with pytest.raises(HornbeamError, match=r"day number\. Format the column as dates"):
        read("day,z\n45296,1\n", DAY)
    with pytest.raises(HornbeamError, match=r"a count from 1970\. Save dates as text"):
        read('[{"day":1767758400000}]', DAY)


@pytest.mark.parametrize("repeats", [1, 600], ids=["short", "long"])
def test_digits_and_blanks_are_what_they_were_in_training(repeats, read):
    X = read("code,age,day\n" + "007,,\n1,,\n" * repeats, CODE, AGE, DAY).X
    assert values(X["code"]) == ["007", "1"] * repeats
    assert (X["age"].dtype.kind, X["day"].dtype.kind) == ("f", "M")
    assert values(read("code,age\n,007\n", CODE, AGE).X.iloc[0]) == [None, 7]


def test_a_category_is_recognised_however_it_is_spelled(read):
    table = read("code,age\n a7,1\n1.0,1\nNA,1\nN/A,1\n", CODE)
    assert values(table.X["code"]) == ["A7", "1", "NA", None]
    assert 'read "a7", "1.0" as "A7", "1"' in table.notes[0]


def test_levels_that_differ_by_case_stay_apart(read):
    feature = Feature("gene", "categorical", ("AA", "Aa"))
    assert values(read("gene\nAa\nAA\naa\n", feature).X["gene"]) == ["Aa", "AA", "aa"]


def test_levels_from_python_match_their_text(read):
    flag, grade = Feature("flag", "categorical", (False, True)), Feature("g", "categorical", (1, 2))
    X = read("flag,g\nTRUE,01\nfalse,2.0\n1,2\n", flag, grade).X
    assert X.to_dict("list") == {"flag": [True, False, True], "g": [1, 2, 2]}


def test_unseen_categories_are_kept_and_counted(read):
    table = read("code,age\n7,1\nB2,1\nB2,1\n007,1\n", CODE)
    assert values(table.X["code"]) == ["7", "B2", "B2", "007"]
    assert table.notes == ['Column "code": unseen in training, in 3 of 4 rows: "7", "B2".']


@pytest.mark.parametrize(("feature", "cell"), [(AGE, "old"), (AGE, "12k"), (DAY, "45296")])
def test_a_cell_of_another_kind_is_refused(feature, cell, read):
    with pytest.raises(HornbeamError, match=f'must hold .*, but row 2 has "{cell}"'):
        read(f"{feature.name},z\n{cell},1\n", feature)


def test_an_empty_row_among_the_data_keeps_its_place(read):
    assert values(read("code,age\n1,30\n,\n1,40\n,\n\n", CODE, AGE).X["age"]) == [30, None, 40]
    assert values(read('age\n30\n\n40\n""\n\n', AGE).X["age"]) == [30, None, 40, None]
    assert values(read("code,age\n,\n,\n", CODE, AGE).X["age"]) == [None, None]


@pytest.mark.parametrize("repeats", [1, 600], ids=["short", "long"])
def test_the_cells_are_carried_as_written(repeats, read):
    rows = [[f"{row:04}", f"{row}.50", "$1,200", None] for row in range(2 * repeats)]
    written = pd.DataFrame(rows, columns=["ref", "age", "pay", "note"], dtype="str")
    cells = read(written.to_csv(index=False), AGE, cells=True).cells
    pd.testing.assert_frame_equal(cells, written)
    cells = read(written.to_csv(index=False), AGE, cells=["AGE", "ref"]).cells
    pd.testing.assert_frame_equal(cells, written[["age", "ref"]])


def test_columns_go_by_position_only_where_a_side_has_no_names(read):
    unnamed = Feature("x0"), Feature("x1")
    assert read("a,b,y\n1,2,no\n", *unnamed, named=False).X.to_numpy().tolist() == [[1, 2]]
    assert read("1,5\n3,4\n", *unnamed).X.to_numpy().tolist() == [[1, 5], [3, 4]]
    with pytest.raises(HornbeamError, match=r"Add a header, .*--header.*--no-header"):
        read("1,30\n1,40\n", CODE, AGE)
    told = read("1,30\n1,40\n", CODE, AGE, options=ReadOptions(header=False))
    assert told.X["age"].tolist() == [30, 40]


def test_the_first_of_a_few_rows_is_not_mistaken_for_a_header(read):
    numbers = Feature("x0"), Feature("x1")
    assert len(read("0,1\n", *numbers, named=False).X) == 1
    words = [Feature(f"x{at}", "categorical", ("rain", "sun")) for at in range(2)]
    assert len(read("sun,rain\nrain,sun\n", *words, named=False).X) == 2


def test_labels_are_typed_as_the_classes_and_unlabelled_rows_left_out(read):
    table = read("age,Repaid\n30,YES\n40,\n50,no\n", AGE, labelled=True)
    assert (table.X["age"].tolist(), table.y.tolist()) == ([30, 50], ["yes", "no"])
    numbered = (Target("y", np.array([0, 1])),)
    table = read("age,ok\n30,1.0\n40,\n", AGE, targets=numbered, labelled=True, target="ok")
    assert (table.y.dtype, table.y.tolist()) == (np.int64, [1])
    with pytest.raises(HornbeamError, match='lacks the target column "repaid"'):
        read("age,ok\n30,yes\n", AGE, labelled=True)


def test_labels_can_be_optional(read):
    assert read("age,repaid\n30,no\n", AGE, labelled=None).y.tolist() == ["no"]
    assert read("age,repaid\n30,\n", AGE, labelled=None).y is None
    assert read("age,other\n30,no\n", AGE, labelled=None).y is None


def test_several_numeric_targets_come_as_a_frame(read):
    targets = Target("u"), Target("v")
    table = read("v,age,u\n1,30,2\n,40,3\n", AGE, targets=targets, labelled=True)
    assert (table.task, table.y.to_dict("list")) == ("regression", {"u": [2.0], "v": [1.0]})


def test_read_table_takes_a_schema(saved):
    frame = read_table(saved("age,code\n30,1\n"), schema=Schema((CODE,), TARGETS, True))
    assert frame.to_dict("list") == {"code": ["1"]}
