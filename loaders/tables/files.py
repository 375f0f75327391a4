"""Open a file, packed or not, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from pathloom.errors import InputError, listing
from pathloom.loaders.common.limits import MAX_LINE, check_unpacked, line_too_long
from pathloom.loaders.tables.options import option

ZIP = b"PK\x03\x04"
_UNPACKERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}


class _Metered(io.RawIOBase):
    """Unpacked bytes, refused once they pass the limit."""

    def __init__(self, stream: IO[bytes], path: Path) -> None:
        self._stream = stream
        self._name = path.name
        self._packed = path.stat().st_size
        self._unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._unpacked += len(data)
        check_unpacked(self._name, self._packed, self._unpacked)
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Explain the ways in which reading a file fails."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe. Name a file.")
        yield
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}.") from None
    except PermissionError:
        raise InputError(f"You have no permission to read {path}.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(f"{path.name} is damaged or cut short ({error}). Download it again.") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content. Gzip, bzip2, xz and a zip of one file are unpacked, whatever the file is called."""
    with reading(path), ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(path.open("rb"))
        start = stream.read(8)
        stream.seek(0)
        unpack = next((unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic)), None)
        if start.startswith(ZIP):
            stream = _only_member(stack.enter_context(zipfile.ZipFile(stream)), path.name)
        elif unpack:
            stream = unpack(stream)
        else:
            yield stream
            return
        yield io.BufferedReader(_Metered(stack.enter_context(stream), path), 2**18)


def _only_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
    if len(members) != 1:
        held = listing(member.filename for member in members)
        raise InputError(f"{name} holds {len(members)} files ({held}). Unpack it and name those to read.")
    if members[0].flag_bits & 1:
        raise InputError(f"{name} is protected by a password. Unpack it first.")
    return archive.open(members[0])


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """The file's text, with every kind of line end as a newline."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with open_bytes(path) as stream, io.TextIOWrapper(stream, codec) as text:
            yield text
    except UnicodeError as error:
        raise not_text(path, encoding, error) from None


@contextmanager
def open_chunks(path: Path, encoding: str, size: int, skipped: int) -> Iterator[Iterator[bytes]]:
    """What `open_text` gives after `skipped` lines, as UTF-8 in chunks of whole lines of about this size.

    Arrow parses bytes, and making a string of them first takes longer than that.
    """
    try:
        with open_bytes(path) as stream:
            utf8 = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), encoding, "utf-8")
            yield _after(_whole_lines(partial(utf8.read, size)), skipped)
    except UnicodeError as error:
        raise not_text(path, encoding, error) from None


def _whole_lines(read: Callable[[], bytes]) -> Iterator[bytes]:
    """Cut at the last line end of each block. A line that is far past the limit comes out in pieces."""
    pieces: list[bytes | memoryview] = []
    for block in chain([read().removeprefix(codecs.BOM_UTF8)], iter(read, b"")):
        end = (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)  # a last \r may be half of \r\n
        if end or sum(map(len, pieces)) > 4 * MAX_LINE:
            yield _with_newlines(b"".join([*pieces, memoryview(block)[:end]]))
            pieces = []
        pieces.append(block[end:])
    yield _with_newlines(b"".join(pieces))


def _with_newlines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _after(chunks: Iterator[bytes], lines: int) -> Iterator[bytes]:
    for chunk in chunks:
        parts = chunk.split(b"\n", lines) if lines else [chunk]
        lines -= len(parts) - 1
        if not lines and parts[-1]:
            yield parts[-1]


def text_lines(text: IO[str], name: str, before: int = 0) -> Iterator[str]:
    """The remaining lines, `before` of them having been read."""
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), before + 1):
        if len(line) > MAX_LINE:
            raise line_too_long(name, number)
        yield line


def not_text(path: Path, encoding: str, error: UnicodeError | None = None) -> InputError:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" (near {error.object[max(error.start - 12, 0) : error.end + 12]!r})"
    return InputError(
        f"{path.name} is not text in the encoding {encoding}{near}. Save it as UTF-8, or set "
        f"{option('encoding')}: Excel on Windows writes cp1252 for CSV and utf-16 for Unicode text."
    )
