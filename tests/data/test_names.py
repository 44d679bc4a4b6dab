import pytest

from hornbeam import HornbeamError
from hornbeam.data.names import match_name, shown


def test_an_exact_name_beats_one_in_another_case():
    assert match_name("maxis", ["Maxis", "maxis"], "--target") == "maxis"
    assert match_name(" AGE", ["age", "pay"], "--target") == "age"


def test_a_name_that_could_be_two_is_refused_with_both():
    with pytest.raises(HornbeamError, match='"Maxis" or "maxis"'):
        match_name("MAXIS", ["Maxis", "maxis"], "--target")


def test_without_a_near_name_the_first_few_are_listed():
    with pytest.raises(HornbeamError, match=r'The names are "x0", .*"x11", …'):
        match_name("label", [f"x{at}" for at in range(1000)], "--target")


def test_a_message_shows_text_briefly_and_without_control_characters():
    assert shown("\x1b[2J好\n") == '"\\x1b[2J好\\n"'
    assert len(shown("a" * 10_000)) < 100
