"""C4.5's mixing as SQL: at each split, the sum of each branch's weight times its subtree."""

import math
from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.errors import HornbeamError
from hornbeam.explain.leaves import unanimous
from hornbeam.export.dialects import Dialect
from hornbeam.export.spreading import routed, whole
from hornbeam.export.sql_conditions import Tests
from hornbeam.tree.conditions import Condition, merged
from hornbeam.tree.structure import Tree

Lines = list[str]

_DEEPEST = 200
_PARENTHESES = 12
"""The deepest that sums nest. SQLite's parser overflows soon after."""
_OPERATORS = 900
"""The longest chain of operators. DuckDB and SQLite stop at 1,000."""
_SAMPLED = 200


class _Term(NamedTuple):
    """Some SQL, to be multiplied by the weights of some branches."""

    lines: Lines
    height: int = 0
    branches: tuple[int, ...] = ()


class Sums:
    """Writes what a row gets when it is spread over the leaves."""

    def __init__(
        self, tree: Tree, conditions: Mapping[int, Condition], test: Tests, dialect: Dialect
    ) -> None:
        if tree.max_depth > _DEEPEST:
            raise _too_large(f"at more than {_DEEPEST} levels is too deep")
        self._tree, self._test, self._dialect = tree, test, dialect
        self._splits = np.flatnonzero(~tree.is_leaf).tolist()
        self._stride = math.ceil(tree.max_depth / _PARENTHESES)
        self._needs = cache(lambda node: routed([conditions[c] for c in self._children(node)]))
        self._routed = cache(lambda node: test(self._needs(node)))
        self._whole = cache(lambda child: test(whole(conditions[child])))
        self._weight = cache(self._write_weight)

    def _children(self, node: int) -> list[int]:
        children: list[int] = self._tree.children(node).tolist()
        return children

    @cached_property
    def unspread(self) -> list[str]:
        """Tests that together show that no split could spread a row."""
        return [self._test(condition) for condition in merged(map(self._needs, self._splits))]

    def rough_length(self, by_node: Floats) -> int:
        """Somewhat less than the length of `of`, from a count of its weights and a sample."""
        tree = self._tree
        constant, numbers = unanimous(tree, by_node)
        with_terms = np.unique(tree.parent[1:][(constant & (numbers != 0))[1:]])
        indents, weights = np.divmod(tree.depth[with_terms[~constant[with_terms]]], self._stride)
        sample = range(1, tree.node_count, math.ceil(tree.node_count / _SAMPLED))
        typical = np.median([len(self._weight(child)) for child in sample])
        # A term's own CASE is as long as a weight.
        return int((weights + 1) @ (typical + 2 * indents))

    def of(self, by_node: Floats) -> Lines:
        """The mixture of the leaves' numbers."""
        constant, numbers = (array.tolist() for array in unanimous(self._tree, by_node))
        sums: dict[int, list[_Term]] = {}
        for node in reversed([node for node in self._splits if not constant[node]]):
            children = self._children(node)
            terms = self._constant_terms(node, {c: numbers[c] for c in children if constant[c]})
            for child in children:
                terms += [] if constant[child] else self._weighted(child, sums.pop(child))
            sums[node] = terms
        return self._added(sums[0]).lines if sums else [self._dialect.literal(numbers[0])]

    def _constant_terms(self, node: int, constants: dict[int, float]) -> list[_Term]:
        """One CASE for all of a split's branches that end in a plain number."""
        literal, shares = self._dialect.literal, self._tree.branch_share
        arms = [f"WHEN {self._whole(c)} THEN {literal(v)}" for c, v in constants.items() if v]
        if not arms:
            return []
        if len(arms) < len(self._children(node)):
            arms.append(f"WHEN {self._routed(node)} THEN 0")
        mixed = math.fsum(shares[child] * number for child, number in constants.items())
        return [_Term(["CASE", *indented([*arms, f"ELSE {literal(mixed)}"]), "END"])]

    def _weighted(self, child: int, terms: list[_Term]) -> list[_Term]:
        # In a deep tree only some levels get parentheses; the others' weights are multiplied out.
        if terms[1:] and self._tree.depth[child] % self._stride == 0:
            total = self._added(terms)
            terms = [_Term(["(", *indented(total.lines), ")"], total.height + 1)]
        return [_Term(term.lines, term.height, (*term.branches, child)) for term in terms]

    def _write_weight(self, child: int) -> str:
        share = self._dialect.literal(float(self._tree.branch_share[child]))
        other = self._routed(int(self._tree.parent[child]))
        return f"CASE WHEN {self._whole(child)} THEN 1 WHEN {other} THEN 0 ELSE {share} END"

    def _added(self, terms: list[_Term]) -> _Term:
        lines: Lines = []
        height = 0
        # The last term lies least deep in the parsed sum, so the tallest goes there.
        for term in sorted(terms, key=lambda term: term.height):
            first, *rest = [*term.lines, *(f"  * {self._weight(c)}" for c in term.branches)]
            lines += [f"+ {first}" if lines else first, *rest]
            height = max(height, term.height + len(term.branches)) + 1
            if height > _OPERATORS:
                raise _too_large("has too many branches on one path")
        return _Term(lines, height)


def _too_large(finding: str) -> HornbeamError:
    return HornbeamError(
        f"This tree spreads blanks over its branches, and {finding} for the sum to be one SQL "
        "expression. Prune it, or export it as Python or ONNX."
    )


def indented(lines: Lines) -> Lines:
    """One level further in. A line break inside a literal is left alone."""
    return [f"  {line}" for line in lines]
