"""Read a table in the order of its cursor: first the blocks that have changed, and then what is new."""

import time
from abc import abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from pathloom.errors import InputError
from pathloom.loaders.sources.address import Address
from pathloom.loaders.sources.blocks import (
    Block,
    BlockCutter,
    compacted,
    from_position,
    require_cursor_value,
    to_position,
)
from pathloom.loaders.sources.options import AddressOptions
from pathloom.loaders.sources.source import Batch, Part, Position
from pathloom.loaders.sources.sql import SqlSource, joined, to_table
from pathloom.loaders.tables.frames import ArrowTable

BATCH_ROWS = 250_000
"""The rows of one load. Even if each is a session of its own, one transaction can publish them."""
MODULUS = 32_749
"""A prime that keeps each row's share of a checksum small."""
_BLOCKS_AT_ONCE = 200


@dataclass(frozen=True, slots=True, eq=False)
class Rows:
    """The rows to read, and how they are ordered and tallied."""

    table: sa.FromClause
    schema: dict[str, bool]
    cursor: str
    share: sa.ColumnElement[Any]
    """A row's share of the checksum of its block."""
    tie_break: Sequence[str] = ()
    numbered: bool = False
    """Whether the cursor is a unique whole number, so that a block without a gap can gain no row."""

    def between(self, lower: Any, upper: Any) -> sa.ColumnElement[bool]:
        """The condition for a cursor above `lower` and at most `upper`, where None is no bound."""
        cursor = self.table.c[self.cursor]
        above = cursor.is_not(None) if lower is None else cursor > lower
        return above if upper is None else above & (cursor <= upper)


class CursorSource(SqlSource):
    def __init__(self, address: Address, options: AddressOptions, *selection: object) -> None:
        super().__init__(address, *selection)
        self._late_days = options.late_days

    @abstractmethod
    def rows(self, connection: sa.Connection) -> Rows:
        """Find what there is to read, or say why it cannot be."""

    def part(self, table: pa.Table, rows: Rows, *, again: bool) -> Part:
        content = ArrowTable(table, self.name)
        if pa.types.is_integer(table[rows.cursor].type):
            content = _NumberedTable(table, self.name, rows.cursor)
        return Part(content, again)

    def batches(self, position: Position) -> Generator[Batch]:
        now = int(time.time())
        rows = self.read(self.rows)
        blocks = compacted(self.read(partial(self._checked, rows, position)))
        while True:
            index = next((index for index, block in enumerate(blocks) if block.due), len(blocks))
            again = index < len(blocks)
            lower = blocks[index - 1].upper if index else None
            end = blocks[index].upper if again else None
            upper = self.read(partial(_batch_end, rows, lower, end))
            if upper is None:
                break
            pages, read = self.read(partial(self._range, rows, lower, upper))
            replaced = 1 if again and upper == end else 0
            blocks = compacted([*blocks[:index], *read, *blocks[index + replaced :]])
            parts = [self.part(joined(pages), rows, again=again)] if pages else []
            yield Batch(parts, to_position(blocks, now))
        yield Batch([], to_position(blocks, now))

    def _range(
        self, rows: Rows, lower: Any, upper: Any, connection: sa.Connection
    ) -> tuple[list[pa.Table], list[Block]]:
        """The rows of a range, and its blocks. One statement gives both, so the tallies are of these rows."""
        columns = rows.table.c
        statement = (
            sa.select(*(columns[name] for name in rows.schema), rows.share.label("pathloom_share"))
            .where(rows.between(lower, upper))
            .order_by(*(columns[name] for name in (rows.cursor, *rows.tie_break)))
        )
        cutter = BlockCutter(int(time.time()))
        pages = []
        for page in self.pages(connection, statement):
            cutter.add(page, list(rows.schema).index(rows.cursor))
            pages.append(to_table(page, rows.schema))
        return pages, cutter.finish(upper)

    def _checked(self, rows: Rows, position: Position, connection: sa.Connection) -> list[Block]:
        """The blocks that were read, with those marked as due that the database no longer agrees with."""
        blocks = from_position(position)
        # A block is checked until one check has come after its time is up.
        since = position.get("checked_at", 0) - self._late_days * 86_400 if self._late_days else 0
        watched = [index for index, block in enumerate(blocks) if block.read_at >= since]
        # If even the last block has changed, the database may be a restored one that gave out ids anew.
        if rows.numbered and not _changed(connection, rows, blocks, watched[-1:]):
            watched = [index for index in watched[:-1] if not _has_no_gap(blocks, index)]
        changed = _changed(connection, rows, blocks, watched)
        return [replace(block, due=True) if index in changed else block for index, block in enumerate(blocks)]


class _NumberedTable(ArrowTable):
    """A table whose rows are called by their cursor in messages, by which they can be found in the source."""

    def __init__(self, table: pa.Table, name: str, cursor: str) -> None:
        super().__init__(table, name)
        self.unit = f"the row with {cursor}"
        self._numbers = table[cursor].to_numpy()

    @property
    def row_numbers(self) -> Any:
        return self._numbers.take


def _batch_end(rows: Rows, lower: Any, end: Any, connection: sa.Connection) -> Any:
    """The cursor at which the batch after `lower` ends: at most `end`, and None if there is nothing more."""
    cursor = rows.table.c[rows.cursor]
    ahead = sa.select(cursor).where(rows.between(lower, end)).order_by(cursor).limit(BATCH_ROWS).subquery()
    count, upper = connection.execute(sa.select(sa.func.count(), sa.func.max(ahead.c[rows.cursor]))).one()
    if not count or (end is not None and count < BATCH_ROWS):
        return end
    require_cursor_value(upper, rows.cursor)
    if upper == lower:
        raise InputError(
            f"The values of the cursor {rows.cursor!r} are not exact. Choose a whole number or a time."
        )
    return upper


def _has_no_gap(blocks: Sequence[Block], index: int) -> bool:
    return index > 0 and blocks[index].rows == blocks[index].upper - blocks[index - 1].upper


def _changed(connection: sa.Connection, rows: Rows, blocks: Sequence[Block], indexes: list[int]) -> set[int]:
    """Those of these blocks whose tally in the database is not the one that was read."""
    changed = set()
    for run in _runs(indexes):
        lower = blocks[run[0] - 1].upper if run[0] else None
        marked = (
            sa.select(_block_of(rows, blocks, run).label("block"), rows.share.label("part"))
            .select_from(rows.table)
            .where(rows.between(lower, blocks[run[-1]].upper))
            .subquery()
        )
        tallies = sa.select(marked.c.block, sa.func.count(), sa.func.sum(marked.c.part)).group_by(
            marked.c.block
        )
        found = {index: (count, int(checksum)) for index, count, checksum in connection.execute(tallies)}
        changed |= {i for i in run if found.get(i, (0, 0)) != (blocks[i].rows, blocks[i].checksum)}
    return changed


def _runs(indexes: list[int]) -> list[list[int]]:
    """The indexes in runs of neighbours, each short enough for one statement."""
    runs: list[list[int]] = []
    for index in indexes:
        if runs and runs[-1][-1] == index - 1 and len(runs[-1]) < _BLOCKS_AT_ONCE:
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _block_of(rows: Rows, blocks: Sequence[Block], run: list[int]) -> sa.ColumnElement[Any]:
    """The index of a row's block, as a binary search in nested CASE expressions."""
    if len(run) == 1:
        return sa.literal_column(str(run[0]))
    low = run[: len(run) // 2]
    high = run[len(run) // 2 :]
    is_low = rows.table.c[rows.cursor] <= blocks[low[-1]].upper
    return sa.case((is_low, _block_of(rows, blocks, low)), else_=_block_of(rows, blocks, high))
