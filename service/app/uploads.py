"""Uploaded files. Readers pass over a file twice, so each lies in a private folder until it is loaded."""

import asyncio
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import AsyncIterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from fastapi import HTTPException

from pathloom.errors import InputError
from pathloom.loaders.sources.downloads import download_folder
from pathloom.service.database.home import home

IDLE_MINUTES = 60
"""A file that nobody has looked at for this long is deleted."""
_LONGEST_NAME = 240
_CLEANER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def upload_folder() -> Iterator[Path]:
    """A folder that does not outlive this process, even if it is killed.

    A second, idle process waits for its pipe from this one to close, and then deletes the folder. After a
    power cut, the next start deletes it.
    """
    with (
        download_folder(home() / "uploads") as folder,
        subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _CLEANER, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that it is not killed with the terminal
        ),
    ):
        yield folder


@dataclass(slots=True, eq=False)
class Upload:
    """One file, under the name that it had on the user's disk."""

    id: str
    path: Path
    used: float = field(default_factory=time.monotonic)
    reading: Any = None
    """What its last preview read, which a load can use. It goes with the file."""


class Uploads:
    """The files that wait to be loaded."""

    def __init__(self, folder: Path, max_mib: int) -> None:
        self._folder = folder
        self.max_mib = max_mib
        self._waiting: dict[str, Upload] = {}

    async def receive(self, name: str, size: int | None, chunks: AsyncIterable[bytes]) -> Upload:
        """Write a file as it arrives. `size` is what its sender declared. Nothing stays of one that fails."""
        name = _file_name(name)
        self._require_within_limit(name, size or 0)
        id_ = secrets.token_hex(8)
        upload = Upload(id_, self._folder / id_ / name)
        try:
            upload.path.parent.mkdir()
            with upload.path.open("wb") as file:
                async for chunk in chunks:
                    self._require_within_limit(name, file.tell() + len(chunk))
                    await asyncio.to_thread(file.write, chunk)
        except BaseException as error:
            self.discard([upload])
            if isinstance(error, OSError):
                raise InputError(
                    f"{name} cannot be written to {self._folder.parent}: {error.strerror}."
                ) from None
            raise
        upload.used = time.monotonic()
        self._waiting[id_] = upload
        self._discard_when_idle(upload)
        return upload

    def refusal_of_size(self) -> str:
        return (
            f"The app takes files of up to {self.max_mib:,} MiB. Compress the file with gzip, start the app "
            "with a higher --max-upload, or use `pathloom load`."
        )

    def _require_within_limit(self, name: str, size: int) -> None:
        if size > self.max_mib * 2**20:
            raise HTTPException(413, f"{name} is too large. {self.refusal_of_size()}")

    def find(self, ids: Sequence[str]) -> list[Upload]:
        if not self._waiting.keys() >= set(ids):
            raise HTTPException(
                404,
                f"The app no longer has this file: it keeps one until it is loaded, or for {IDLE_MINUTES} "
                "idle minutes. Choose the file again.",
            )
        found = [self._waiting[id_] for id_ in ids]
        for upload in found:
            upload.used = time.monotonic()
        return found

    def discard(self, uploads: Sequence[Upload]) -> None:
        for upload in uploads:
            self._waiting.pop(upload.id, None)
            upload.reading = None
            shutil.rmtree(upload.path.parent, ignore_errors=True)

    def _discard_when_idle(self, upload: Upload) -> None:
        left = upload.used + 60 * IDLE_MINUTES - time.monotonic()
        if left > 0:
            asyncio.get_running_loop().call_later(left, self._discard_when_idle, upload)
        else:
            self.discard([upload])


def _file_name(given: str) -> str:
    """The name without any folder or drive, of either kind of system."""
    name = PureWindowsPath(given).name
    if name in ("", "..") or "\0" in name or len(name.encode()) > _LONGEST_NAME:
        raise InputError(
            f"{given[:60]!r} cannot be a file's name. Rename it, with up to {_LONGEST_NAME} bytes."
        )
    return name
