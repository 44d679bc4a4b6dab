import ast
import pkgutil
from importlib import import_module
from string import Formatter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hornbeam
from hornbeam.explain.literals import count, harmless, moment, number, percent, quoted, timestamp
from hornbeam.explain.thresholds import DAY, beside, short_threshold
from hornbeam.language import Phrase
from hornbeam.tree.conditions import Cut
from hornbeam.tree.schema import Feature

seeded = settings(derandomize=True, deadline=None, database=None)
finite = st.floats(allow_nan=False, allow_infinity=False)


@seeded
@given(st.text())
def test_quoted_text_reads_back_and_cannot_steer_a_terminal(text):
    shown = quoted(text)
    assert (ast.literal_eval(shown) if shown.startswith('"') else shown) == text
    assert not set(shown + harmless(text)) & set("\n\r\x1b\x07\x9b\u202e\u2028")


@pytest.mark.parametrize("text", ["petal length (cm)", "R&D", 'say "hi"', "back\\", "色泽", "it's"])
def test_ordinary_names_stay_as_they_are(text):
    assert quoted(text) == text


@seeded
@given(finite, finite, st.booleans())
def test_round_values_stay_on_their_side_of_the_gap(one, other, in_the_middle):
    below, above = sorted([one, other])
    at = below / 2 + above / 2 if in_the_middle else below
    assume(below <= at < above)
    cut, grain = Cut(at, below, above), int(below.is_integer() and above.is_integer())
    short = float(number(short_threshold(cut, Feature("x"), grain)))
    under, over = beside(cut, Feature("x"), grain)
    assert below <= short < above
    assert below <= under <= at < over <= above


@pytest.mark.parametrize(
    ("below", "above", "grain", "expected"),
    [
        (1.9, 3.0, 0, "2.45"),
        (30, 31, 1, "30"),
        (10, 1000, 1, "505"),
        (10875, 10961, 1, "10918"),
        (0.123441, 0.123562, 0, "0.1235"),
        (-0.0103, 0.0101, 0, "0"),
    ],
)
def test_thresholds_are_short_and_near_the_true_one(below, above, grain, expected):
    cut = Cut((below + above) / 2, below, above)
    assert number(short_threshold(cut, Feature("x"), grain)) == expected


def test_moments_round_to_midnight_in_their_own_zone():
    feature = Feature("at", "datetime", time_zone="Asia/Shanghai")
    short = short_threshold(Cut(10.6 * DAY, 8.6 * DAY, 12.6 * DAY), feature, grain=1)
    assert moment(short, feature, as_date=False) == "1970-01-12 00:00+08:00"


@pytest.mark.parametrize("zone", [None, "UTC", "UTC+05:30", "America/St_Johns"])
def test_moments_of_any_year_print_as_pandas_has_them(zone):
    feature = Feature("at", "datetime", time_zone=zone)
    for value in np.random.default_rng(0).uniform(-6.1e10, 2.5e11, 200).round() * 1e6 + 1024:
        assert moment(value, feature) == timestamp(value, feature).isoformat(" ")


def test_a_flip_among_tenths_is_a_tenth():
    assert beside(Cut(38.4, 38.4, 38.5), Feature("x"), 0) == (38.4, 38.5)
    assert beside(Cut(1.75, 1.7, 1.8), Feature("x"), 0) == (1.7, 1.8)
    assert beside(Cut(1.4, 1.1, 1.7), Feature("x"), 0) == (1.4, 1.5)


def test_nanoseconds_are_printed():
    feature = Feature("at", "datetime", origin=1_700_000_000_000_000)
    assert moment(0.003, feature) == "2023-11-14 22:13:20.000000003"


def test_rounding_never_turns_some_into_none_or_all():
    shares = [0, 1e-5, 0.247, 0.99999, 1]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "24.7%", ">99.9%", "100%"]
    assert list(map(count, [0, 0.004, 2.5, np.int64(1200)])) == ["0", "0.004", "2.5", "1,200"]
    assert count(1.5e202) == "1.5e+202"


def test_both_languages_of_every_phrase_take_the_same_values():
    names = [module.name for module in pkgutil.walk_packages(hornbeam.__path__, "hornbeam.")]
    worded = [name for name in names if name.split(".")[1] in ("explain", "view", "cli", "data")]
    found = [value for name in worded for value in vars(import_module(name)).values()]
    phrases = [value for value in found if isinstance(value, Phrase)]
    assert phrases
    for phrase in phrases:
        english, chinese = ({part[1] for part in Formatter().parse(t)} - {None} for t in phrase)
        assert english == chinese, phrase


def test_an_unknown_language_is_refused():
    with pytest.raises(hornbeam.HornbeamError, match='"en" or "zh"'):
        Phrase("a", "b")("count")
