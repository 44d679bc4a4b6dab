"""The kinds of image file that we write."""

from pathlib import Path

from hornbeam.atomic import PathLike
from hornbeam.errors import HornbeamError


def image_format(path: PathLike) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("svg", "png", "pdf"):
        raise HornbeamError(f'Cannot draw to "{path}". End the name with .svg, .png or .pdf.')
    return kind
