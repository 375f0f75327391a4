"""Files that hold standard input or an object while it is read. Readers pass over a file more than once."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from pathloom.errors import InputError

_PREFIX = "download-"


@contextmanager
def download_folder(parent: Path) -> Iterator[Path]:
    """A private folder that is deleted afterwards. Those that killed loads have left go first."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for left in parent.glob(f"{_PREFIX}*"):
        if not psutil.pid_exists(int(left.name.split("-")[1])):
            shutil.rmtree(left, ignore_errors=True)
    try:
        with TemporaryDirectory(
            prefix=f"{_PREFIX}{os.getpid()}-", dir=parent, ignore_cleanup_errors=True
        ) as name:
            yield Path(name)
    finally:
        with suppress(OSError):  # it stays if it holds anything else
            parent.rmdir()


@contextmanager
def standard_input(parent: Path) -> Iterator[Path]:
    """All of standard input, as a file."""
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped in. Use - as in: zcat log.csv.gz | pathloom load - --dataset D")
    with download_folder(parent) as folder:
        path = folder / "standard input"
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield path
