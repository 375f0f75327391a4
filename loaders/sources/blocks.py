"""How far a table has been read, in a form that shows whether rows have arrived behind that point.

A row gets its id or its time before its transaction commits, so it can appear below values that were read
long ago, and "everything after the last value" would lose it. The values that were read are therefore cut
into blocks, each with a count and a checksum of its rows. A block whose tally in the database has become
another is read again. That needs no right but SELECT, and no guess at how long a transaction may last.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pathloom.errors import InputError
from pathloom.loaders.sources.source import Position

BLOCK_ROWS = 10_000
_KINDS: dict[str, Callable[[str], Any]] = {
    "int": int,
    "float": float,
    "Decimal": Decimal,
    "str": str,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
}


@dataclass(frozen=True, slots=True)
class Block:
    """The rows whose cursor is above the `upper` of the block before, and at most its own."""

    upper: Any
    rows: int = 0
    checksum: int = 0
    read_at: int = 0
    """When it was last read, in Unix time."""
    due: bool = False
    """Whether its rows have changed, and are yet to be read again."""


class BlockCutter:
    """Cuts rows that come in the order of their cursor into blocks. Equal values stay in one block."""

    def __init__(self, read_at: int) -> None:
        self._read_at = read_at
        self._done: list[Block] = []
        self._last: Any = None
        self._rows = 0
        self._checksum = 0

    def add(self, rows: Sequence[Sequence[Any]], cursor_at: int) -> None:
        """Each row ends with its share of the checksum."""
        for row in rows:
            if self._rows >= BLOCK_ROWS and row[cursor_at] != self._last:
                self._close(self._last)
            self._last = row[cursor_at]
            self._rows += 1
            self._checksum += int(row[-1])

    def finish(self, upper: Any) -> list[Block]:
        self._close(upper)
        return self._done

    def _close(self, upper: Any) -> None:
        self._done.append(Block(upper, self._rows, self._checksum, self._read_at))
        self._rows = 0
        self._checksum = 0


def compacted(blocks: Sequence[Block]) -> list[Block]:
    """With small neighbours joined, so that frequent loads add few blocks, and with due neighbours too."""
    kept: list[Block] = []
    for block in blocks:
        if kept and kept[-1].due == block.due and (block.due or kept[-1].rows + block.rows <= BLOCK_ROWS):
            before = kept.pop()
            block = replace(
                block,
                rows=before.rows + block.rows,
                checksum=before.checksum + block.checksum,
                read_at=max(before.read_at, block.read_at),
            )
        kept.append(block)
    return kept


def require_cursor_value(value: object, cursor: str) -> None:
    if type(value).__name__ not in _KINDS:
        raise InputError(
            f"The cursor {cursor!r} holds values of the type {type(value).__name__}. Choose a column that "
            "grows as rows are added: a number, a time or text."
        )


def to_position(blocks: Sequence[Block], checked_at: int) -> Position:
    listed = [[type(b.upper).__name__, str(b.upper), b.rows, b.checksum, b.read_at, b.due] for b in blocks]
    return {"blocks": listed, "checked_at": checked_at}


def from_position(position: Position) -> list[Block]:
    return [Block(_KINDS[kind](upper), *rest) for kind, upper, *rest in position.get("blocks", ())]
