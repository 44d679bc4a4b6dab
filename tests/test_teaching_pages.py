import re
from pathlib import Path

import pandas as pd
import pytest

DOCS = Path(__file__).parents[1] / "docs"
EXAMPLE = re.compile(r"```python\n(.*?)```\n\n```text\n(.*?)```", re.DOTALL)
DECIMAL = re.compile(r"\d\.\d+")


def trimmed(text):
    return [line.rstrip() for line in text.splitlines()]


@pytest.mark.parametrize("name", ["method.md", "method.zh.md"])
def test_every_figure_is_what_the_product_prints(name, capsys):
    page, namespace, printed = (DOCS / name).read_text(encoding="utf-8"), {}, ""
    examples = EXAMPLE.findall(page)
    assert len(examples) == page.count("```python") > 0
    with pd.option_context("display.unicode.east_asian_width", False):
        for code, shown in examples:
            exec(code, namespace)
            assert trimmed(capsys.readouterr().out) == trimmed(shown)
            printed += shown
    assert set(DECIMAL.findall(EXAMPLE.sub("", page))) <= set(DECIMAL.findall(printed))
