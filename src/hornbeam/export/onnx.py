"""The tree as an ONNX model, in double precision."""

from itertools import count
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, ValueInfoProto, helper

from hornbeam.arrays import Array
from hornbeam.data.spellings import marked_values, other_spellings
from hornbeam.explain.cells import used_features
from hornbeam.export.cells import holds_text, level_numbers
from hornbeam.export.inputs import TENSOR, input_names, takes_one_tensor
from hornbeam.export.onnx_graph import IR_VERSION, OPSETS, Cells, Graph, declared
from hornbeam.export.onnx_leaves import leaf_ids
from hornbeam.export.onnx_loop import Stations, walked
from hornbeam.export.results import distinct, per_output, plain, tie_gap
from hornbeam.tree.conditions import edge_conditions
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature, Schema

Output = tuple[str, Any, list[Any]]
"""A value's name, type and shape."""


def to_onnx(model: Model) -> ModelProto:
    """A model whose outputs are the predictions, the probabilities and the leaf."""
    inputs = _inputs(model.schema)
    stems = ["prediction", "probabilities"] if model.is_classifier else ["prediction"]
    wanted = [name for stem in stems for name in per_output(stem, model)]
    taken = [value.name for value in inputs]
    names = distinct([*wanted, "leaf"], taken, key=str)
    reserved = {*taken, *names}
    graph = Graph(name for number in count() if (name := f"_{number}") not in reserved)
    leaf, blend = _routed(graph, model, taken[0])
    values = [*_answers(graph, model, leaf, blend), (leaf, np.int64, ["rows"])]
    outputs = [
        declared(graph.add("Identity", [value], [name])[0], dtype, shape)
        for name, (value, dtype, shape) in zip(names, values, strict=True)
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "decision tree", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in OPSETS.items()],
        ir_version=IR_VERSION,
        producer_name="hornbeam",
    )


def _inputs(schema: Schema) -> list[ValueInfoProto]:
    features = schema.features
    if takes_one_tensor(schema):
        return [declared(TENSOR, _input_type(features[0]), ["rows", len(features)])]
    return [
        declared(name, _input_type(feature), ["rows", 1], _unit(feature))
        for name, feature in zip(input_names(schema), features, strict=True)
    ]


def _input_type(feature: Feature) -> type:
    return object if holds_text(feature) else np.float64


def _unit(feature: Feature) -> str:
    origin = f"{np.datetime64(feature.origin, 'us')}{' UTC' if feature.time_zone else ''}"
    return f"Microseconds since {origin}." if feature.kind == "datetime" else ""


def _routed(graph: Graph, model: Model, first_input: str) -> tuple[str, str | None]:
    """Each row's leaf; and if the tree spreads blanks, each row's mixture of the leaves' values."""
    tree, conditions = model.tree, edge_conditions(model.tree)
    if not conditions:
        length = graph("Shape", first_input, end=1)
        return graph("ConstantOfShape", length, value=np.zeros(1, np.int64)), None
    cells = _encoded(graph, model)
    leaf = leaf_ids(graph, cells, tree, conditions)
    if not tree.spreads_missing:
        return leaf, None
    return leaf, walked(graph, cells, Stations(tree, conditions, spread=True), tree.value[:, 0])


def _encoded(graph: Graph, model: Model) -> Cells:
    schema, positions = model.schema, used_features(model.tree)
    one_tensor, names = takes_one_tensor(schema), input_names(schema)
    as_given = all(schema.features[at].kind != "categorical" for at in positions)
    if one_tensor and as_given and not schema.spelling.missing:
        return Cells(TENSOR, np.arange(len(names)))
    columns = []
    for position in positions:
        feature = schema.features[position]
        column = graph("Gather", TENSOR, [position], axis=1) if one_tensor else names[position]
        if feature.kind == "categorical":
            text, others = holds_text(feature), other_spellings(feature, schema.spelling)
            keys = np.array([*feature.levels, *others], object) if text else level_numbers(feature)
            codes = np.array([*range(len(feature.levels)), *others.values()], np.float64)
            column = graph.look_up(column, keys, codes, np.nan)
        for mark in marked_values(feature, schema.spelling):
            column = graph("Where", graph("Equal", column, mark), np.nan, column)
        columns.append(column)
    slots = np.zeros(len(names), np.int64)
    slots[positions] = np.arange(len(positions))
    return Cells(graph("Concat", *columns, axis=1), slots)


def _answers(graph: Graph, model: Model, leaf: str, blend: str | None) -> list[Output]:
    """Each output's prediction, then each output's probabilities."""
    tree = model.tree
    predictions: list[Output] = []
    probabilities: list[Output] = []
    for output, target in enumerate(model.schema.targets):
        answers, choice, width = model.node_answers[output], leaf, int(tree.n_classes[output])
        if target.classes is not None and blend:
            answers, choice = target.classes, _decision(graph, model, blend)
            probabilities.append((blend, np.float64, ["rows", width]))
        elif target.classes is not None:
            shares = graph("Gather", tree.value[:, output, :width], leaf)
            probabilities.append((shares, np.float64, ["rows", width]))
        table = _as_tensor(answers)
        predictions.append((graph("Gather", table, choice), table.dtype, ["rows"]))
    return predictions + probabilities


def _as_tensor(answers: Array) -> Array:
    values = list(map(plain, answers))
    return np.array(values, object if isinstance(values[0], str) else None)


def _decision(graph: Graph, model: Model, shares: str) -> str:
    """The position of the first class that ties with the best."""
    merit = shares if model.costs is None else graph("MatMul", shares, -model.costs)
    enough = graph("Sub", graph("ReduceMax", merit, [1]), tie_gap(model))
    ties = graph("Cast", graph("GreaterOrEqual", merit, enough), to=TensorProto.INT32)
    return graph("ArgMax", ties, axis=1, keepdims=0)
