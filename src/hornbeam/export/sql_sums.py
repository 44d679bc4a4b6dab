"""C4.5's mixing as SQL: at each split, the sum of each branch's weight times its subtree."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.errors import HornbeamError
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


@dataclass(frozen=True)
class _Term:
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
        self._tree, self._dialect = tree, dialect
        splits = np.flatnonzero(~tree.is_leaf).tolist()
        self._children = {node: tree.children(node).tolist() for node in reversed(splits)}
        needs = {node: routed([conditions[c] for c in self._children[node]]) for node in splits}
        self._routed = {node: test(condition) for node, condition in needs.items()}
        self._whole = {child: test(whole(condition)) for child, condition in conditions.items()}
        self._stride = math.ceil(tree.max_depth / _PARENTHESES)
        self.unspread = [test(condition) for condition in merged(needs.values())]
        """Tests that together show that no split could spread a row."""
        weights = sum(len(self._routed[tree.parent[node]]) for node in splits[1:])
        dialect.check_length(weights * self._stride // 2)

    def of(self, by_node: Floats) -> Lines:
        """The mixture of the leaves' numbers."""
        numbers = by_node.tolist()
        sums: dict[int, list[_Term]] = {}
        for node, children in self._children.items():
            constants = {child: numbers[child] for child in children if child not in sums}
            if len(constants) == len(children) and len(set(constants.values())) == 1:
                numbers[node] = constants[children[0]]
                continue
            terms = self._constant_terms(node, constants)
            for child in children:
                terms += self._weighted(child, sums.pop(child)) if child in sums else []
            sums[node] = terms
        return self._added(sums[0]).lines if sums else [self._dialect.literal(numbers[0])]

    def _constant_terms(self, node: int, constants: dict[int, float]) -> list[_Term]:
        """One CASE for all of a split's branches that end in a plain number."""
        literal, shares = self._dialect.literal, self._tree.branch_share
        arms = [f"WHEN {self._whole[c]} THEN {literal(v)}" for c, v in constants.items() if v]
        if not arms:
            return []
        if len(arms) < len(self._children[node]):
            arms.append(f"WHEN {self._routed[node]} THEN 0")
        mixed = math.fsum(shares[child] * number for child, number in constants.items())
        return [_Term(["CASE", *indented([*arms, f"ELSE {literal(mixed)}"]), "END"])]

    def _weighted(self, child: int, terms: list[_Term]) -> list[_Term]:
        # In a deep tree only some levels get parentheses; the others' weights are multiplied out.
        if terms[1:] and self._tree.depth[child] % self._stride == 0:
            total = self._added(terms)
            terms = [_Term(["(", *indented(total.lines), ")"], total.height + 1)]
        return [replace(term, branches=(*term.branches, child)) for term in terms]

    def _weight(self, child: int) -> str:
        share = self._dialect.literal(float(self._tree.branch_share[child]))
        other = self._routed[self._tree.parent[child]]
        return f"CASE WHEN {self._whole[child]} THEN 1 WHEN {other} THEN 0 ELSE {share} END"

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
