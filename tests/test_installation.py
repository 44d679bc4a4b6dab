"""The package works away from its checkout, and where it cannot write."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from examples.make_loans import write_loans

ROOT = Path(__file__).resolve().parents[1]


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(source, folder):
    """Build a wheel and install it alone; the dependencies are this interpreter's."""
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--target", folder)
    output_of(sys.executable, "-m", "pip", "install", *options, source)


def files_in(package):
    return {
        path.relative_to(package)
        for path in package.rglob("*.*")
        if "__pycache__" not in path.parts
    }


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_git_url_installs_the_command(tmp_path):
    install(f"git+{ROOT.as_uri()}", tmp_path)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "predict" in output_of(tmp_path / "bin" / "hornbeam", "--help", env=environment)


def test_an_installed_wheel_runs_the_main_job_where_nothing_is_writable(tmp_path):
    site, package = tmp_path / "site", tmp_path / "site" / "hornbeam"
    install(ROOT, site)
    assert files_in(package) == files_in(ROOT / "src" / "hornbeam")
    # A file in place of each cache folder stops even root from writing there.
    shutil.rmtree(package / "kernels" / "__pycache__", ignore_errors=True)
    (blocked := package / "kernels" / "__pycache__").touch()
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    options = {"env": os.environ | places | {"PYTHONPATH": str(site)}, "cwd": tmp_path}
    write_loans(tmp_path)
    where = output_of(sys.executable, "-c", "import hornbeam; print(hornbeam.__file__)", **options)
    assert where.startswith(str(site))
    command = site / "bin" / "hornbeam"
    output_of(command, "fit", "loans.csv", "--model", "loans.json", **options)
    scored = output_of(command, "predict", "loans.json", "new_loans.csv", **options)
    assert scored.startswith("prediction,leaf,p_bad,p_good\n")
