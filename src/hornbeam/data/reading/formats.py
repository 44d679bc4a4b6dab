"""Tells a file's format from its content, and hands it to the reader for that format."""

import re
import zlib
from itertools import islice

from hornbeam.atomic import PathLike
from hornbeam.data.limits import too_large
from hornbeam.data.reading.arff import read_arff
from hornbeam.data.reading.delimited import read_delimited
from hornbeam.data.reading.grid import Grid
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.records import read_json, read_parquet
from hornbeam.data.reading.source import Source, decoded, open_source
from hornbeam.data.reading.spreadsheet import read_spreadsheet
from hornbeam.errors import HornbeamError

WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_MAGIC = b"PAR1\x15"
JSON_START = re.compile(r'\{\s*("|\}|$)|\[\s*(\{|$)')
NOT_CONTENT = ("%", "//", "```")


def read_grid(path: PathLike, job: Job) -> Grid:
    try:
        grid = _read_source(open_source(path), job)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or f"its gzip data is damaged ({error})"
        raise HornbeamError(f'Cannot read "{path}": {reason}. Check the file.') from None
    except MemoryError:
        raise too_large() from None
    except UnicodeError as error:
        raise HornbeamError(
            f'Cannot read "{path}": it is not all {getattr(error, "encoding", "one")} text. '
            "Pass its encoding, such as --encoding gbk or --encoding cp1252."
        ) from None
    if not grid.columns:
        raise HornbeamError(f'"{path}" has no columns. Export the table again.')
    return grid


def _read_source(source: Source, job: Job) -> Grid:
    magic = source.start(len(PARQUET_MAGIC))
    if magic.startswith(WORKBOOK_MAGIC):
        return read_spreadsheet(source, job)
    if magic == PARQUET_MAGIC:
        return read_parquet(source, job)
    text = decoded(source, job)
    with text.lines() as lines:
        filled = filter(None, map(str.strip, islice(lines, 10_000)))
        first = next((line for line in filled if not line.startswith(NOT_CONTENT)), "")
    if first.lower().startswith(("@relation", "@attribute")):
        return read_arff(text, job)
    if JSON_START.match(first):
        return read_json(text, job, as_array=first.startswith("["))
    return read_delimited(text, job)
