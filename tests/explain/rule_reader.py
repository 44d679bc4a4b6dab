"""Reads printed rules as a stranger would, from the documented grammar and the raw table."""

import ast
import re

import numpy as np
import pandas as pd

STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def assert_rules_reproduce_apply(model, X):
    rules, leaves = model.rules(), model.apply(X)
    assert len(rules) == model.get_n_leaves()
    for leaf, rule in zip(rules["leaf"], rules["rule"], strict=True):
        assert rule.isprintable()
        np.testing.assert_array_equal(rule_holds(rule, X), leaves == leaf, rule)


def rule_holds(rule, frame):
    """Which rows of the frame satisfy the rule."""
    strings = []

    def hide(match):
        strings.append(ast.literal_eval(match.group()))
        return f"\0{len(strings) - 1}"

    # A string literal opens only where a name or a category can begin.
    bare = re.sub(rf"(?:^|(?<=[({{])|(?<=, )|(?<=[=<] )|(?<=and )){STRING.pattern}", hide, rule)
    holds = np.ones(len(frame), bool)
    for term in [] if rule == "always" else bare.split(" and "):
        clause = term[1:-1] if term.startswith("(") else term
        holds &= _clause_holds(clause, frame, lambda t: strings[int(t[1:])] if t[0] == "\0" else t)
    return holds


def _clause_holds(clause, frame, text):
    known = clause.removesuffix(" or missing")
    if match := re.fullmatch(r"(.+) is (not )?missing", known):
        column = frame[text(match[1])]
        holds = column.notna() if match[2] else column.isna()
    elif match := re.fullmatch(r"(.+) in \{(.*)\}", known) or re.fullmatch(r"(.+) = (.+)", known):
        column = frame[text(match[1])]
        levels = [text(level) for level in match[2].split(", ") if level]
        holds = column.notna() & column.map(str).isin(levels)
    elif match := re.fullmatch(r"(.+) > (.+)", known):
        column = frame[text(match[1])]
        holds = column > _value(match[2], column)
    else:
        low, name, high = re.fullmatch(r"(?:(.+) < )?(.+) <= (.+)", known).groups()
        column = frame[text(name)]
        holds = column <= _value(high, column)
        if low:
            holds &= column > _value(low, column)
    return (holds | (column.isna() & (known != clause))).to_numpy(bool)


def _value(text, column):
    return pd.Timestamp(text, tz=column.dt.tz) if column.dtype.kind == "M" else np.float64(text)
