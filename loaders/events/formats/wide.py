"""One sequence a row, read from left to right."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.arrays import Ints, tuple_codes
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.errors import InputError, listing
from pathloom.loaders.common.roles import Roles
from pathloom.loaders.common.row_account import EMPTY
from pathloom.loaders.events.draft import Draft, Request
from pathloom.loaders.events.formats.state_columns import free_columns, named_columns, note_columns, row_roles
from pathloom.loaders.tables.cells import filled, to_coded
from pathloom.loaders.tables.frames import SequenceTable
from pathloom.loaders.tables.grid import GridTable
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.table import Table

SEQUENCE_NAMES = ("sequence", "sequences", "seq", "trace", "variant", "path")


def numbered_runs(names: Sequence[str]) -> list[list[str]]:
    """The sets of columns that differ only in a number, such as T1, T2 and T3."""
    by_stem = defaultdict(list)
    for name in names:
        if match := re.fullmatch(r"(\D*)\d+(\D*)", name.casefold()):
            by_stem[match[1], match[2]].append(name)
    runs = [run for stem, run in by_stem.items() if len(run) > 1 and "(column" not in stem[0]]
    return [run if _wraps(run) else sorted(run, key=_number) for run in runs]


def _wraps(run: Sequence[str]) -> bool:
    """Whether the numbers rise but for starting again once, as weeks do at the new year."""
    numbers = [*map(_number, run)]
    falls = [a - b for a, b in pairwise(numbers) if a > b]
    return numbers[-1] < numbers[0] and len(falls) == 1 and falls[0] > 1


def _number(name: str) -> int:
    return int(re.sub(r"\D", "", name))


def read_wide(table: Table, request: Request) -> Events:
    options = request.options
    if options.separator and options.action:
        request = replace(request, options=options.but(columns=options.action, action=None))
        options = request.options
    roles = row_roles(table, options, "Wide")
    free = free_columns(table, roles)
    if options.separator:
        return _read_joined(table, request, roles, options.separator)
    runs = numbered_runs(free)
    if not options.columns and len(runs) > 1:
        raise _which_columns(
            table, f"it has several numbered sets, which start with {listing(r[0] for r in runs)}"
        )
    names = (
        named_columns(table, options.columns, roles.actor) if options.columns else runs[0] if runs else free
    )
    if not names:
        raise _which_columns(table, "no column is left for them")
    draft = Draft("wide", table, roles, request, needs=names, ragged=not _padded(table, names))
    cells = draft.states(Coded.concat([table.text(name) for name in names]))
    by_column = cells.codes.reshape(len(names), -1)
    if not options.columns:
        columns = [Coded(codes, cells.labels).compact() for codes in by_column]
        _check_guess(draft, names, columns, numbered=bool(runs))
    if len(names) == 1 and (mark := likely_separator(table, names[0])):
        raise InputError(
            f"The only column of states in {table.name} is {names[0]!r}, so there is no transition. If a "
            f"cell holds a whole sequence, set {option('separator', mark)}."
        )
    note_columns(draft, names)
    draft.refuse_long_states(cells, np.tile(np.arange(table.length), len(names)))
    if roles.actor:
        draft.set_aside_headers(names[0], roles.columns())
    draft.set_aside_without_keys()
    if not roles.actor and isinstance(table, GridTable):
        # A spreadsheet saves rows that were once used as empty rows below the data.
        used = np.logical_or.reduce([table.text(name).codes >= 0 for name in names])
        draft.row_account.set_aside(~np.logical_or.accumulate(used[::-1])[::-1], EMPTY)
    kept = _one_sequence_a_row(draft)

    grid = by_column.T[kept]
    # Trailing padding is dropped, but an empty row keeps one missing event and so stays a sequence.
    inside = np.logical_or.accumulate(grid[:, ::-1] >= 0, axis=1)[:, ::-1]
    inside[:, 0] = True
    row, place = np.nonzero(inside)
    return draft.finish(kept[row], Coded(grid[inside], cells.labels), order=place + 1.0)


def likely_separator(table: Table, name: str) -> str | None:
    mark = re.search(r"->|[->,;|→]", "".join(table.sample(name)))
    return mark[0] if mark else None


def _padded(table: Table, names: Sequence[str]) -> bool:
    """Whether some rows end in empty cells. A row that is shorter than these was then cut off."""
    return len(table.sample(names[-1])) < len(table.sample(names[0])) - 1


def _one_sequence_a_row(draft: Draft) -> Ints:
    """Make each row a sequence of its own, and return the rows that are kept."""
    kept = draft.row_account.rows
    numbers = to_coded(pa.array(np.cumsum(draft.row_account.kept)))
    if not draft.roles.actor and not draft.options.one_stream:
        draft.actor, draft.facts["anonymous"] = numbers, True
    elif len(kept):
        streams = tuple_codes(*(key.codes[kept] for key in (draft.actor, *draft.keys.values())))
        if streams.max() + 1 < len(kept):
            draft.keys["row"] = numbers
    draft.names_sessions = True
    return kept


def _read_joined(table: Table, request: Request, roles: Roles, separator: str) -> Events:
    """Read a table in which one cell holds a whole sequence, as in A-B-C."""
    options = request.options
    names = named_columns(table, options.columns, roles.actor) or free_columns(table, roles)
    if len(names) > 1:
        names = [*filter(None, [table.first_of(*SEQUENCE_NAMES)])] or [
            name for name in names if any(separator in text for text in table.sample(name))
        ]
    if len(names) != 1:
        raise InputError(
            f"Which column of {table.name} holds the sequences? Set {option('columns')} to one of "
            f"{listing(table.names)}."
        )
    draft = Draft("wide", table, roles, request, needs=names)
    draft.facts["columns"] = names
    draft.set_aside_headers(names[0], roles.columns())
    draft.set_aside_without_keys()
    # An empty cell is a sequence of one missing state, as an empty row is.
    cells = filled(table.text(names[0]), separator)
    texts = pc.replace_substring_regex(cells.labels, f"(?:{_literal(separator)}\\s*)+$", "")
    if separator.isspace():
        texts = pc.replace_substring_regex(texts, f"(?:{_literal(separator)})+", separator)
    lists = pc.split_pattern(texts, separator)
    if len(cells) and pc.max(pc.list_value_length(lists)).as_py() == 1:
        raise InputError(
            f"No cell of {draft.where(names[0])} holds the separator {separator!r}: the first is "
            f"{table.quoted(names[0], 0)}. Set {option('separator')} to what stands between the states."
        )
    lists = lists.take(cells.codes)
    row = np.asarray(pc.list_parent_indices(lists))
    states = draft.states(to_coded(pc.list_flatten(lists)))
    draft.refuse_long_states(states, row)
    _one_sequence_a_row(draft)
    place = np.arange(len(row)) - np.asarray(lists.offsets)[row]
    kept = draft.row_account.kept[row]
    return draft.finish(row[kept], states.take(kept), order=place[kept] + 1.0)


def _literal(text: str) -> str:
    """The text as a regular expression for Arrow, which takes no backslash before a space or an accent."""
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def _which_columns(table: Table, why: str) -> InputError:
    return InputError(
        f"Which columns of {table.name} hold the states? They cannot be guessed: {why}. Name them with "
        f"{option('columns')}, as a range such as T1:T20, and an id column with {option('actor')}."
    )


def _check_guess(draft: Draft, names: Sequence[str], columns: Sequence[Coded], *, numbered: bool) -> None:
    """Refuse a header that is really a sequence, and columns that are really ids or covariates."""
    table = draft.table
    labels = [set(column.names) for column in columns]
    holders = Counter(label for column in labels for label in column)
    header = [cell for name, cell in zip(table.names, table.header, strict=True) if name in names and cell]
    if not numbered and sum(cell in holders for cell in header) > len(header) / 2:
        raise InputError(
            f"The first row of {table.name} holds states ({listing(header, 4)}), not the names of columns. "
            f"Set {option('header', False)}."
        )
    if isinstance(table, SequenceTable) or (numbered and draft.options.header):
        return
    apart = [bool(column) and all(holders[label] == 1 for label in column) for column in labels]
    others_agree = any(count > 1 for count in holders.values())
    strangers = [
        name
        for name, column, alone in zip(names, labels, apart, strict=True)
        if alone
        and (len(column) > max(table.length / 2, 3) or (others_agree and len(column) > int(numbered)))
    ]
    if strangers:
        raise _which_columns(table, f"no value in {listing(strangers)} occurs in another column")
