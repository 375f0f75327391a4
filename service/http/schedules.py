"""Run job files when their cron lines say so, also after the service was down."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim
from tzlocal import get_localzone

from pathloom.client import Connection
from pathloom.cypher.database import Row
from pathloom.errors import DeliveryError, InputError
from pathloom.service.delivery.failures import telling_of_failure
from pathloom.service.http.jobs import JobQueue, Ticket
from pathloom.service.http.journal import Journal
from pathloom.service.http.metrics import Metrics
from pathloom.service.jobfile.plan import Plan, read_job_file

_RETRY_SECONDS = 60.0
FIRST_WAIT = timedelta(minutes=10)
"""The wait before a run is repeated because its mail or webhook did not get through. It doubles each time."""
_LONGEST_WAIT = timedelta(hours=6)
_log = logging.getLogger(__name__)


def by_name(plans: Sequence[Plan]) -> dict[str, Plan]:
    """Job files by their names without folder or ending, so that no path crosses HTTP."""
    named: dict[str, Plan] = {}
    for plan in plans:
        if named.setdefault(plan.path.stem, plan).path != plan.path:
            raise InputError(f"Two job files are named {plan.path.stem!r}. Rename one.")
    return named


def next_run(plan: Plan, after: datetime) -> datetime | None:
    """When a job file is first due after a moment, or None if it never is."""
    if plan.schedule is None:
        return None
    zone = ZoneInfo(plan.timezone) if plan.timezone else get_localzone()
    after = after.astimezone(UTC)
    # In the hour that summer time repeats, a clock time that is later may be a moment that is earlier.
    return next((due for due in CronSim(plan.schedule, after.astimezone(zone)) if due > after), None)


class Schedule:
    """One job file and its runs. One run makes up for any number of missed or interrupted runs."""

    def __init__(
        self,
        plan: Plan,
        connection: Connection,
        queue: JobQueue,
        journal: Journal,
        metrics: Metrics,
        before_run: Callable[[Plan], None] = lambda _: None,
    ) -> None:
        """`before_run` is given the job file each time that it has been read again, in the job's thread."""
        self._before_run = before_run
        self.dataset = plan.dataset
        self._plan = plan
        self._connection = connection
        self._queue = queue
        self._journal = journal
        self._ticket: Ticket | None = None
        self._resend_at: datetime | None = None
        self._resend_after = FIRST_WAIT
        self._read_journal()
        metrics.last_success.labels(plan.path.stem).set_function(
            lambda: self._succeeded.timestamp() if self._succeeded else 0
        )

    def _read_journal(self) -> None:
        served_until, self._succeeded = self._journal.schedule(self._plan.path)
        self._due = min(filter(None, (next_run(self._plan, served_until), self._resend_at)), default=None)

    def shown(self) -> Row:
        """The schedule as the API returns it."""
        self.record_ended_run()
        plan = self._plan
        return {
            "name": plan.path.stem,
            "dataset": plan.dataset,
            "schedule": plan.schedule,
            "next_run": self._due,
            "last_success": self._succeeded,
        }

    def run(self) -> Ticket:
        """Queue a run and return its ticket. If a run is queued or running already, return that one's."""
        self.record_ended_run()
        if self._ticket is None:
            self._ticket = self._queue.submit("run", self._plan.dataset, self._work, self._plan.path.stem)
        return self._ticket

    def record_ended_run(self) -> None:
        """If the last run has ended, write that to the journal and work out when the next is due."""
        if self._ticket and self._ticket.ended.is_set() and self._ticket.entry.status != "interrupted":
            self._journal.record_run(self._plan.path, self._ticket.entry)
            self._ticket = None
            self._read_journal()

    async def run_when_due(self) -> None:
        # Short naps follow the wall clock, where one long sleep would miss a suspension.
        while True:
            try:
                self.record_ended_run()
                if self._due and self._due <= datetime.now(UTC):
                    self.run()
            except sqlite3.Error as error:  # as on a full disk, which must not end the schedule
                name = self._plan.path.stem
                _log.warning("The schedule %s waits, as the journal cannot be written: %s.", name, error)
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                await asyncio.sleep(1)

    def _work(self) -> None:
        self._resend_at = None
        with telling_of_failure(self._plan):  # a file with a mistake cannot say whom to tell
            plan = read_job_file(self._plan.path)
            if plan.dataset != self._plan.dataset:
                raise InputError(f"{plan.path.name} now names another dataset. Start the service again.")
        self._plan = replace(self._plan, delivery=plan.delivery)
        self._before_run(plan)
        try:
            self._connection.run(plan)
        except DeliveryError as error:
            if error.passing:
                self._resend_at = datetime.now(UTC) + self._resend_after
                self._resend_after = min(2 * self._resend_after, _LONGEST_WAIT)
            raise
        self._resend_after = FIRST_WAIT
