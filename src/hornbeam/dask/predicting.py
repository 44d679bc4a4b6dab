"""A model's answers for a Dask DataFrame, partition by partition."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.dask.census import in_partition
from hornbeam.dask.clients import check_frame
from hornbeam.data.encoding import encode_columns
from hornbeam.data.names import match_name
from hornbeam.export.table import beside, predictions
from hornbeam.tree.model import Model


def predict(estimator: Any, frame: Any, *, carry: Sequence[str] = ()) -> Any:
    """A lazy Dask DataFrame of `prediction`, `leaf` and each `p_<class>`, with the frame's index.

    Any fitted hornbeam model will do. The columns in `carry` are copied in front of the answers.
    Write the result with its `to_parquet`.
    """
    return answers_for(estimator.model_, frame, carry)


def answers_for(model: Model, frame: Any, carry: Sequence[str]) -> Any:
    check_frame(frame)
    frame = frame.rename(columns=str)
    names, carry = list(frame.columns), [carry] if isinstance(carry, str) else carry
    carried = list(dict.fromkeys(match_name(name, names, "carry") for name in carry))
    # No rows, but every check of the columns.
    shape = _answers(model, carried, frame._meta)
    wanted = {*carried, *(feature.name for feature in model.schema.features)}
    if wanted <= set(names):
        frame = frame[[name for name in names if name in wanted]]
    return frame.map_partitions(partial(_answer_partition, model, carried), meta=shape)


def _answers(model: Model, carried: list[str], frame: pd.DataFrame) -> pd.DataFrame:
    answers = predictions(model, encode_columns(frame, model.schema)).set_axis(frame.index)
    text = dict.fromkeys(answers.columns[answers.dtypes == np.dtype(object)], "str")
    return beside(frame[carried], answers.astype(text))


def _answer_partition(
    model: Model, carried: list[str], frame: pd.DataFrame, partition_info: Any = None
) -> pd.DataFrame:
    with in_partition(partition_info["number"]):
        return _answers(model, carried, frame)
