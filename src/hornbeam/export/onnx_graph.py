"""An ONNX graph, written one operator at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from hornbeam.arrays import Array, Ints

OPSETS = {"": 21, "ai.onnx.ml": 5}
IR_VERSION = 10
_ML_OPERATORS = ("LabelEncoder", "TreeEnsemble")


class Cells(NamedTuple):
    """A matrix of doubles, encoded as the tree compares them."""

    name: str
    slots: Ints
    """Where in it each of the tested columns lies, by the column's position in the schema."""


class Graph:
    """Operators and their constants. `names` gives each new value a name of its own."""

    def __init__(self, names: Iterator[str]) -> None:
        self.names = names
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """Add an operator and return the name of its result."""
        return self.add(operator, operands, [next(self.names)], **attributes)[0]

    def add(self, operator: str, operands: Any, outputs: list[str], **attributes: Any) -> list[str]:
        """An operand is a value's name, or a constant."""
        inputs = [name if isinstance(name, str) else self._constant(name) for name in operands]
        settings = {
            key: numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value
            for key, value in attributes.items()
        }
        domain = "ai.onnx.ml" if operator in _ML_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **settings))
        return outputs

    def look_up(self, operand: str, keys: Array, values: Array, default: Any) -> str:
        """The value under each key, and `default` for anything else."""
        otherwise = np.array([default], values.dtype)
        return self(
            "LabelEncoder",
            operand,
            keys_tensor=keys,
            values_tensor=values,
            default_tensor=otherwise,
        )

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self.names)))
        return self.constants[-1].name


def declared(name: str, dtype: Any, shape: list[Any], meaning: str = "") -> ValueInfoProto:
    """An input or output."""
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, kind, shape, meaning)
