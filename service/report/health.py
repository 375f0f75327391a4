"""The state of the data: what the loads added, and what a reader must be warned of."""

from collections import Counter

import pandas as pd

from pathloom.analyses.core.wording import counted
from pathloom.cypher.database import Row
from pathloom.service.report import quiet
from pathloom.service.report.section import Part, Section, Table

_RECENT_LOADS = 6


def health(loads: list[Row]) -> Section:
    """The section on the recent loads. It omits file names, which may name a person."""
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
    parts: list[Part] = []
    if latest:
        parts.append(
            f"The latest load, on {latest[0]['at']:%Y-%m-%d}, added {counted(added, 'row')}. It found "
            f"{repeated:,} already there, and set aside {rejected:,}{why}."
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
    parts.append(Table("loads", table, shown=_RECENT_LOADS if len(rows) > 1 else 0, title="The loads"))
    return Section("What was loaded", parts)


def warnings_on(*, stale: int, emptied: int, nothing_new: bool) -> list[str]:
    """What a reader must know before reading any result."""
    notes = []
    if nothing_new:
        notes.append(quiet.NOTE)
    if stale:
        notes.append(f"Stale, as the data have changed since: {stale:,} of the results below.")
    if emptied:
        notes.append(f"Emptied when data were erased, and not yet rebuilt: {counted(emptied, 'result')}.")
    return notes
