"""The state of the data, with which a report opens."""

from collections import Counter

import pandas as pd

from pathloom.cypher.database import Row
from pathloom.service.report.section import Section, Table

_RECENT_LOADS = 6


def tiles(totals: Row, loads: list[Row]) -> list[tuple[str, str]]:
    """The headline numbers, each with its label."""
    shown = [(f"{totals[name]:,}", name) for name in ("actors", "events", "sessions") if totals.get(name)]
    if spans := [load for load in loads if "first_event" in load]:
        first, last = min(load["first_event"] for load in spans), max(load["last_event"] for load in spans)
        shown += [(f"{first:%Y-%m-%d}", "first event"), (f"{last:%Y-%m-%d}", "last event")]
    return shown


def health(loads: list[Row], stale: int, *, nothing_new: bool) -> Section:
    """File names are left out, as they may name a person."""
    latest = [load for load in loads if load["revision"] == loads[-1]["revision"]]
    added, repeated, rejected = (
        sum(load.get(name, 0) for load in latest) for name in ("added", "repeated", "rejected")
    )
    reasons: Counter[str] = Counter()
    for load in latest:
        reasons.update(dict(zip(load.get("reasons", ()), load.get("reason_counts", ()), strict=True)))
    why = (
        f" ({'; '.join(f'{reason}: {count:,}' for reason, count in reasons.most_common())})"
        if reasons
        else ""
    )
    parts: list[str | Table] = []
    if latest:
        parts.append(
            f"The latest load, on {latest[0]['at']:%Y-%m-%d}, added {added:,} rows. {repeated:,} were "
            f"already there, and {rejected:,} were set aside{why}."
        )
    rows = [
        {
            "loaded": f"{load['at']:%Y-%m-%d %H:%M}",
            "format": load.get("format"),
            "from": f"{load['first_event']:%Y-%m-%d}" if "first_event" in load else "",
            "to": f"{load['last_event']:%Y-%m-%d}" if "last_event" in load else "",
            "added": load.get("added"),
            "already_there": load.get("repeated"),
            "set_aside": load.get("rejected"),
        }
        for load in reversed(loads)
    ]
    table = pd.DataFrame(rows).replace("", None).dropna(axis="columns", how="all")
    parts.append(Table("loads", table, shown=_RECENT_LOADS if len(rows) > 1 else 0))
    notes = (
        [f"{stale:,} of the results below are stale: data have changed since they were computed."]
        if stale
        else []
    )
    if nothing_new:
        notes.insert(0, "This run found no new data. If there should be some, check that the export arrived.")
    return Section("The data", parts, notes)
