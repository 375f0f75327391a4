"""The small file that maps raw events to states, and a starter for it."""

import os
import re
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from pathloom.analyses.core.csv_out import unguarded
from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError, listing
from pathloom.loaders.common.lookalikes import unified
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.tables.sources import open_table

_MOODLE_CLASS = re.compile(r"\\?(?:mod_)?(\w+)\\event\\(\w+)")
_WORD = re.compile(r"[A-Za-z]+([_-][A-Za-z]+)*|\w*i18n")
_EDX_COURSE = re.compile(r"^/courses/([^/]+:[^/]+|[^/]+/[^/]+/[^/]+)(?=/|$)")
_EDX_PAGES = re.compile(r"/(courseware|jump_to|jump_to_id|wiki|u|static|asset|threads|users)/.+")


def read_state_map(path: str | os.PathLike[str]) -> dict[str, str]:
    """Each event or pattern with its state, in the file's order. An empty state leaves the event out."""
    options = ReadOptions()
    table = open_table(path, options)
    event_column = table.first_of("event")
    state_column = table.first_of("state")
    if event_column is None or state_column is None:
        raise InputError(
            f"A state map needs the columns 'event' and 'state', but {table.name} has {listing(table.names)}."
        )
    reader = Reader(table, options)
    reader.fetch([event_column, state_column])
    reader.set_aside_headers(event_column, [state_column])
    kept = reader.row_account.rows
    events, states = (
        map(unguarded, table.text(name).take(kept).to_list("")) for name in (event_column, state_column)
    )
    mapping: dict[str, str] = {}
    for position, event, state in zip(kept, events, states, strict=True):
        if state and not event:
            raise InputError(f"The state {state!r} in {table.place(position)} has no event.")
        if event and mapping.setdefault(event, state) != state:
            raise InputError(
                f"The event {event!r} is mapped to {mapping[event]!r}, and in {table.place(position)} to "
                f"{state!r}. Keep one of the two."
            )
    if not mapping:
        raise InputError(f"The state map {table.name} has no rows.")
    # A state that only repeats its event, as in a starter, is spelled as the log spells it.
    typed = Coded.of([state for event, state in mapping.items() if state != event and len(state) > 1])
    changes = unified(typed, table.name)[1]
    return {event: state if state == event else changes.get(state, state) for event, state in mapping.items()}


def suggest_state_map(counts: Mapping[str, int]) -> pd.DataFrame:
    """A starter with the columns event, state and count, from the number of times that each event occurs.

    URLs that differ only in ids become one pattern. Exact names come first, the commonest at the top, and
    then the patterns, the most specific first.
    """
    states: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for event, count in counts.items():
        pattern, state = _suggestion(event)
        states[pattern] = state
        totals[pattern] += count

    def rank(event: str) -> tuple[bool, int, str]:
        return "*" in event, -len(event.replace("*", "")) if "*" in event else -totals[event], event

    rows = [(event, states[event], totals[event]) for event in sorted(states, key=rank)]
    return pd.DataFrame(rows, columns=["event", "state", "count"])


def _suggestion(event: str) -> tuple[str, str]:
    if moodle := _MOODLE_CLASS.fullmatch(event):
        component, name = moodle.groups()
        name = name if component == "core" else f"{component} {name.removeprefix('course_module_')}"
        return event, name.replace("_", " ")
    if not event.startswith("/"):
        return event, re.split("[/#]", event.rstrip("/#"))[-1] if "://" in event else event
    path = _EDX_PAGES.sub(r"/\1/*", _EDX_COURSE.sub("/courses/*", event))
    parts = [part if not part or _WORD.fullmatch(part) else "*" for part in path.split("/")]
    pattern = re.sub(r"\*(/\*)+", "*", "/".join(parts))
    words = [part for part in parts if part not in ("", "*")]
    if pattern.startswith("/courses/*"):
        words = words[1:] or ["course"]
    # A pattern without a word would match every URL.
    return (pattern, " ".join(words[-2:])) if words else (event, "home" if event == "/" else event)
