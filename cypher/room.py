"""Whether a write fits on the disk. Neo4j does not ask: it halts when a write to its log fails."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pathloom.errors import DiskFullError

MEGABYTE = 1_000_000
RESERVE = 16 * MEGABYTE
"""What no data may take, so that the server can always write its logs, stop and start."""
LAST_RESERVE = MEGABYTE // 2
"""What is kept even from bookkeeping, such as the fence that a report takes."""

# What Neo4j's transaction log takes for each thing that changes. The store's own records are smaller.
ENTITY_BYTES = 100
PROPERTY_BYTES = 50
VALUE_BYTES = 16
_SAMPLE = 8


def stored_size(*, nodes: int = 0, values: int = 0) -> int:
    """Roughly the bytes that these take in the transaction log.

    A node is taken to have a relationship and six properties. Values are the items of its lists.
    """
    return nodes * (2 * ENTITY_BYTES + 6 * PROPERTY_BYTES) + values * VALUE_BYTES


def size_of(value: object) -> int:
    """Roughly the bytes in a statement's parameter. A long list is judged by a few of its items."""
    if isinstance(value, str | bytes):
        return len(value) + 4
    if isinstance(value, Mapping):
        return sum(map(size_of, value.values()))
    if isinstance(value, Sequence) and value:
        sizes = [size_of(item) for item in value[:: -(-len(value) // _SAMPLE)]]
        if len(sizes) < len(value) and max(sizes) > MEGABYTE:  # such an item need not be like the others
            return sum(map(size_of, value))
        return sum(sizes) * len(value) // len(sizes)
    return int(getattr(value, "nbytes", 8))


def free(folder: Path) -> int:
    """The bytes that this user may still write on the disk of a folder, which need not exist yet."""
    return shutil.disk_usage(next(place for place in (folder, *folder.parents) if place.exists())).free


def require(folder: Path, size: int, purpose: str, *, reserve: int = RESERVE) -> None:
    """Refuse to write `size` bytes in a folder unless the reserve is left afterwards."""
    available = free(folder.absolute())
    if available < size + reserve:
        raise DiskFullError(
            f"The disk that holds {folder} is too full for {purpose}: {available / MEGABYTE:,.1f} MB are "
            f"free, and it needs about {(size + reserve) / MEGABYTE:,.1f} MB. Free some space and try again."
        )


def explain_failure(folder: Path) -> None:
    """Call this when a server has failed. It raises if the disk is full enough to be the likely cause."""
    available = free(folder)
    if available < RESERVE:
        raise DiskFullError(
            f"The disk that holds {folder} is full, with {available / MEGABYTE:,.1f} MB free, so Neo4j "
            "cannot go on. Free some space: the next command recovers all that was reported as stored."
        )


def require_in_store(data: Path, size: int, purpose: str = "this write") -> None:
    """Refuse a write of `size` bytes to the server whose data folder this is, unless it fits.

    A write lands twice: in the transaction log at once, and in the store at the next checkpoint.
    """
    require(data, 2 * size + unflushed(data), purpose)


def unflushed(data: Path) -> int:
    """A bound on the bytes that the store will grow by at its next checkpoint.

    Committed data wait in memory until then, so the disk looks emptier than it is. They are all in the
    log files that have been written since the last checkpoint.
    """
    logs = data / "transactions" / "neo4j"
    checkpoint = max((time for time, _ in _times_and_sizes(logs, "checkpoint.*")), default=0)
    return sum(size for time, size in _times_and_sizes(logs, "neostore.*") if time > checkpoint)


def store_size(data: Path) -> int:
    """The bytes in the store's files, once all that is committed has reached them."""
    return unflushed(data) + sum(size for _, size in _times_and_sizes(data / "databases", "**/*"))


def _times_and_sizes(folder: Path, pattern: str) -> list[tuple[int, int]]:
    found = []
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):  # the server deletes old logs at any time
            status = path.stat()
            found.append((status.st_mtime_ns, status.st_size))
    return found
