"""A file's bytes, whether on disk, piped or gzipped, and their decoding."""

import codecs
import gzip
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hornbeam.atomic import PathLike
from hornbeam.data.limits import MAX_LINE_LENGTH, MAX_UNPACKED_BYTES
from hornbeam.data.reading.job import Job
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
UTF_8 = "utf-8-sig"
SNIFFED_BYTES = 8 * 2**20
GZIP_MAGIC = b"\x1f\x8b"

GUESSED_ENCODING = Phrase(
    "Read the text as {encoding}. If it looks wrong, pass --encoding.",
    "已按 {encoding} 编码读取。如有乱码，请用 --encoding 指定编码。",
)


@dataclass(frozen=True)
class Source:
    """Bytes that can be read more than once."""

    content: Path | bytes
    packed: bool = False

    def open(self) -> IO[bytes]:
        file = self.content if isinstance(self.content, Path) else io.BytesIO(self.content)
        if self.packed:
            return io.BufferedReader(Unpacker(file))
        return file.open("rb") if isinstance(file, Path) else file

    def start(self, n_bytes: int) -> bytes:
        with self.open() as stream:
            return stream.read(n_bytes)

    def rough_size(self) -> int:
        """How many bytes there are, supposing that all of a gzip packs as well as its start."""
        content = self.content
        size = content.stat().st_size if isinstance(content, Path) else len(content)
        if not self.packed:
            return size
        start, unpacked = Source(content).start(2**15), 0
        with suppress(EOFError, OSError), gzip.open(io.BytesIO(start)) as stream:
            while block := stream.read1(2**16):
                unpacked += len(block)
        return size * unpacked // len(start)

    @property
    def path(self) -> Path | None:
        """The file on disk that holds exactly these bytes, if there is one."""
        return self.content if isinstance(self.content, Path) and not self.packed else None


class Unpacker(io.RawIOBase):
    """A gzip stream that ends in an error once it has given more than the limit."""

    def __init__(self, packed: Path | io.BytesIO) -> None:
        self.stream = gzip.open(packed)  # noqa: SIM115

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: bytearray | memoryview) -> int:  # type: ignore[override]
        if self.stream.tell() > MAX_UNPACKED_BYTES:
            raise HornbeamError(
                f"The file unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GiB. Unpack it first."
            )
        return self.stream.readinto(buffer)

    def close(self) -> None:
        self.stream.close()
        super().close()


def open_source(path: PathLike) -> Source:
    """The file at `path`, or standard input for "-". A pipe is read once and held."""
    content: Path | bytes
    if os.fspath(path) == "-":
        content = sys.stdin.buffer.read()
    else:
        file = Path(path).expanduser().absolute()
        content = file if file.is_file() else file.read_bytes()
    return Source(content, packed=Source(content).start(2) == GZIP_MAGIC)


@dataclass(frozen=True)
class Text:
    source: Source
    encoding: str

    def open(self) -> IO[str]:
        """Each line ends in a plain line feed, whatever the file uses."""
        return io.TextIOWrapper(self.source.open(), self.encoding)

    @contextmanager
    def lines(self) -> Iterator[Iterator[str]]:
        with self.open() as stream:
            yield map(_checked_line, iter(lambda: stream.readline(MAX_LINE_LENGTH), ""))

    def whole(self) -> AbstractContextManager[Path | IO[str]]:
        """For pandas: a path, which it reads in parallel, unless it would miscount the lines."""
        path = self.source.path
        if path and self.encoding == UTF_8 and not re.search(rb"\r[^\n]", self.source.start(2**16)):
            return nullcontext(path)
        return self.open()


def _checked_line(line: str) -> str:
    if len(line) == MAX_LINE_LENGTH:
        raise HornbeamError(
            f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters. "
            "Check that the file is a table."
        )
    return line


def decoded(source: Source, job: Job) -> Text:
    name = codecs.lookup(job.options.encoding or _detected_encoding(source)).name
    if not job.options.encoding and name in ("gb18030", "cp1252"):
        job.note(GUESSED_ENCODING, encoding=name)
    return Text(source, UTF_8 if name in ("ascii", "utf-8") else name)


def _detected_encoding(source: Source) -> str:
    import chardet

    start = source.start(SNIFFED_BYTES)
    found = chardet.detect(start, include_encodings=ENCODINGS, max_bytes=SNIFFED_BYTES)
    if (encoding := found["encoding"]) is None:
        raise HornbeamError(
            "The file holds control characters, so it does not look like a table. Save it as CSV, "
            "xlsx or Parquet, or pass --encoding (such as utf-8) if it is text."
        )
    return encoding
