"""The tree as a Python module without imports."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from hornbeam.data.categories import positions
from hornbeam.data.numbers import number_in
from hornbeam.data.spellings import marked_values, other_spellings
from hornbeam.explain.cells import used_features
from hornbeam.export import python_parts as parts
from hornbeam.export.cells import holds_text, last_moment, moment_text
from hornbeam.export.ladders import Ladder, ladder_of
from hornbeam.export.results import plain, tie_gap
from hornbeam.export.spreading import whole
from hornbeam.tree.conditions import Condition, Interval, Levels, edge_conditions
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature, Level, Spelling


def to_python(model: Model) -> str:
    """Source that defines `predict`, `leaf` and, for a classifier, `predict_proba`."""
    tree, conditions = model.tree, edge_conditions(model.tree)
    leaves = f"{tree.n_leaves:,} leaves" if tree.n_leaves > 1 else "one leaf"
    opening = parts.OPENING.format(leaves=leaves)
    if model.is_classifier:
        labels = (target.classes for target in model.schema.targets)
        classes = [list(map(plain, each)) for each in labels if each is not None]
        opening += f"\n\nCLASSES = {_unwrapped(classes)!r}"
    sections = [opening, *_entry_points(model), _leaf_function(model, conditions), _leaves(model)]
    if tree.spreads_missing:
        sections += _spreading(model, conditions)
    return "\n\n\n".join([*sections, *_reading(model)]) + "\n"


def _unwrapped(per_output: list[Any]) -> Any:
    return per_output if per_output[1:] else per_output[0]


def _entry_points(model: Model) -> list[str]:
    several = model.tree.n_outputs > 1
    if model.tree.spreads_missing:
        answer, shares = "_decide(predict_proba(row))", "_mix(row)"
    else:
        answer, shares = "LEAVES[leaf(row)]", "LEAVES[leaf(row)][1]"
        answer += "[0]" if model.is_classifier else ""
        answer = f"list({answer})" if several else answer
        shares = f"[list(shares) for shares in {shares}]" if several else f"list({shares})"
    noun = ("class" if model.is_classifier else "number") + (" for each output" if several else "")
    predict = parts.PREDICT.format(answer=noun, expression=answer)
    return [predict, *([parts.PREDICT_PROBA.format(expression=shares)] * model.is_classifier)]


def _answer(model: Model, node: int) -> Any:
    return _unwrapped([plain(answers[node]) for answers in model.node_answers])


def _leaves(model: Model) -> str:
    tree = model.tree
    lines = [f"# Each leaf's prediction{' and probabilities' * model.is_classifier}.", "LEAVES = {"]
    for leaf in tree.leaves.tolist():
        entry = _answer(model, leaf)
        if model.is_classifier:
            shares = zip(tree.value[leaf].tolist(), tree.n_classes, strict=True)
            entry = (entry, _unwrapped([row[:width] for row, width in shares]))
        lines.append(f"    {leaf}: {entry!r},")
    return "\n".join([*lines, "}"])


def _leaf_function(model: Model, conditions: Mapping[int, Condition]) -> str:
    def statements(ladder: Ladder, indent: str) -> Iterator[str]:
        for (child,), then in ladder.rungs:
            test, remark = _test(conditions[child], model)
            yield f"{indent}if {test}:{remark}"
            yield from statements(then, indent + "    ")
        yield f"{indent}return {ladder.leaf}  # {_answer(model, ladder.leaf)!r}"

    ladder = ladder_of(model.tree, conditions, np.arange(model.tree.node_count))
    blanks = " Here a blank takes only the heaviest branch." if model.tree.spreads_missing else ""
    head = ["def leaf(row):", f'    """The id of the row\'s leaf.{blanks}"""']
    return "\n".join([*head, "    x = _read(row)", *statements(ladder, "    ")])


def _spreading(model: Model, conditions: Mapping[int, Condition]) -> list[str]:
    tree = model.tree
    lines = ["# Each split's branches: the child, its share of a blank, its test.", "BRANCHES = {"]
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        lines.append(f"    {node}: [")
        for child in tree.children(node).tolist():
            test, remark = _test(whole(conditions[child]), model)
            share = float(tree.branch_share[child])
            lines.append(f"        ({child}, {share!r}, lambda x: {test}),{remark}")
        lines.append("    ],")
    if model.costs is None:
        decide = parts.LIKELIEST.format(tie=tie_gap(model))
    else:
        decide = parts.CHEAPEST.format(costs=model.costs.T.tolist(), tie=tie_gap(model))
    return ["\n".join([*lines, "}"]), parts.MIX, decide]


def _reading(model: Model) -> list[str]:
    """`_read`, which brings the columns that the tree tests to one form, and what it calls."""
    lines, readers = ["def _read(row):", "    return {"], {}
    for position in used_features(model.tree):
        feature = model.schema.features[position]
        reader = _reader(feature)
        readers[reader] = parts.READERS[reader]
        more = f", zoned={feature.time_zone is not None}" if feature.kind == "datetime" else ""
        if holds_text(feature) and (spellings := _spellings(feature, model.schema.spelling)):
            more = f", spellings={spellings!r}"
        cell = f"{reader}(row[{feature.name!r}]{more})"
        if marks := marked_values(feature, model.schema.spelling):
            if feature.kind == "datetime":
                marks = [(feature.origin + int(mark)) * 1000 for mark in marks]
            cell, readers["_unmarked"] = f"_unmarked({cell}, {marks!r})", parts.UNMARKED
        lines.append(f"        {feature.name!r}: {cell},")
    return ["\n".join([*lines, "    }"]), *readers.values(), *([parts.BLANK] if readers else [])]


def _spellings(feature: Feature, spelling: Spelling) -> dict[Level, Level]:
    """Categories such as "007" and "TRUE", under the values that the model would take for them."""
    numbers = [n for n in map(number_in, feature.levels) if n is not None and math.isfinite(n)]
    values = [False, True, *(int(n) if n % 1 == 0 else n for n in numbers)]
    found: list[tuple[Level, int]] = [
        *zip(values, positions(values, feature.levels), strict=True),
        *other_spellings(feature, spelling).items(),
    ]
    return {v: feature.levels[at] for v, at in found if at >= 0 and str(v) != feature.levels[at]}


def _reader(feature: Feature) -> str:
    if feature.kind == "categorical":
        return "_text" if holds_text(feature) else "_code"
    return "_number" if feature.kind == "numeric" else "_moment"


def _test(condition: Condition, model: Model) -> tuple[str, str]:
    """An expression, and a comment for the end of its line if it needs one."""
    feature = model.schema.features[condition.feature]
    cell = f"x[{feature.name!r}]"
    if isinstance(condition, Levels):
        return _levels_test(condition, feature, cell), ""
    return _interval_test(condition, feature, cell)


def _levels_test(condition: Levels, feature: Feature, cell: str) -> str:
    codes = sorted(condition.excluded if condition.missing else condition.codes)
    listed = ", ".join(repr(plain(feature.levels[code])) for code in codes)
    if len(codes) == 1:
        return f"{cell} {'!=' if condition.missing else '=='} {listed}"
    return f"{cell} {'not in' if condition.missing else 'in'} {{{listed}}}"


def _interval_test(condition: Interval, feature: Feature, cell: str) -> tuple[str, str]:
    cut = condition.low or condition.high
    if cut is None:
        tests = [f"{cell} is not None"] * condition.known + [f"{cell} is None"] * condition.missing
        return " or ".join(tests) or "False", ""
    bound, remark = cut.at, ""
    if feature.kind == "datetime":
        bound = last_moment(feature, cut)
        remark = f"  # {moment_text(bound)}{' UTC' if feature.time_zone else ''}"
    blank = "is None or" if condition.missing else "is not None and"
    return f"{cell} {blank} {cell} {'>' if condition.low else '<='} {bound!r}", remark
