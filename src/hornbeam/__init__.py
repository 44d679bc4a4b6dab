"""Fast, exact, readable decision trees: CART, ID3 and C4.5."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hornbeam.data.reading import read_table as read_table
    from hornbeam.errors import HornbeamError as HornbeamError
    from hornbeam.estimators.cart import DecisionTreeClassifier as DecisionTreeClassifier
    from hornbeam.estimators.cart import DecisionTreeRegressor as DecisionTreeRegressor
    from hornbeam.estimators.conversion import from_sklearn as from_sklearn
    from hornbeam.estimators.multiway import C45Classifier as C45Classifier
    from hornbeam.estimators.multiway import ID3Classifier as ID3Classifier
    from hornbeam.estimators.persistence import load as load
    from hornbeam.estimators.self_sizing import DecisionTreeClassifierCV as DecisionTreeClassifierCV
    from hornbeam.estimators.self_sizing import DecisionTreeRegressorCV as DecisionTreeRegressorCV
    from hornbeam.estimators.sklearn_views import export_graphviz as export_graphviz
    from hornbeam.estimators.sklearn_views import export_text as export_text
    from hornbeam.estimators.sklearn_views import plot_tree as plot_tree

__version__ = "0.1.0"

# Names load on first use, so that `hornbeam --help` imports neither scikit-learn nor Numba.
_HOMES = {
    "C45Classifier": "estimators.multiway",
    "DecisionTreeClassifier": "estimators.cart",
    "DecisionTreeClassifierCV": "estimators.self_sizing",
    "DecisionTreeRegressor": "estimators.cart",
    "DecisionTreeRegressorCV": "estimators.self_sizing",
    "HornbeamError": "errors",
    "ID3Classifier": "estimators.multiway",
    "export_graphviz": "estimators.sklearn_views",
    "export_text": "estimators.sklearn_views",
    "from_sklearn": "estimators.conversion",
    "load": "estimators.persistence",
    "plot_tree": "estimators.sklearn_views",
    "read_table": "data.reading",
}
_MODULES = ("charts", "dask", "measures")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"hornbeam.{name}")
    if name in _HOMES:
        return getattr(import_module(f"hornbeam.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'hornbeam' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_MODULES])
