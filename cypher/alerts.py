"""Keeps a dataset's alerts true to what is left, when `trim` or `forget` deletes events."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from pathloom.cypher.database import Transaction

_BEFORE = timedelta(weeks=12)
_AFTER = timedelta(weeks=2)
"""An alert's numbers come from no weeks that lie further before it began, or after it was seen."""


@contextmanager
def following_deletion(
    tx: Transaction, dataset: str, is_personal: Callable[[str], object] = lambda _: False
) -> Iterator[None]:
    """Events are deleted within this block, and the periods counted again.

    An alert then goes if its week has gone, or if it is about a state that names a forgotten person. It
    loses its numbers if deleted events were behind them, as old less new would be those events.
    """
    alerts = [row["alert"] for row in tx.run("alerts/list", dataset=dataset)]
    if not alerts:
        yield
        return
    by_session = any("course" not in alert and "courses" not in alert for alert in alerts)
    before = _events(tx, dataset, by_session=by_session)
    yield
    after = _events(tx, dataset, by_session=by_session)

    deleted = []
    cleared = []
    for alert in alerts:
        courses = alert.get("courses") or [alert.get("course")]
        began = alert["week"].to_native()
        last = alert["seen"].to_native() + _AFTER
        left = {monday for course in courses for monday in after[course]}
        shrunk = {
            monday
            for course in courses
            for monday, events in before[course].items()
            if after[course].get(monday, 0) < events
        }
        is_gone = min(left, default=date.max) > began or (alert["kind"] != "no-data" and began not in left)
        if (shrunk and is_gone) or any(
            is_personal(alert[end]) for end in ("source", "target") if end in alert
        ):
            deleted.append(alert["id"])
        elif any(began - _BEFORE <= monday <= last for monday in shrunk) or any(
            map(is_personal, [*alert.get("sources", ()), *alert.get("targets", ())])
        ):
            cleared.append(alert["id"])
    tx.run("alerts/erase", dataset=dataset, deleted=deleted, cleared=cleared)


def _events(tx: Transaction, dataset: str, *, by_session: bool) -> defaultdict[str | None, dict[date, int]]:
    """By course and Monday, the events of each week that has any."""
    events: defaultdict[str | None, dict[date, int]] = defaultdict(dict)
    for row in tx.run("alerts/weeks", dataset=dataset, by_session=by_session):
        if total := row["events"] + row["staff_events"]:
            events[row["course"]][row["monday"].to_native()] = total
    return events
