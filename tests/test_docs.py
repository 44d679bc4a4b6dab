"""Every example in the manual runs, and every link in it leads somewhere.

A page's `python` blocks, and the `hornbeam` lines of its `sh` blocks, run in order in one
namespace and one folder, which starts with loans.csv and new_loans.csv.
"""

import re
import shlex
import subprocess
import textwrap
from pathlib import Path

import pytest

from examples.demo import run_demo
from examples.make_loans import write_loans
from tests.commands import ENVIRONMENT, PROGRAM, run

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_shell_line(line):
    words = shlex.split(line, comments=True)
    if words[-2:-1] == [">"]:
        Path(words[-1]).write_text(run("", *words[1:-2]).out, encoding="utf-8")
    elif {"|", "<", ">", "&&"} & set(words):
        shell = f'set -e; hornbeam() {{ {shlex.join(PROGRAM)} "$@"; }}; {line}'
        done = subprocess.run(["sh", "-c", shell], env=ENVIRONMENT, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "Error" not in done.stderr
    else:
        run("", *words[1:])


@every_page
def test_the_examples_run(page, tmp_path, monkeypatch):
    write_loans(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "example"}
    for block in BLOCK.finditer(text):
        language, code = block[2], textwrap.dedent(block[3])
        if language == "python":
            # Leading empty lines make a traceback point into the page.
            padded = "\n" * text.count("\n", 0, block.start(3)) + code
            exec(compile(padded, str(page), "exec"), namespace)
        elif language == "sh":
            for line in re.findall(r"^hornbeam .*", code.replace("\\\n", ""), re.MULTILINE):
                run_shell_line(line)


@every_page
def test_the_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_demo_fits_reports_and_predicts(tmp_path, capsys):
    assert run_demo(tmp_path) == 0
    assert "diagnosis,prediction,leaf,p_benign,p_malignant" in capsys.readouterr().out
    assert "<svg" in (tmp_path / "tumours.html").read_text(encoding="utf-8")
