"""Where `fit` saves its model: in the file named, or else in a new one named after the table."""

import filecmp
import itertools
import re
import tempfile
from argparse import Namespace
from pathlib import Path

from hornbeam.atomic import replacing
from hornbeam.cli.files import source_name
from hornbeam.cli.terminal import note
from hornbeam.estimators.base import TreeEstimator

LONGEST_STEM = 60


def save(estimator: TreeEstimator, args: Namespace) -> str | None:
    """The path that now holds the model, if any."""
    if args.model:
        estimator.save(args.model)
        return str(args.model)
    if args.no_save:
        return None
    stem = Path(source_name(args.data).removesuffix(".gz")).stem
    stem = re.sub(r"[^\w.-]+", "_", stem).lstrip("-.")[:LONGEST_STEM] or "table"
    try:
        return _save_as_new(estimator, stem)
    except OSError as error:
        note(f"The model was not saved in this folder: {error.strerror}. Name a file with --model.")
        return None


def _save_as_new(estimator: TreeEstimator, stem: str) -> str:
    """Save as `loans.model.json` or, if another file has that name, `loans.model-2.json`, …

    A file that already holds this very model is reused, so that repeating a fit leaves no litter.
    """
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "model.json")
        estimator.save(saved)
        for number in itertools.count(1):
            path = Path(f"{stem}.model{f'-{number}' * (number > 1)}.json")
            if _claimed(path):
                with replacing(path) as draft:
                    draft.write_bytes(saved.read_bytes())
                break
            if path.is_file() and filecmp.cmp(saved, path, shallow=False):
                break
    return str(path)


def _claimed(path: Path) -> bool:
    """Create the file unless it exists, in one step, so that two fits cannot take one name."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
