"""The largest tables that hornbeam takes. Past these it refuses before it allocates."""

import math
import os
import sys

from hornbeam.errors import HornbeamError

MAX_ROWS = 2**31 - 1
MAX_COLUMNS = 2**24
MAX_CATEGORIES = 2**24
"""Per column. Every position up to here is exact in float32."""
MAX_CLASSES = 10_000
MAX_FILE_COLUMNS = 100_000
MAX_LINE_LENGTH = 2**24
MAX_UNPACKED_BYTES = 2**33


def check_limit(count: int, limit: int, subject: str, things: str) -> None:
    """Refuse a count above its limit: `subject` has too many `things`."""
    if count > limit:
        raise HornbeamError(
            f"{subject} has {count:,} {things}, and the limit is {limit:,}. Use fewer {things}."
        )


def check_file_size(n_rows: int, n_columns: int) -> None:
    check_limit(n_columns, MAX_FILE_COLUMNS, "The file", "columns")
    check_limit(n_rows, MAX_ROWS, "The file", "rows")
    if 8 * n_rows * n_columns > _memory():
        raise too_large()


def _memory() -> float:
    """The machine's bytes, or this process's cap; no limit where the system does not say."""
    if sys.platform == "win32":
        return math.inf
    import resource

    cap, _ = resource.getrlimit(resource.RLIMIT_AS)
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min((size for size in (cap, physical) if size > 0), default=math.inf)


def too_large() -> HornbeamError:
    return HornbeamError(
        "The table does not fit in memory. Use fewer rows or columns, or save it as Parquet and "
        "pass --scheduler local to fit or predict."
    )
