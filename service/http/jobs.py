"""The queue of jobs. One dataset's jobs run in order, side by side with posts and other datasets' jobs."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from uuid import uuid4
from weakref import WeakValueDictionary

from fastapi import Response

from pathloom.cypher.database import Database, Row
from pathloom.errors import PathloomError
from pathloom.service.engine.progress import Cancelled, Watch, watched
from pathloom.service.http.journal import KEPT_JOBS, Entry, Journal, Status, now
from pathloom.service.http.metrics import Metrics
from pathloom.service.http.options import ServeOptions
from pathloom.service.http.responses import busy, json_response
from pathloom.service.questions.answers import lineage_of

_ERASED = "The reason is no longer kept, as data of this dataset have been erased since."
_log = logging.getLogger(__name__)


@dataclass(slots=True, eq=False)
class Ticket:
    """A submitted job: its entry in the journal, its progress, and why it failed."""

    entry: Entry
    watch: Watch = field(default_factory=Watch)
    error: str | None = None
    lineage: str | None = None
    """The dataset's lineage when the job failed. The error is erased when that changes."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def shown(self, *, with_error: bool) -> Row:
        """The job as the API returns it. The error is optional because it may quote the data."""
        stage = self.watch.stage
        return asdict(self.entry) | {
            "progress": stage and asdict(stage),
            "cancelling": self.watch.cancelled and self.entry.status == "running",
            "error": self.error if with_error else None,
        }

    def accepted(self) -> Response:
        """The answer to the request that submitted the job."""
        response = json_response(self.shown(with_error=True), 202)
        response.headers["Location"] = f"/api/jobs/{self.entry.id}"
        return response


class JobQueue:
    def __init__(self, database: Database, journal: Journal, metrics: Metrics, options: ServeOptions) -> None:
        self._database = database
        self._journal = journal
        self._metrics = metrics
        self._most_waiting = options.max_queue
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        """One for each dataset that is in use. An asyncio lock is granted in the order of asking."""
        self.tickets = {entry.id: Ticket(entry) for entry in journal.entries()}
        for ticket in self.tickets.values():
            ticket.ended.set()
        self._open: dict[Ticket, asyncio.Task[None]] = {}
        self._job_slots = asyncio.Semaphore(options.max_jobs)
        self._stopping = False
        metrics.open_jobs.set_function(lambda: len(self._open))

    def submit(
        self, job: str, dataset: str, work: Callable[[], object], schedule: str | None = None
    ) -> Ticket:
        """Queue `work`, or raise 429 if the queue is full.

        A run of a job file, which `schedule` names, is never refused: each file has at most one in the queue.
        """
        waiting = sum(ticket.entry.status == "queued" for ticket in self._open)
        if schedule is None and waiting >= self._most_waiting:
            raise busy(f"The queue is full, with {waiting:,} waiting. Submit this job later.", 429)
        ticket = Ticket(Entry(uuid4().hex[:16], job, dataset, schedule, "queued", now()))
        self._journal.record(ticket.entry)
        self.tickets[ticket.entry.id] = ticket
        self._open[ticket] = asyncio.create_task(self._run(ticket, work))
        for old in [*self.tickets.values()][:-KEPT_JOBS]:
            if old not in self._open:
                self._journal.forget(self.tickets.pop(old.entry.id).entry)
        return ticket

    def cancel(self, ticket: Ticket) -> None:
        """Cancel a job. A running job stops after its current batch, unless it is already storing."""
        ticket.watch.cancelled = True
        if ticket.entry.status == "queued":
            self._open[ticket].cancel()
            self._end(ticket, "cancelled")

    def stop(self) -> None:
        """Cancel every open job, and record it as interrupted."""
        self._stopping = True
        for ticket in [*self._open]:
            self.cancel(ticket)

    async def stopped(self) -> None:
        await asyncio.gather(*self._open.values())

    async def drop_erased_errors(self, tickets: Iterable[Ticket]) -> None:
        """Erase each error whose dataset has had data erased since, as it may name someone."""
        failed = [ticket for ticket in tickets if ticket.error not in (None, _ERASED)]
        with suppress(PathloomError):
            for dataset in {ticket.entry.dataset for ticket in failed}:
                lineage = await asyncio.to_thread(lineage_of, self._database, dataset)
                for ticket in failed:
                    if ticket.entry.dataset == dataset:
                        ticket.lineage = ticket.lineage or lineage
                        if ticket.lineage != lineage:
                            ticket.error = _ERASED

    async def _run(self, ticket: Ticket, work: Callable[[], object]) -> None:
        async with self._locks.setdefault(ticket.entry.dataset, asyncio.Lock()), self._job_slots:
            ticket.entry.status = "running"
            ticket.entry.started = now()
            status: Status = "failed"
            try:
                self._journal.record(ticket.entry)
                status = await asyncio.to_thread(_attempt, ticket, work)
                await self.drop_erased_errors([ticket])  # this first look notes the lineage
            finally:
                self._end(ticket, status)

    def _end(self, ticket: Ticket, status: Status) -> None:
        entry = ticket.entry
        if self._stopping and status == "cancelled":
            status = "interrupted"
        entry.status = status
        entry.ended = now()
        del self._open[ticket]
        ticket.ended.set()
        self._metrics.jobs.labels(entry.job, entry.status).inc()
        # The error itself may name someone, and `forget` cannot reach the log.
        why = f". GET /api/jobs/{entry.id} with the write token tells why." if ticket.error else "."
        _log.info(
            "Job %s, %s on %r, ended as %s%s",
            entry.id,
            entry.schedule or entry.job,
            entry.dataset,
            entry.status,
            why,
        )
        self._journal.record(entry)


def _attempt(ticket: Ticket, work: Callable[[], object]) -> Status:
    """Do a job's work in this thread, and return how it ended."""
    try:
        with watched(ticket.watch):
            work()
    except Cancelled:
        return "cancelled"
    except (PathloomError, OSError, MemoryError) as error:
        ticket.error = str(error) or type(error).__name__
        return "failed"
    except Exception:
        _log.exception("Job %s met a fault in Pathloom.", ticket.entry.id)
        ticket.error = "A fault in Pathloom stopped this job. The service's log has the details."
        return "failed"
    return "done"
