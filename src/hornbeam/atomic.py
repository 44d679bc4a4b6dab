"""Writes files so that a failure never leaves half of one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hornbeam.errors import HornbeamError

PathLike = str | os.PathLike[str]


def checked_place(path: PathLike) -> Path:
    """The file that `path` names, if one can be there."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise HornbeamError(f'Cannot write "{path}": its folder does not exist. Create it first.')
    if target.exists() and not target.is_file():
        kind = "a folder" if target.is_dir() else "not a regular file"
        raise HornbeamError(f'Cannot write "{path}": it is {kind}. Name a file.')
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which replaces `path` if the block succeeds."""
    target = checked_place(path)
    draft = target.with_name(f".{uuid.uuid4().hex}{Path(path).suffix}")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, all of it or nothing."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
