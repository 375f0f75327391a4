"""An alert's numbers go with a person who was behind them, and the alert is not raised again."""

import pandas as pd
import pytest

from pathloom.client import connect
from support.servers import environment_for


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_forget_clears_the_alerts_of_a_dataset_without_courses(outside_database, monkeypatch):
    for name, value in environment_for(outside_database.login).items():
        monkeypatch.setenv(name, value)
    starts = pd.date_range("2026-01-05 10:00", periods=42)
    rows = [
        (f"s{student}", state, start + pd.Timedelta(minutes=step))
        for student in range(30)
        for day, start in enumerate(starts)
        for step, state in enumerate(
            ["Quiz", "Review" if (day + student) % 5 < (1 if day < 28 else 4) else "Home"]
        )
    ]
    with connect() as db:
        course = db.load(pd.DataFrame(rows, columns=["actor", "action", "time"]), dataset="watched")
        [alert] = course.alerts().new
        assert (alert.course, str(alert.week), alert.target) == (None, "2026-02-02", "Review")
        assert (alert.before, alert.after) == pytest.approx((0.2, 0.8))
        course.forget("s3")
        later = course.alerts()
        [cleared] = later.alerts
        assert (later.new, cleared.id, cleared.before, cleared.actors) == ((), alert.id, None, None)
