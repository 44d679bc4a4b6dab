"""What the log and the JSON say of the training table, wherever it is held."""

from dataclasses import dataclass
from typing import Any

from hornbeam.data.reading import Table


@dataclass(frozen=True)
class Overview:
    rows: int
    task: str
    classes: dict[Any, int]
    """Rows per class, the commonest first; empty in regression."""
    amounts: tuple[float, float] | None
    """The least and the greatest target, in regression."""
    blanks: dict[str, float]
    """Each feature's share of blank cells."""
    ignored: dict[str, str]
    notes: list[str]

    @classmethod
    def of(cls, table: Table) -> Overview:
        y, regression = table.y, table.task == "regression"
        classes = {} if regression else {label: n for label, n in y.value_counts().items() if n}
        amounts = (y.min(), y.max()) if regression else None
        blanks = {str(name): share for name, share in table.X.isna().mean().items()}
        return cls(len(y), table.task, classes, amounts, blanks, table.ignored, table.notes)
