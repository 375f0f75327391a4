"""What the job `alerts` returns."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.alerts.phrases import day_name
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted

_COLUMNS = ["course", "week", "kind", "source", "target", "before", "after", "p", "actors", "resolved"]


@dataclass(frozen=True, eq=False, repr=False)
class Alerts(Result):
    """A dataset's alerts. `to_frame()` has a row for each so far, newest first, and says which are `new`."""

    dataset: str
    """The dataset's name."""
    week: str | None
    """The Monday of the last complete week, or None if no event has a time."""
    alerts: tuple[Alert, ...]
    """Every alert so far. Each has a `sentence()`, its `details()` and how far to `trust()` it."""
    new: tuple[Alert, ...] = ()
    """Those that this run raised."""
    resolved: tuple[Alert, ...] = ()
    """Those that this run resolved."""
    was_up_to_date: bool = False
    """Whether there was nothing to look at, as neither the data nor the week had changed."""

    def headline(self) -> str:
        if self.week is None:
            return f"{self.dataset} has no events with times, and so no weeks to look at."
        new = counted(len(self.new), "new alert") if self.new else "No new alerts"
        text = f"{new}, up to the week of {day_name(date.fromisoformat(self.week))} {self.week[:4]}."
        return (
            f"{text} Later data resolved {counted(len(self.resolved), 'alert')}." if self.resolved else text
        )

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"new": [alert.as_dict() for alert in self.new]}

    def to_frame(self) -> pd.DataFrame:
        rows = [alert.as_dict() | {"new": alert in self.new} for alert in self.alerts]
        return pd.DataFrame(rows, columns=[*_COLUMNS, "new", "text", "details", "trust"])

    def preview(self) -> pd.DataFrame:
        rows = [(str(alert.week), alert.kind, alert.sentence()) for alert in self.alerts]
        return pd.DataFrame(rows, columns=["week", "kind", "text"])

    def summary(self) -> str:
        lines = [f"  {alert.week}  {alert.sentence()}" for alert in self.alerts]
        return "\n".join([self.headline(), *lines, *(f"Note: {note}" for note in self.notes)])
