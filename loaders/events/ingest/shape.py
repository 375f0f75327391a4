"""What a dataset's events have in common, which every later load must match."""

import json
from dataclasses import dataclass, replace
from typing import Any

from pathloom.analyses.core.options import Options
from pathloom.analyses.data.events import Events
from pathloom.cypher.database import Row
from pathloom.errors import InputError, listing
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.tables.options import option


@dataclass(frozen=True, slots=True)
class Shape:
    """The settings that all events of a dataset share. They are properties of its node, under these names."""

    gap: float | None
    timezone: str
    timed: bool
    ordered: bool
    has_ids: bool
    key_columns: tuple[str, ...]
    event_columns: tuple[str, ...]
    indicators: tuple[str, ...]
    pseudonymous: bool

    @staticmethod
    def of(events: Events) -> "Shape":
        timed = events.time_us is not None
        return Shape(
            gap=events.gap if timed else None,
            timezone=events.timezone,
            timed=timed,
            ordered=events.order is not None,
            has_ids=events.ids is not None,
            key_columns=tuple(events.keys),
            event_columns=tuple(events.columns),
            indicators=events.indicators,
            pseudonymous=events.origin.key_fingerprint is not None,
        )

    @staticmethod
    def stored(dataset: Row | None) -> "Shape | None":
        """None where the dataset holds no event log."""
        if dataset is None or "timed" not in dataset:
            return None
        values: dict[str, Any] = {name: dataset.get(name) for name in Shape.__slots__}
        values |= {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
        return Shape(**values)

    def properties(self) -> Row:
        values = {name: getattr(self, name) for name in self.__slots__}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}

    def conform(self, events: Events, dataset: str) -> Events:
        """The events with their columns named as the dataset's are. Raises where they cannot be merged."""
        events = replace(
            events,
            keys=_renamed(events.keys, self.key_columns),
            columns=_renamed(events.columns, self.event_columns),
        )
        new = Shape.of(events)
        differences = [
            (self.timed != new.timed, "times", self.timed),
            (self.ordered != new.ordered, "an order column", self.ordered),
            (bool(self.indicators) != bool(new.indicators), "one-hot rows", bool(self.indicators)),
            (self.pseudonymous != new.pseudonymous, "pseudonyms for actors", self.pseudonymous),
        ]
        advice = "Load it with the options of the earlier loads, or into another dataset."
        for differs, what, stored in differences:
            if differs:
                has, lacks = (repr(dataset), events.origin.name)[:: 1 if stored else -1]
                raise InputError(f"{has} has {what} and {lacks} has not. {advice}")
        if set(self.key_columns) != set(new.key_columns):
            ours, theirs = (listing(shape.key_columns) or "no column" for shape in (self, new))
            raise InputError(
                f"{dataset!r} keeps sessions apart by {ours}, and {events.origin.name} by {theirs}. {advice} "
                f"To ignore a column, set {option('session', 'none')} or {option('course', 'none')}."
            )
        return replace(events, keys={name: events.keys[name] for name in self.key_columns}, gap=self.gap)

    def widened(self, events: Events) -> "Shape":
        """With the kept columns, ids and one-hot states that these events bring."""
        return replace(
            self,
            has_ids=self.has_ids or events.ids is not None,
            event_columns=tuple(dict.fromkeys((*self.event_columns, *events.columns))),
            indicators=tuple(dict.fromkeys((*self.indicators, *events.indicators))),
        )


def as_stored(options: Options, shape: Shape | None, name: str) -> ReadOptions:
    """The options of a later load, with the dataset's time zone and the gap that cut its sessions."""
    reading = options.only(ReadOptions)
    if shape is None or not shape.timed:
        return reading
    if reading.gap not in ("auto", shape.gap):
        stored = "no gap" if shape.gap is None else f"a gap of {shape.gap:g} s"
        raise InputError(
            f"{name!r} was loaded with {stored}. Leave the gap out here, and give another to the network."
        )
    timezone = reading.timezone if "timezone" in options.model_fields_set else shape.timezone
    return reading.but(gap=shape.gap, timezone=timezone)


def _renamed(columns: Any, known: tuple[str, ...]) -> dict[str, Any]:
    """The columns under their stored names, where these differ only in letter case."""
    spelling = {name.casefold(): name for name in known if name not in columns}
    return {
        spelling.pop(name.casefold(), name) if name not in known else name: v for name, v in columns.items()
    }


def last_reading(dataset: Row | None) -> dict[str, Any]:
    """The `Origin.facts` of the dataset's loads, with later values in place of earlier ones."""
    return dict(json.loads((dataset or {}).get("reading", "{}")))
