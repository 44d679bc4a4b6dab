import datetime as dt
import subprocess
import sys
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from hornbeam.data.encoding import encode_columns, learn_columns, unseen_categories
from hornbeam.errors import HornbeamError
from hornbeam.tree.schema import Feature, Schema

NAN = np.nan
DAY = 86_400e6
DAYS = pd.to_datetime(["1970-01-02", None, "1969-12-31"])
MIXED = pd.DataFrame(
    {
        "float": [1.5, NAN, 2.0],
        "text": ["b", None, "Z"],
        "category": pd.Categorical(["z", None, "y"], ["z", "unused", "y"]),
        "flag": [True, False, True],
        "nullable": pd.array([7, None, 3]),
        "nullable flag": pd.array([True, None, False]),
        "moment": DAYS,
        "zoned": DAYS.tz_localize("Asia/Tokyo"),
        "date": [dt.date(1970, 1, 2), None, dt.date(1969, 12, 31)],
        "duration": pd.to_timedelta([1, None, 2], "min"),
        "decimal": [Decimal("1.5"), None, Decimal("2.0")],
        "time": [dt.time(0, 1), None, dt.time(1)],
    }
)
MIXED_CELLS = [
    [1.5, NAN, 2],
    [1, NAN, 0],
    [1, NAN, 0],
    [1, 0, 1],
    [7, NAN, 3],
    [1, NAN, 0],
    [DAY, NAN, -DAY],
    [DAY * 15 / 24, NAN, -DAY * 33 / 24],
    [DAY, NAN, -DAY],
    [60, NAN, 120],
    [1.5, NAN, 2],
    [60, NAN, 3600],
]
CONTAINERS = {
    "pandas": lambda frame: frame,
    "pandas on Arrow": lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas objects": lambda frame: frame.astype(object),
    "polars": pl.from_pandas,
    "arrow": pa.table,
    "object array": lambda frame: frame.to_numpy(),
    "rows": lambda frame: frame.to_numpy().tolist(),
}


def learnt(X, categorical_features="auto"):
    columns, named = learn_columns(X, categorical_features)
    return Schema(tuple(columns.features), (), named)


def cells(columns):
    return np.array([columns.column(at) for at in range(len(columns.features))])


def kinds(X, categorical_features="auto"):
    return "".join(feature.kind[0] for feature in learnt(X, categorical_features).features)


def recoded(training, later, categorical_features="auto"):
    schema = learnt(pd.DataFrame({"c": training}), categorical_features)
    return encode_columns(pd.DataFrame({"c": later}), schema).column(0)


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_cells(container):
    X = CONTAINERS[container](MIXED)
    schema = learnt(X)
    assert kinds(X) == "ncccncdddnnn"
    assert [f.levels for f in schema.features[1:4]] == [("Z", "b"), ("y", "z"), (False, True)]
    assert schema.features[7].time_zone == "Asia/Tokyo"
    assert_array_equal(cells(learn_columns(X)[0]), MIXED_CELLS)
    assert_array_equal(cells(encode_columns(X, schema)), MIXED_CELLS)


@pytest.mark.parametrize("container", ["pandas", "polars", "arrow"])
def test_blank_and_empty_tables_keep_the_training_meaning(container):
    schema, convert = learnt(MIXED), CONTAINERS[container]
    for blank in (None, NAN, pd.NaT):
        X = convert(pd.DataFrame({name: [blank] for name in MIXED}))
        assert np.isnan(cells(encode_columns(X, schema))).all()
    assert encode_columns(convert(MIXED.iloc[:0]), schema).n_rows == 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floats_are_not_copied(dtype):
    array = np.random.default_rng(0).random((70_000, 4)).astype(dtype)
    for X in (array, np.asfortranarray(array), array[::-2, 1:]):
        assert learn_columns(X)[0].store is X
        assert encode_columns(X, learnt(X)).store is X
    frame = pd.DataFrame({"a": array[:, 0], "b": array[:, 1], "text": "x"})
    for X in (frame, pl.from_pandas(frame)):
        assert np.shares_memory(learn_columns(X)[0].column(1), X["b"].to_numpy())


@pytest.mark.parametrize(
    "dtype", ["i1", "u2", "i4", "u8", "f2", ">f4", ">f8", "g", "U3", "S3", "T"]
)
def test_arrays_of_any_type_hold_numbers(dtype):
    columns, _ = learn_columns(np.array([[1, 20], [3, 4]]).astype(dtype))
    assert_array_equal(cells(columns), [[1, 3], [20, 4]])
    assert columns.column(0).dtype in (np.float32, np.float64)


def test_integers_are_exact_beside_float32():
    frame = pd.DataFrame({"a": np.float32([0.5, 1]), "b": [2**53 - 1, 2**53]})
    assert learn_columns(frame)[0].column(1).tolist() == [2**53 - 1, 2**53]


def test_a_mask_is_a_blank():
    for values in ([[1, 2], [3, 4]], [[1.0, np.inf], [3.0, 4.0]]):
        X = np.ma.array(values, mask=[[0, 1], [0, 0]])
        assert_array_equal(cells(learn_columns(X)[0]), [[1, 3], [NAN, 4]])


def test_sparse_duplicates_are_added_without_changing_the_input():
    X = sparse.csr_matrix(([1, 2, 4], [1, 0, 1], [0, 3, 3]), shape=(2, 2))
    columns, _ = learn_columns(X)
    assert columns.is_sparse
    assert_array_equal(cells(columns), [[2, 0], [5, 0]])
    assert X.indices.tolist() == [1, 0, 1]


def test_a_sparse_frame_stays_sparse():
    columns, named = learn_columns(pd.get_dummies(pd.Series(["a", "b", "a"]), sparse=True))
    assert (columns.is_sparse, named) == (True, True)
    assert_array_equal(cells(columns), [[1, 0, 1], [0, 1, 0]])


def test_an_arrow_dictionary_keeps_the_type_of_its_values():
    batch = pa.record_batch({"code": pa.array([10, None, 2]).dictionary_encode()})
    assert learnt(batch).features == (Feature("code", "categorical", (2, 10)),)


def test_frames_need_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import datetime, pandas, polars
from hornbeam.data.encoding import learn_columns
table = {"a": ["x", None], "b": [True, None], "c": [datetime.date.min, None], "d": [1, None]}
for frame in (pandas.DataFrame(table), polars.DataFrame(table)):
    print("".join(feature.kind[0] for feature in learn_columns(frame)[0].features))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"ccdn"] * 2


@pytest.mark.parametrize("unit", ["D", "s", "ms", "us", "ns"])
def test_the_unit_of_a_date_does_not_matter(unit):
    days = np.array([["2026-03-03"], ["NaT"]], "datetime64[D]")
    later = encode_columns(days.astype(f"datetime64[{unit}]"), learnt(days))
    assert_array_equal(later.column(0), [20515 * DAY, NAN])


def test_nanoseconds_stay_apart():
    moments = pd.Timestamp("2026-01-01") + pd.to_timedelta([0, 1, 2], "ns")
    assert recoded(moments, moments).tolist() == [0, 0.001, 0.002]


def test_a_moment_is_the_same_in_every_zone_but_needs_one():
    zoned = MIXED["zoned"]
    assert_array_equal(recoded(zoned, zoned.dt.tz_convert("America/Lima")), recoded(zoned, zoned))
    with pytest.raises(HornbeamError, match='"c" had a time zone'):
        recoded(zoned, MIXED["moment"])


def test_dates_may_come_later_as_iso_text_only():
    assert_array_equal(
        recoded(DAYS, ["1970-01-03", "", "1970-01-01T12:00"]), [2 * DAY, NAN, DAY / 2]
    )
    for cell in ("03/04/2026", 20260304):
        with pytest.raises(HornbeamError, match=r"must hold dates, but row 0"):
            recoded(DAYS, [cell])


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ("auto", "nccn"),
        ("from_dtype", "ncnn"),
        (None, "nnnn"),
        ([], "nnnn"),
        (["a", "b"], "ccnn"),
        (pd.Index(["d"]), "nnnc"),
        (np.array([0, 3]), "cnnc"),
        ([True, False, True, False], "cncn"),
    ],
)
def test_every_form_of_categorical_features(chosen, expected):
    frame = pd.DataFrame({"a": [1, 2], "b": pd.Categorical([5, 6]), "c": [True, False], "d": 0.5})
    assert kinds(frame, chosen) == expected


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        (["txet"], 'Did you mean "text"'),
        ([12], "must be in"),
        ([True], "boolean mask"),
        ([0.5], "bool, int or str"),
        (None, '"text" must hold numbers, but row 0'),
    ],
)
def test_categorical_features_that_do_not_fit_the_table(chosen, message):
    with pytest.raises(HornbeamError, match=message):
        learn_columns(MIXED, chosen)


@pytest.mark.parametrize(
    ("training", "later", "expected"),
    [
        (["007", "1", "x"], [7, 1, 2], [0, 1, NAN]),
        (["007", "07"], [7], [NAN]),
        (["007", "x"], ["7"], [NAN]),
        ([1, 2], [2.0, NAN, 1.5], [1, NAN, NAN]),
        ([1.0, 2.0, NAN], ["2", "x"], [1, NAN]),
        ([True, False], ["true", "FALSE"], [1, 0]),
        (["FALSE", "TRUE"], [True, False], [1, 0]),
        ([2, "more"], [2, "more", "2"], [0, 1, 0]),
    ],
)
def test_a_category_is_found_when_its_column_changes_type(training, later, expected):
    assert_array_equal(recoded(training, later, ["c"]), expected)


def test_a_stray_word_among_numbers_is_refused_unless_declared():
    income = pd.Series([str(n) for n in range(500)])
    income[412] = "12k"
    with pytest.raises(HornbeamError, match=r'"income" holds numbers, but row 412 .* has "12k"'):
        learn_columns(pd.DataFrame({"income": income}))
    assert kinds(pd.DataFrame({"income": income.astype("category")})) == "c"
    assert kinds(pd.DataFrame({"income": income}), ["income"]) == "c"


def test_text_numerals_are_codes_unless_they_are_measurements():
    frame = pd.DataFrame({"zip": [f"{n:05}" for n in range(50)], "kg": np.arange(50) / 7})
    frame["doors"] = ["2", "3", "4", "5", "more"] * 10
    assert kinds(frame.astype(str)) == "cnc"


def test_lookalike_categories_are_never_silent():
    with pytest.warns(UserWarning, match='"Red" and "red "'):
        assert len(learnt([["Red"], ["red "]]).features[0].levels) == 2
    with pytest.warns(UserWarning, match='"RED", which training spelled "red"'):
        assert np.isnan(recoded(["red"], ["RED"])).all()


def test_columns_are_matched_by_name():
    frame = pd.DataFrame({"age": [1.0], "income": [2.0]})
    schema = learnt(frame)
    for extra in (0, {"any": "thing"}):
        later = frame.assign(extra=[extra])[["income", "extra", "age"]]
        assert cells(encode_columns(later, schema)).tolist() == [[1], [2]]
    with pytest.raises(HornbeamError, match=r'lacks the column "income".*Did you mean "Income"'):
        encode_columns(frame.rename(columns={"income": "Income"}), schema)
    with pytest.raises(HornbeamError, match='2 columns named "age"'):
        encode_columns(frame[["age", "income", "age"]], schema)
    with pytest.warns(UserWarning, match="matched by position"):
        encode_columns(frame.to_numpy(), schema)


def test_unseen_categories_keep_their_text():
    later = pd.concat([MIXED, MIXED]).assign(text=["new", "b", "old", None, "old", "Z"])
    ((position, texts),) = unseen_categories(later, learnt(MIXED)).items()
    assert (position, texts.tolist()) == (1, ["new", None, "old", None, "old", None])


@pytest.mark.parametrize("orient", ["records", "list"])
def test_dicts_are_tables(orient):
    frame = MIXED[["float", "text", "flag", "moment"]]
    schema = learnt(frame)
    for X, rows in ((frame.to_dict(orient), frame), (frame.iloc[0].to_dict(), frame[:1])):
        found, expected = encode_columns(X, schema), encode_columns(rows, schema)
        for position in range(4):
            assert_array_equal(found.column(position), expected.column(position))


def test_months_are_durations_and_periods_are_dates():
    months = np.array([[12], ["NaT"]], "timedelta64[M]")
    for X in (months, np.array([[months[0, 0]], [None]], object)):
        assert_array_equal(learn_columns(X)[0].column(0), [365.2425 * 86_400, NAN])
    columns, _ = learn_columns(pd.DataFrame({"month": pd.PeriodIndex(["1970-02", None], freq="M")}))
    assert columns.features[0].kind == "datetime"
    assert_array_equal(columns.column(0), [31 * DAY, NAN])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([1, 2], "Reshape your data"),
        ("loans.csv", "Reshape your data"),
        ([[1, 2], [3]], "differ in length"),
        (np.empty((0, 2)), "no rows"),
        (np.empty((2, 0)), "0 feature"),
        ([[1j]], "Complex"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), '2 columns named "a"'),
        (pa.table([[1], [2]], names=["a", "a"]), "'a' 2 times"),
        (pd.DataFrame({"tags": [[1], [2]]}), '"tags", row 0'),
        (pl.DataFrame({"tags": [[1], [2]]}), '"tags", row 0'),
        ([[dt.date.min], ["soon"]], '"x0" must hold dates, but row 1'),
        (np.array([[0], [10**6]], "datetime64[Y]"), "years 1 to 9999, but row 1"),
        (np.array([[-(10**13)]], "datetime64[s]"), "years 1 to 9999, but row 0"),
        ({"a": [1], "b": [1, 2]}, "columns of one length"),
        ([{"a": 1}, 2], "every row as a dict"),
        (pl.LazyFrame({"a": [1]}), "Collect"),
        (pd.DataFrame({"a": [1, np.inf]}), '"a" holds infinity in row 1'),
        (pd.DataFrame({"a": pd.Categorical([1, np.inf])}), '"a" holds infinity'),
        ([[1, 10**400]], '"x1" holds infinity'),
        (sparse.coo_array((2, 2**30)), "limit"),
    ],
)
def test_what_is_no_table_is_refused_with_the_cause(X, message):
    with pytest.raises(HornbeamError, match=message):
        learn_columns(X)


ODD_CELLS = st.one_of(
    st.floats(),
    st.integers(),
    st.text(max_size=3),
    st.datetimes(),
    st.timedeltas(),
    st.decimals(),
    st.sampled_from([None, pd.NA, pd.NaT, True, b"\xff", "1e999", "2026-02-30", (1,), [], 1j]),
    st.sampled_from([np.datetime64("2026"), np.timedelta64(1, "D"), np.float32(0.1), 10**400]),
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.integers(0, MIXED.shape[1] - 1), ODD_CELLS)
def test_any_cell_is_read_or_refused_and_changes_no_other(position, cell):
    X = MIXED.to_numpy()
    schema = learnt(X)
    X[1, position] = cell
    with suppress(HornbeamError):
        assert_array_equal(cells(encode_columns(X, schema))[:, ::2], np.array(MIXED_CELLS)[:, ::2])
    with suppress(HornbeamError):
        assert_array_equal(cells(encode_columns(X, learnt(X))), cells(learn_columns(X)[0]))
