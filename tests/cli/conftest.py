import shutil

import pytest

from examples.make_loans import write_loans
from tests.commands import run


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loans")
    write_loans(folder)
    run("fit --prune none --max-depth 3", folder / "loans.csv", "--model", folder / "small.json")
    return folder


@pytest.fixture(autouse=True)
def folder(prepared, tmp_path, monkeypatch):
    """Each test starts in a folder with loans.csv, new_loans.csv and a model, small.json."""
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
