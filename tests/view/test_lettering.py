import numpy as np
import pytest

from hornbeam.view.lettering import width, wrapped, wrapped_list


@pytest.mark.parametrize("seed", range(20))
def test_wrapping_fits_and_loses_nothing(seed):
    text = "".join(np.random.default_rng(seed).choice(list("aiW_- ,色泽，Ж"), 60))
    for lines in (wrapped(text, 70, 12, most=99), wrapped_list(text, 200, 12)):
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(width(line, 12) for line in wrapped(text, 70, 12, most=99)) <= 70


def test_what_is_cut_ends_in_an_ellipsis():
    lines = wrapped("word " * 50, 100, 12, most=2)
    assert len(lines) == 2
    assert lines[-1].endswith("…")
    assert width(lines[-1], 12) <= 100


def test_a_list_breaks_between_its_items():
    assert wrapped_list("new car, used car, tv", 80, 12) == ["new car,", "used car, tv"]
