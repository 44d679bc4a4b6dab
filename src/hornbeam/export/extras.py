"""Imports that need an optional extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from hornbeam.errors import HornbeamError


@contextmanager
def needing_onnx() -> Iterator[None]:
    """Turn the absence of ONNX's packages into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise HornbeamError(
            f"ONNX export needs the package {error.name}. Install hornbeam's extra named onnx, or "
            "run: pip install onnx onnxruntime"
        ) from error
