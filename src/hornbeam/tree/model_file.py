"""The model file: versioned JSON, as docs/model-file.md describes it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from hornbeam.arrays import Array
from hornbeam.atomic import PathLike, replacing
from hornbeam.errors import HornbeamError
from hornbeam.tree.model import Model
from hornbeam.tree.plain_values import NotPlain, from_plain, to_plain
from hornbeam.tree.schema import Feature, Level, Schema, Spelling, Target
from hornbeam.tree.structure import Tree
from hornbeam.tree.validation import Unsound, check_model, require

FORMAT = "hornbeam-tree"
VERSION = 1
MAX_BYTES = 2**30

_Index = Annotated[int, msgspec.Meta(ge=-2, lt=2**31)]
_Extended = float | Literal["nan", "inf", "-inf"]
_LabelType = Annotated[
    str, msgspec.Meta(pattern=r"^(object|bool|u?int(8|16|32|64)|float(16|32|64))\Z")
]


class _Header(msgspec.Struct):
    format: str
    version: int


class _Target(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    classes: list[Level] | None
    dtype: _LabelType
    clock: bool = False


class _Nodes(msgspec.Struct, forbid_unknown_fields=True):
    parent: list[_Index]
    feature: list[_Index]
    threshold: list[_Extended]
    gap: list[_Extended]
    missing_branch: list[_Index]
    saw_missing: list[bool]
    forced: list[bool]
    level_start: list[_Index]
    level_code: list[_Index]
    level_branch: list[_Index]
    n_node_samples: list[Annotated[int, msgspec.Meta(ge=0, lt=2**53)]]
    weighted_n_node_samples: list[float]
    impurity: list[_Extended]
    counts: list[float]
    value: list[float]


_FLOATS = ("threshold", "gap", "weighted_n_node_samples", "impurity", "counts", "value")
_FLAGS = ("saw_missing", "forced")


class _Document(_Header, forbid_unknown_fields=True):
    estimator: str
    algorithm: Literal["cart", "id3", "c45"]
    criterion: str
    parameters: dict[str, Any]
    attributes: dict[str, Any]
    named: bool
    features: tuple[Feature, ...]
    targets: Annotated[list[_Target], msgspec.Meta(min_length=1)]
    costs: list[float] | None
    spreads_missing: bool
    nodes: _Nodes
    spelling: Spelling = Spelling()


@dataclass(frozen=True)
class Saved:
    """What a file holds."""

    model: Model
    estimator: str
    """The name of the estimator's class."""
    attributes: Mapping[str, Any]
    """Its fitted attributes beside the model."""


def write_model(path: PathLike, saved: Saved) -> None:
    """Write the file whole or not at all."""
    try:
        content = msgspec.json.encode(_document(saved)) + b"\n"
    except UnicodeEncodeError as error:
        raise HornbeamError(
            f"Cannot save the model: {error.object[:60]!a} is not valid Unicode. Mend it and refit."
        ) from error
    if len(content) > MAX_BYTES:
        raise HornbeamError(f"The model file would exceed {MAX_BYTES:,} bytes. Prune the tree.")
    with replacing(path) as draft:
        draft.write_bytes(content)


def read_model(path: PathLike) -> Saved:
    """Read a file. Whatever is wrong with it, the outcome is a `HornbeamError`."""
    content = _content(path)
    try:
        _check_header(msgspec.json.decode(content, type=_Header), path)
        document = msgspec.json.decode(content, type=_Document)
        return Saved(_model(document), document.estimator, _restored(document.attributes))
    except (msgspec.DecodeError, NotPlain, RecursionError, UnicodeDecodeError, Unsound) as error:
        raise damaged(path, str(error)) from error


def damaged(path: PathLike, fault: str) -> HornbeamError:
    return HornbeamError(
        f'"{path}" is damaged, or is not a hornbeam model: {ascii(fault[:200])[1:-1]}. '
        "Name a file that `save` or `hornbeam fit --model` wrote."
    )


def _content(path: PathLike) -> bytes:
    file = Path(path)
    try:
        if not file.is_file():
            raise HornbeamError(f'There is no model file "{path}". Check the path.')
        if file.stat().st_size > MAX_BYTES:
            raise damaged(path, f"it exceeds {MAX_BYTES:,} bytes")
        return file.read_bytes()
    except OSError as error:
        raise HornbeamError(f'Cannot read "{path}": {error.strerror}.') from error


def _check_header(header: _Header, path: PathLike) -> None:
    require(header.format == FORMAT and header.version > 0, "its format is unknown")
    if header.version > VERSION:
        raise HornbeamError(
            f'"{path}" is a model file of version {header.version}, newer than the version '
            f"{VERSION} that this hornbeam reads. Upgrade hornbeam."
        )


def _document(saved: Saved) -> _Document:
    model = saved.model
    return _Document(
        format=FORMAT,
        version=VERSION,
        estimator=saved.estimator,
        algorithm=model.algorithm,  # type: ignore[arg-type]
        criterion=model.criterion,
        parameters=_storable(model.parameters),
        attributes=_storable(saved.attributes),
        named=model.schema.named,
        features=model.schema.features,
        targets=[
            _Target(target.name, None, "float64", target.clock)
            if target.classes is None
            else _Target(target.name, target.classes.tolist(), target.classes.dtype.name)
            for target in model.schema.targets
        ],
        costs=None if model.costs is None else _listed(model.costs),
        spreads_missing=model.tree.spreads_missing,
        nodes=_Nodes(*(_listed(getattr(model.tree, name)) for name in _Nodes.__struct_fields__)),
        spelling=model.schema.spelling,
    )


def _listed(array: Array) -> list[Any]:
    items: list[Any] = array.ravel().tolist()
    for position in np.flatnonzero(~np.isfinite(array)).tolist():
        items[position] = str(items[position])
    return items


def _storable(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are data. Code, such as a splitter or a scorer, is left out."""
    stored = {}
    for name, value in values.items():
        with suppress(NotPlain):
            stored[name] = to_plain(value)
    return stored


def _restored(stored: Mapping[str, Any]) -> dict[str, Any]:
    return {name: from_plain(plain) for name, plain in stored.items()}


def _model(document: _Document) -> Model:
    targets = tuple(map(_target, document.targets))
    schema = Schema(document.features, targets, document.named, document.spelling)
    tree = _tree(document.nodes, schema, document.spreads_missing)
    width = tree.max_n_classes
    costs = None if document.costs is None else _shaped(np.array(document.costs), width, width)
    parameters = _restored(document.parameters)
    model = Model(tree, schema, document.algorithm, document.criterion, costs, parameters)
    check_model(model)
    return model


def _target(stored: _Target) -> Target:
    if stored.classes is None:
        return Target(stored.name, clock=stored.clock)
    with suppress(OverflowError, ValueError), np.errstate(all="ignore"):
        classes = np.array(stored.classes, stored.dtype)
        if classes.tolist() == stored.classes:
            return Target(stored.name, classes)
    raise Unsound("classes must be of their dtype")


def _tree(nodes: _Nodes, schema: Schema, spreads_missing: bool) -> Tree:
    arrays = {
        name: np.array(items, float if name in _FLOATS else bool if name in _FLAGS else np.intp)
        for name, items in msgspec.structs.asdict(nodes).items()
    }
    n_nodes = len(nodes.parent)
    n_classes = tuple(1 if t.classes is None else len(t.classes) for t in schema.targets)
    n_counts = 0 if schema.targets[0].classes is None else max(n_classes)
    arrays["gap"] = _shaped(arrays["gap"], n_nodes, 2)
    arrays["counts"] = _shaped(arrays["counts"], n_nodes, len(n_classes), n_counts)
    arrays["value"] = _shaped(arrays["value"], n_nodes, len(n_classes), max(n_classes))
    return Tree(
        **arrays,
        n_features=len(schema.features),
        n_classes=n_classes,
        spreads_missing=spreads_missing,
    )


def _shaped(flat: Array, *shape: int) -> Array:
    require(len(flat) == np.prod(shape, dtype=object), "an array has the wrong length")
    return flat.reshape(shape)
