import pytest

from hornbeam.growth import plan


@pytest.fixture(autouse=True)
def lists_as_for_larger_tables(monkeypatch):
    """Tables small enough for brute force must still have their lists marked and counted."""
    monkeypatch.setattr(plan, "_SMALL_TABLE", 0)
