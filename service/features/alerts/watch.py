"""Look at a dataset's new weeks, store the alerts that they bring, and tell whoever listens."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from typing import Self

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.alerts.attendance import WEEK
from pathloom.analyses.alerts.options import AlertOptions
from pathloom.analyses.alerts.watching import Findings, Weeks, watch
from pathloom.analyses.network.options import NetworkOptions
from pathloom.cypher.counts import weeks_changed_since
from pathloom.cypher.database import Transaction
from pathloom.cypher.writer import Writer
from pathloom.service.engine.announcing import announce_alerts
from pathloom.service.engine.calendar import day_of, last_complete_week, monday_of, today_in
from pathloom.service.engine.context import Outcome, Snapshot
from pathloom.service.engine.job import request_digest
from pathloom.service.engine.revision import Revision
from pathloom.service.engine.sides import recipe_like
from pathloom.service.features.alerts.courses import watched_courses
from pathloom.service.features.alerts.jobs import WatchOptions
from pathloom.service.features.alerts.result import Alerts
from pathloom.service.features.alerts.stored import read_alerts, store_alerts

_MEMO = "alerts"
_BORROWED = {"states", "unmapped", "gap", "where", "keep_staff"}
"""What the alerts take of a network's options. Its `until`, say, would look like missing data."""
_MOST_OVERDUE = 3
"""A silence begins within this many weeks of the last complete one."""


@dataclass(frozen=True, slots=True)
class _LastLook:
    """Where the last run stopped. It holds nothing of people. Weeks are Mondays, as ISO text."""

    request: str = ""
    stamp: str = ""
    revision: int = 0
    complete: str = date.min.isoformat()
    over: str = ""
    """The last week that was over."""
    watching_since: str = ""
    """The first week that ended under the watch of a run on the real clock."""

    @classmethod
    def read(cls, revision: Revision) -> Self:
        found = revision.database.read("memos/read", dataset=revision.name, name=_MEMO)
        return cls(**json.loads(found[0]["data"])) if found else cls()


def run(revision: Revision, options: WatchOptions) -> Outcome[Alerts]:
    dataset = revision.dataset
    as_of = day_of(options.as_of)
    complete = last_complete_week(dataset, revision.loads, as_of)
    snapshot = Snapshot(revision, {network.name: network for network in revision.stored})
    like = recipe_like(snapshot, options.network)[1].model_dump(include=_BORROWED)
    with revision.holding_results():  # two runs at once would both take an alert for new
        known = read_alerts(revision.database, revision.name)
        unchanged = Alerts(revision.name, complete.isoformat() if complete else None, tuple(known))
        if complete is None:
            return Outcome(unchanged)
        last = _LastLook.read(revision)
        over = (monday_of(as_of or today_in(dataset)) - WEEK).isoformat()
        this = _LastLook(
            request_digest("alerts", "", like | dict(options.only(AlertOptions))),
            dataset["stamp"],
            revision.number,
            complete.isoformat(),
            over,
            "" if as_of else last.watching_since or over,
        )
        is_behind = last.revision > this.revision or (
            last.stamp == this.stamp and last.complete > this.complete
        )
        if this == last or is_behind:
            return Outcome(replace(unchanged, was_up_to_date=True))

        courses, notes = watched_courses(revision, NetworkOptions(**like))
        found = watch(courses, _weeks(revision, last, this), options, known) if courses else Findings([], [])
        alerts = _store(revision, found, this)

    def as_stored(some: list[Alert]) -> tuple[Alert, ...]:
        ids = {alert.id for alert in some}
        return tuple(alert for alert in reversed(alerts) if alert.id in ids)

    new = as_stored(found.new)
    announce_alerts(new)
    resolved = as_stored([alert for alert in found.updated if alert.resolved])
    return Outcome(replace(unchanged, alerts=tuple(alerts), new=new, resolved=resolved, notes=tuple(notes)))


def _weeks(revision: Revision, last: _LastLook, this: _LastLook) -> Weeks:
    """An old log stopped long before anyone watched it, so only later weeks can be overdue."""
    complete = date.fromisoformat(this.complete)
    following = [complete + number * WEEK for number in range(1, _MOST_OVERDUE + 1)]
    overdue = [week for week in following if this.watching_since <= week.isoformat() <= this.over]
    if last.request != this.request:
        return Weeks(complete, overdue)
    changed = weeks_changed_since(revision.dataset, last.revision)
    mondays = [date(1970, 1, 1) + timedelta(days=days) for days in changed]
    return Weeks(complete, overdue, date.fromisoformat(last.complete), mondays)


def _store(revision: Revision, found: Findings, look: _LastLook) -> list[Alert]:
    """Store the alerts and the end of this look together, and return all the dataset's alerts."""

    def write(tx: Transaction) -> list[Alert]:
        store_alerts(tx, revision.name, revision.number, [*found.new, *found.updated])
        tx.run("memos/write", dataset=revision.name, name=_MEMO, data=json.dumps(asdict(look)))
        return read_alerts(tx, revision.name)

    with Writer(revision.database, revision.name) as writer:
        revision.latest()  # someone may have been forgotten meanwhile
        revision.keep_counts(writer)
        return writer.write(write)
