"""The span of time whose events a load takes: within a retention period, and up to a replay's today."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.data.columns import microseconds, times_of
from pathloom.analyses.data.events import Events

_FARTHEST = 2**62


@dataclass(frozen=True, slots=True)
class Window:
    """From one ISO time up to another. Events outside it are treated as if their file did not have them."""

    since: str | None = None
    until: str | None = None

    def __str__(self) -> str:
        ends = (("from", self.since), ("before", self.until))
        return " and ".join(f"{word} {text[:10]}" for word, text in ends if text)

    def bounds(self, timezone: str) -> tuple[int, int]:
        """The first microsecond within it, and the first after it."""
        first = microseconds(datetime.fromisoformat(self.since), timezone) if self.since else -_FARTHEST
        end = microseconds(datetime.fromisoformat(self.until), timezone) if self.until else _FARTHEST
        return first, end

    def holds_back(self, events: Events) -> bool:
        """Whether some of the events come after it."""
        return events.time_us is not None and bool((events.time_us >= self.bounds(events.timezone)[1]).any())

    def keys_before(self, files: list[Events]) -> dict[str, set[str]]:
        """By key, such as the course, the values that the events before it have."""
        found: dict[str, set[str]] = {}
        for events in files if self.since else ():
            if (
                events.time_us is not None
                and (early := events.time_us < self.bounds(events.timezone)[0]).any()
            ):
                for name, key in events.keys.items():
                    found.setdefault(name, set()).update(key.take(early).compact().names)
        return found

    def cut(self, files: list[Events]) -> dict[str, int]:
        """Take the events outside it out of the files, and the files that have no others out of the list.

        Returns the time of each file's first event after it, by the file's name.
        """
        held_back: dict[str, int] = {}
        if not (self.since or self.until):
            return held_back
        for _ in range(len(files)):
            events = files.pop(0)
            if not len(events):
                files.append(events)
                continue
            times = times_of(events, "as_of" if self.until else "retention")
            first, end = self.bounds(events.timezone)
            if len(later := times[times >= end]):
                name = events.origin.name
                held_back[name] = min(held_back.get(name, _FARTHEST), int(later.min()))
            within = (times >= first) & (times < end)
            if within.any():
                files.append(events if within.all() else _only(events, within))
        return held_back


ALL_TIME = Window()


def _only(events: Events, within: Bools) -> Events:
    part = events.take(within)
    part = part.with_actors(part.actor.compact())
    if events.rows is None or part.rows is None:
        rows = len(events) - len(part)
    else:
        rows = len(np.unique(events.rows)) - len(np.unique(part.rows))
    return replace(part, origin=replace(part.origin, rows=part.origin.rows - rows))
