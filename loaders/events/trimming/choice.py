"""Which stored events a trim deletes, and what that does to the record of loads."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import get_args

import numpy as np

from pathloom.analyses.core.arrays import Bools, ranks_in_runs
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.columns import instant, microseconds
from pathloom.analyses.data.events import Events
from pathloom.course_key import NO_COURSE, CourseKey
from pathloom.cypher import posts
from pathloom.cypher.database import Database, Row
from pathloom.cypher.sessions import moment, stored_labels
from pathloom.errors import InputError, listing, unknown
from pathloom.loaders.events.ingest.horizons import ALL_COURSES, horizons_of
from pathloom.loaders.events.ingest.receipts import Marks, Receipt, marks_of, positions_in
from pathloom.loaders.events.ingest.shape import Shape, last_reading
from pathloom.loaders.events.options import Format
from pathloom.loaders.events.trimming.options import TrimOptions
from pathloom.loaders.tables.cells import among

LoadId = tuple[int, str]


def id_of(load: Row) -> LoadId:
    """What tells a Load, or its receipts, from others."""
    return load["revision"], load.get("digest", "")


def loads_of_events(loads: Sequence[Row], receipts: Sequence[Row]) -> list[Row]:
    """The Loads of event logs, and not those of surveys or tables of facts."""
    formats = {*get_args(Format), posts.FORMAT}
    with_receipts = set(map(id_of, receipts))
    return [load for load in loads if load.get("format") in formats or id_of(load) in with_receipts]


@dataclass(frozen=True, slots=True)
class Choice:
    """The events to delete. They lie within `since` and `until`, in `courses`, and belong to `actors`."""

    since: int | None = None
    until: int | None = None
    courses: Sequence[str] = ()
    course_key: str | None = None
    actors: Sequence[str] | None = None
    only: Callable[[Events], Bools] | None = None
    """Narrows them further."""
    taken_back: Sequence[Row] = ()
    """The Loads that go with them."""
    settings: Row = field(default_factory=dict)
    """The properties that the dataset gets."""
    stays_out: bool = False
    """Whether a horizon keeps them out of later loads."""

    def marks(self, events: Events) -> Bools:
        chosen = self.only(events) if self.only else np.ones(len(events), dtype=bool)
        if events.time_us is not None and self.since is not None:
            chosen &= events.time_us >= self.since
        if events.time_us is not None and self.until is not None:
            chosen &= events.time_us < self.until
        if self.courses and self.course_key:
            chosen &= among(events.keys[self.course_key], list(self.courses))
        return chosen

    def reaches(self, load: Row) -> bool:
        """Whether a load of events may have some of these."""
        if "first_event" not in load:
            return self.since is None and self.until is None
        first, last = _span(load)
        return (self.since is None or last >= self.since) and (self.until is None or first < self.until)

    def span_left(self, load: Row, timezone: str) -> Row:
        """The times between which a load's other events lie."""
        if "first_event" not in load or self.courses:
            return {name: load.get(name) for name in ("first_event", "last_event")}
        first, last = _span(load)
        loses_first = self.since is None or first >= self.since
        loses_last = self.until is None or last < self.until
        if loses_first and loses_last:
            return {"first_event": None, "last_event": None}
        if loses_first and self.until is not None:
            first = self.until
        if loses_last and self.since is not None:
            last = self.since - 1
        return {"first_event": moment(first, timezone), "last_event": moment(last, timezone)}


def _span(load: Row) -> tuple[int, int]:
    return microseconds(load["first_event"], "UTC"), microseconds(load["last_event"], "UTC")


def choose_span(database: Database, dataset: Row, shape: Shape, options: TrimOptions) -> Choice:
    """The events of a span of time, in some courses or in all."""
    name = dataset["name"]
    if (options.since or options.until) and not shape.timed:
        raise InputError(f"The events of {name!r} have no times. Choose them by course or by load.")
    clock = Events(Coded.of([]), Coded.of([]), timezone=shape.timezone)
    since = until = None
    if options.since:
        since = instant(clock, options.since)
    if options.until:
        until = instant(clock, options.until, end_of_day=True)
    if since is not None and until is not None and since >= until:
        raise InputError(f"since must come before until; got {options.since} and {options.until}.")

    key = CourseKey.stored(dataset).column
    horizons = horizons_of(dataset)
    if options.course:
        if key is None:
            raise InputError(f"The log of {name!r} was loaded without a column of courses.")
        known = sorted({*stored_labels(database, name, f"key_{key}"), *horizons} - {ALL_COURSES})
        for course in options.course:
            if course not in known:
                raise unknown("course", course, known)

    if since is None and until is not None:
        for course in options.course or [ALL_COURSES]:
            if not options.reloadable:
                # A date to come deletes all there is, and must not shut out what happens until then.
                horizons[course] = max(horizons.get(course, -(2**62)), min(until, time.time_ns() // 1000))
            elif horizons.get(course, until) <= until:
                horizons.pop(course, None)
    settings = {"horizons": json.dumps(horizons)} if horizons != horizons_of(dataset) else {}
    stays_out = since is None and until is not None and not options.reloadable
    return Choice(since, until, options.course, key, settings=settings, stays_out=stays_out)


def choose_load(
    database: Database, dataset: Row, loads: Sequence[Row], receipts: Sequence[Row], options: TrimOptions
) -> Choice:
    """The events that only the chosen loads have brought. `loads` are all loads of events."""
    chosen = _named(dataset["name"], loads, options)
    ids = set(map(id_of, chosen))
    key = CourseKey.stored(dataset).column
    choice = Choice(
        course_key=key, taken_back=chosen, settings={"taken_back": dataset.get("taken_back", 0) + 1}
    )
    if spans := [_span(load) for load in chosen if "first_event" in load]:
        choice = replace(
            choice, since=min(first for first, _ in spans), until=max(last for _, last in spans) + 1
        )
    elif dataset["timed"]:  # the loads have no events, or none is left
        return replace(choice, actors=[])
    others = [load for load in loads if id_of(load) not in ids and choice.reaches(load)]
    with_receipts = set(map(id_of, receipts))
    if any(id_of(load) not in with_receipts and (load["added"] or load["repeated"]) for load in chosen):
        if others:
            raise _inseparable(chosen[0], others[0])
        return choice
    for other in others:
        for load in chosen if id_of(other) not in with_receipts else ():
            if max(load, other, key=id_of)["repeated"]:
                raise _inseparable(load, other)

    own = [Receipt.read(database.read, row["handle"]) for row in receipts if id_of(row) in ids]
    marks = np.unique(np.concatenate([np.zeros(0, dtype=np.uint64), *(receipt.marks for receipt in own)]))
    kept = np.zeros(len(marks), dtype=np.int64)
    overlapping = set(map(id_of, others))
    for row in receipts:
        if id_of(row) in overlapping:
            at = positions_in(marks, Receipt.read(database.read, row["handle"]).marks)
            shared, counts = np.unique(at[at >= 0], return_counts=True)
            kept[shared] = np.maximum(kept[shared], counts)

    settings = choice.settings
    is_latest = all(load["revision"] < chosen[0]["revision"] for load in loads if id_of(load) not in ids)
    if is_latest and own and own[0].reading:  # a bad file may have taught the dataset a wrong order of dates
        vocabulary = {"vocabulary": last_reading(dataset).get("vocabulary", {})}
        settings = settings | {"reading": json.dumps(json.loads(own[0].reading) | vocabulary)}
    actors = [id_ for receipt in own for id_ in receipt.actors]
    only = _Surplus(marks, kept, key)
    return replace(choice, actors=actors, only=only, settings=settings)


@dataclass(frozen=True, slots=True, eq=False)
class _Surplus:
    """Marks the events that a file had, beyond the number of each that other files have."""

    marks: Marks
    kept: np.ndarray
    course_key: str | None

    def __call__(self, events: Events) -> Bools:
        at = positions_in(self.marks, marks_of(events))
        if self.course_key:
            # A later load can show which course an event without one belonged to.
            none = Coded.of([NO_COURSE]).take(np.zeros(len(events), dtype=np.int64))
            without = marks_of(replace(events, keys={**events.keys, self.course_key: none}))
            moved = np.where(at < 0, positions_in(self.marks, without), -1)
            at = np.where((moved >= 0) & ~np.isin(moved, at), moved, at)
        found = np.flatnonzero(at >= 0)
        found = found[np.argsort(at[found], kind="stable")]
        surplus = np.zeros(len(events), dtype=bool)
        surplus[found] = ranks_in_runs(at[found]) >= self.kept[at[found]]
        return surplus


def _named(dataset: str, loads: Sequence[Row], options: TrimOptions) -> list[Row]:
    """The loads that the options name: one file, or all that were loaded together."""
    chosen = list(loads)
    if options.revision is not None:
        chosen = [load for load in loads if load["revision"] == options.revision]
        if not chosen:
            revisions = ", ".join(
                str(number) for number in sorted({load["revision"] for load in loads})[-12:]
            )
            raise InputError(
                f"No load of events made revision {options.revision} of {dataset!r}. The latest that did are "
                f"{revisions or 'none'}."
            )
    if options.load is None:
        return chosen
    files = [load["file"] for load in chosen]
    name = options.load if options.load in files else PurePath(options.load).name
    if name not in files:
        if name != "last" or not chosen:
            raise unknown("loaded log", name, reversed(files))
        return [load for load in chosen if load["revision"] == chosen[-1]["revision"]]
    chosen = [load for load in chosen if load["file"] == name]
    if len(revisions_of_file := sorted({load["revision"] for load in chosen})) > 1:
        raise InputError(
            f"{name!r} was loaded at the revisions {listing(revisions_of_file)}. Say which with revision."
        )
    return chosen


def _inseparable(load: Row, other: Row) -> InputError:
    return InputError(
        f"The events of {load['file']!r} cannot be told from those of {other['file']!r}: the two overlap in "
        "time, and posts and the loads of an earlier Pathloom do not record their events. Delete the span "
        "with since and until, and load the good files again."
    )
