"""Fast, exact, readable decision trees: CART, ID3 and C4.5."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hornbeam.errors import HornbeamError as HornbeamError

__version__ = "0.1.0"

# Names load on first use, so that `hornbeam --help` imports neither scikit-learn nor Numba.
_HOMES = {
    "HornbeamError": "errors",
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
