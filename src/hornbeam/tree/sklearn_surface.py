"""The rest of what scikit-learn's `tree_` offers. hornbeam itself uses none of it."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.errors import HornbeamError

if TYPE_CHECKING:
    from hornbeam.tree.columns import Columns
    from hornbeam.tree.structure import Tree


class SklearnSurface:
    """A base of `Tree`. Here `X` holds encoded cells: numbers, and positions for categories."""

    @property
    def _tree(self) -> Tree:
        return cast("Tree", self)

    @property
    def capacity(self) -> int:
        return self._tree.node_count

    @property
    def split_kind(self) -> Ints:
        """-1 at a leaf, 0 for a threshold, 1 for a set of categories."""
        return np.where(self._tree.is_leaf, -1, np.isnan(self._tree.threshold)).astype(np.int8)

    def compute_node_depths(self) -> Ints:
        """Each node's depth, counting the root as 1."""
        return self._tree.depth + 1

    def apply(self, X: Any) -> Ints:
        from hornbeam.tree import routing

        return routing.apply(self._tree, self._columns(X))

    def decision_path(self, X: Any) -> Any:
        from hornbeam.tree import routing

        return routing.paths(self._tree, self._columns(X))

    def predict(self, X: Any) -> Floats:
        """The `value` of each row's leaf, without the axis of outputs if there is one output."""
        values = self._tree.value[self.apply(X)]
        return values[:, 0] if self._tree.n_outputs == 1 else values

    def compute_partial_dependence(self, X: Floats, target_features: Ints, out: Floats) -> None:
        """Add to `out` the mean prediction when `target_features` are held at each row of `X`."""
        from hornbeam.tree.conditions import edge_conditions

        tree, held = self._tree, dict(zip(target_features, X.T, strict=True))
        reach = np.ones((tree.node_count, len(X)))
        for node, condition in sorted(edge_conditions(tree).items()):
            values = held.get(condition.feature)
            step = tree.branch_share[node] if values is None else condition.holds(values)
            reach[node] = reach[tree.parent[node]] * step
        out += tree.value[tree.leaves, 0, 0] @ reach[tree.leaves]

    def _columns(self, X: Any) -> Columns:
        from scipy import sparse

        from hornbeam.tree.columns import checked_columns
        from hornbeam.tree.schema import unnamed_features

        n_features = self._tree.n_features
        if sparse.issparse(X):
            store = sparse.csr_array(X, dtype=np.float64, copy=True)
            store.sum_duplicates()
        else:
            store = np.require(X, np.float64, "A")
        if store.shape[1:] != (n_features,):
            raise HornbeamError(f"X has shape {store.shape}. Give it {n_features} columns.")
        return checked_columns(store, unnamed_features(n_features))
