from pathlib import Path

import pytest

from tests.commands import refusal


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("grow loans.csv", "invalid choice"),
        ("fit", "required: DATA"),
        ("fit absent.csv", "absent.csv"),
        ("fit .", '"."'),
        ("fit loans.csv status", "one argument too many"),
        ("fit loans.csv --max_depth 3", "Did you mean --max-depth?"),
        ("fit loans.csv --max-depth 0", "--max-depth: give a whole number of 1 or more"),
        ("fit loans.csv --min-samples-leaf 1.5", "--min-samples-leaf: give a count"),
        ("fit loans.csv --min-samples-split 1", "--min-samples-split: give a count of 2"),
        ("fit loans.csv --ccp-alpha nan", "--ccp-alpha: give a number"),
        ("fit loans.csv --target statsu", 'Did you mean "status"?'),
        ("fit loans.csv --first-split loan_id", "was set aside"),
        ("fit loans.csv --cost bad", "CLASS=N"),
        ("fit loans.csv --cost bda=5", 'no class "bda"'),
        ("fit loans.csv --cost bad:god=5", 'Did you mean "good"?'),
        ("fit loans.csv --algorithm id3 --criterion gini", "--criterion does not apply to"),
        ("fit loans.csv --algorithm c45 --cost bad=5", "--cost does not apply to --algorithm c45"),
        ("fit loans.csv --algorithm c45 --prune cv", "sizes CART only"),
        ("fit loans.csv --confidence 0.1", "--confidence does not apply to --algorithm cart"),
        ("fit loans.csv --prune 1se --ccp-alpha 0.1", "both set the size"),
        ("fit loans.csv --criterion poisson", "does not apply to classification"),
        ("fit loans.csv --target amount --algorithm id3", "holds amounts"),
        ("fit loans.csv --target amount --cost 500=2", "--cost does not apply to regression"),
        ("fit loans.csv --model m.json --no-save", "contradict"),
        ("fit loans.csv --model ./loans.csv", "is an input"),
        ("fit loans.csv --test new_loans.csv --report new_loans.csv", "is an input"),
        ("fit loans.csv --model new_loans.csv", ".json"),
        ("fit loans.csv --report small.json", ".html"),
        ("fit loans.csv --model out --report out", "same file"),
        ("fit loans.csv --test absent.csv", "absent.csv"),
        ("predict absent.json loans.csv", "absent.json"),
        ("predict loans.csv small.json", "not a hornbeam model"),
        ("predict small.json loans.csv --output loans.csv", "is an input"),
        ("predict small.json loans.csv --output out.pdf", ".xlsx"),
        ("predict small.json loans.csv --carry loanid", 'Did you mean "loan_id"?'),
        ("show small.json --output tree.gif", ".svg"),
        ("show small.json --output tree.svg --node 99", "no node 99"),
        ("show small.json --node 1", "applies to a picture"),
        ("splits loans.csv --node 99999", "no node 99999"),
        ("splits loans.csv --model small.json --max-depth 2", "--max-depth"),
        ("compare loans.csv --target amount", "holds amounts"),
        ("check small.json new_loans.csv --target outcome", '"outcome"'),
        ("export small.json", "required: --to"),
        ("export small.json --to onnx", "--output"),
        ("export small.json --to sql --dialect oracle", "duckdb"),
        ("export small.json --to python --dialect sqlite", "applies to --to sql only"),
        ("export small.json --to python --output small.json", "is an input"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_no_file(line, words, folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert words in refusal(line)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    "line",
    [
        "fit absent.csv --model nowhere/m.json",
        "fit absent.csv --report nowhere/r.html",
        "predict absent.json absent.csv --output nowhere/out.csv",
        "export absent.json --to sql --output nowhere/out.sql",
    ],
)
def test_outputs_are_checked_before_anything_is_read(line):
    assert "folder does not exist" in refusal(line)


def test_an_input_is_protected_under_another_name():
    Path("link.csv").symlink_to("loans.csv")
    assert "is an input" in refusal("predict small.json loans.csv --output link.csv")


def test_a_message_cannot_steer_the_terminal():
    assert refusal("fit", "\x1b[2J.csv").isprintable()
