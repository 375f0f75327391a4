"""The graph from Python: `connect` gives a `Connection`, and each `Dataset` of it has a method for each job.

The examples in this module need a Neo4j server, so they are not doctests.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd
from pandas.api.types import is_list_like

from pathloom.analyses.core.result import Result, warn, warned
from pathloom.analyses.data.events import Events
from pathloom.api.checks import refuse_reading_again
from pathloom.api.job_methods import ConnectionJobs, DatasetJobs
from pathloom.api.public import chosen, public
from pathloom.cypher import datasets
from pathloom.cypher.adhoc import read_only
from pathloom.cypher.database import Database, Login
from pathloom.cypher.library import TIMEOUT, is_name
from pathloom.cypher.library.answers import ask
from pathloom.cypher.networks import StoredNetwork, list_stored_networks
from pathloom.errors import InputError, unknown
from pathloom.loaders.events.trimming.options import TrimOptions
from pathloom.service.database.locate import find_login
from pathloom.service.engine.context import Context
from pathloom.service.engine.event_cache import EventCache
from pathloom.service.engine.running import run_job
from pathloom.service.engine.workers import Workers
from pathloom.service.export.options import ExportOptions
from pathloom.service.features.catalog import job_named, jobs
from pathloom.service.report.options import MIN_ACTORS, ReportOptions

if TYPE_CHECKING:
    from pathloom.loaders.common.account import LoadReport
    from pathloom.loaders.events.trimming.trim import TrimReport
    from pathloom.service.database.dumpfile import DumpSummary
    from pathloom.service.export.exporting import Exported
    from pathloom.service.jobfile.plan import Plan
    from pathloom.service.jobfile.run import RunSummary
    from pathloom.service.privacy.forget import ForgetReport
    from pathloom.service.report.writing import Report


def connect(
    uri: str | None = None,
    *,
    username: str = "neo4j",
    password: str = "",
    database: str | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> "Connection":
    """Connect to Neo4j, where datasets and their results are stored.

    Parameters
    ----------
    uri
        The server's address, such as "bolt://localhost:7687". Default: the server that `NEO4J_URI` names,
        or else the managed one, which is fetched and started if need be.
    username, password, database
        The login and the database on the server at `uri`. They apply only with `uri`.
    scheduler
        The address of a Dask cluster to compute on. Default: `DASK_SCHEDULER_ADDRESS`, or else workers in
        this process.
    workers
        How many workers run in this process, if there is no scheduler. Default: one for each core.

    Returns
    -------
    Connection
        Use it in a `with` block, or call its `close`.

    Examples
    --------
    ::

        with pathloom.connect() as db:
            log = pathloom.simulate_course()
            course = db.load(log, dataset="course", actor="student", action="activity", time="time")
            print(course.bootstrap(seed=1))
    """
    cluster = Workers(scheduler, workers)
    login = Login(uri, username, password, database) if uri else find_login()
    return Connection(Database(login), cluster)


class Connection(ConnectionJobs["Dataset"]):
    """A connection to Neo4j, with the Dask workers that compute for it. `connect` makes one."""

    def __init__(self, database: Database, workers: Workers) -> None:
        self.database = database
        self.workers = workers
        self.event_cache = EventCache()

    def _context(self, dataset: str) -> Context:
        return Context(self.database, dataset, self.workers, self.event_cache)

    def close(self) -> None:
        """Stop the local workers and disconnect. The managed database stays up."""
        self.event_cache.free()
        self.workers.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run_job(self, job: str, /, *sources: Any, **keywords: Any) -> "Dataset":
        if "dataset" not in keywords:
            raise InputError('Name the dataset to load into, as in load("log.csv", dataset="course").')
        loaded = self.dataset(keywords.pop("dataset"))
        loaded.run(job, *sources, **keywords)
        return loaded

    def run(
        self,
        job_file: "str | os.PathLike[str] | Plan",
        *,
        as_of: str | date | None = None,
        dry_run: bool = False,
        send_to: str | None = None,
        resend: Literal["unconfirmed", "reports"] | None = None,
    ) -> "RunSummary":
        """Run a job file: load what is new, analyse what is stale, and write and send the report.

        Parameters
        ----------
        job_file
            The path of a TOML job file. Paths in it are relative to its folder.
        as_of
            The date that stands in for today, to replay a term. Events after it are not loaded yet.
        dry_run
            Send nothing, and save each message in the folder `dry-run` beside the report. All else is done.
        send_to
            Send all mail to this address in place of its recipients, call no webhook, and record nothing as
            sent.
        resend
            Send again the messages that a server never confirmed, or the latest reports.

        Returns
        -------
        RunSummary
            What each step did, and the path of the report.

        Examples
        --------
        ::

            print(db.run("weekly.toml"))
        """
        from pathloom.service.delivery.failures import telling_of_failure
        from pathloom.service.engine.calendar import day_of
        from pathloom.service.jobfile.plan import Plan, read_job_file
        from pathloom.service.jobfile.run import run_plan

        plan = job_file if isinstance(job_file, Plan) else read_job_file(Path(job_file))
        delivery = plan.delivery.for_run(dry_run, send_to, resend)
        plan = replace(plan, as_of=day_of(as_of) or plan.as_of, delivery=delivery)
        with telling_of_failure(plan):
            return run_plan(self._context(plan.dataset), plan)

    def dump(self, file: str | os.PathLike[str], *, overwrite: bool = False) -> "DumpSummary":
        """Write the whole graph to a file, with its indexes and constraints.

        Parameters
        ----------
        file
            The path of the dump.
        overwrite
            Replace the file if it exists.

        Returns
        -------
        DumpSummary
            How much the dump holds.

        Examples
        --------
        ::

            db.dump("backup.dump", overwrite=True)
        """
        from pathloom.service.database import backup

        return backup.dump(self.database, Path(file), overwrite=overwrite)

    def restore(self, file: str | os.PathLike[str], *, replace: bool = False) -> "DumpSummary":
        """Fill an empty database from a dump.

        Parameters
        ----------
        file
            The path of a file that `dump` wrote.
        replace
            Delete all that the managed database holds now. Any other server must be empty.

        Returns
        -------
        DumpSummary
            How much was restored.

        Examples
        --------
        ::

            db.restore("backup.dump", replace=True)
        """
        from pathloom.service.database import backup

        self.event_cache.free()
        return backup.restore(self.database, file, replace=replace)

    def dataset(self, name: str) -> "Dataset":
        """The dataset of this name. It need not exist yet: its first load creates it.

        Examples
        --------
        ::

            course = db.dataset("course")
        """
        return Dataset(self, name)

    def datasets(self) -> pd.DataFrame:
        """A table of the datasets, with the actors, sessions, events and networks that each holds."""
        columns = ["dataset", "actors", "sessions", "events", "networks", "revision"]
        return pd.DataFrame(datasets.list_datasets(self.database), columns=columns).convert_dtypes()

    def rows(
        self, query: str, parameters: dict[str, Any], timeout: float = TIMEOUT
    ) -> tuple[list[str], list[list[Any]]]:
        """Run a query as `query` does, and return its column names and its rows as plain lists.

        Parameters
        ----------
        query
            The name of a query of the library, or read-only Cypher.
        parameters
            The values of its `$parameters`, by name.
        timeout
            Stop the query after this many seconds.

        Examples
        --------
        ::

            columns, rows = db.rows("MATCH (d:Dataset) RETURN d.name", {}, timeout=5)
        """
        if not is_name(query):
            return read_only(self.database, query, parameters, timeout)
        columns, rows, notes = ask(self.database, query, parameters, timeout)
        warn(notes)
        return columns, rows

    def query(self, query: str, /, **parameters: Any) -> pd.DataFrame:
        """Run a query of the library, or read-only Cypher.

        Parameters
        ----------
        query
            A name that `pathloom queries` lists, or the text of a Cypher query.
        **parameters
            The values of the query's `$parameters`.

        Returns
        -------
        DataFrame
            A column for each value that the query returns.

        Examples
        --------
        ::

            db.query("MATCH (d:Dataset {name: $name}) RETURN d.events AS events", name="course")
        """
        columns, rows = self.rows(query, parameters)
        return pd.DataFrame(rows, columns=columns)


class Dataset(DatasetJobs):
    """The stored data of one course or study, with its results. `Connection.load` and `.dataset` give one.

    Each command that loads or analyses is a method, with the command's options as keywords. An analysis of a
    network that has groups returns a `Grouped`, which maps the name of each group to its result.

    Examples
    --------
    ::

        course.network(by="group", name="groups")
        course.bootstrap(network="groups/*", seed=1).to_frame()
    """

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        self.name = datasets.check_name("dataset", name)
        self.context = connection._context(name)
        # Typed with Any for None, so that a script need not check it after `Connection.load`.
        self.last_load: LoadReport | Any = None
        """What became of every row of the latest load through this object, or None before the first."""

    def __repr__(self) -> str:
        return f"<Pathloom dataset {self.name!r}>"

    if not TYPE_CHECKING:  # a type checker would take this to mean that every name exists

        def __getattr__(self, name):
            raise AttributeError(str(unknown("job", name, [job.replace("-", "_") for job in jobs()])))

    def _run_job(self, job: str, /, *sources: Any, **keywords: Any) -> Result:
        return self.run(job, *sources, **keywords)

    def run(self, job: str, /, *sources: Any, **options: Any) -> Result:
        """Run a job by its name, as the method of that name does. This suits a loop over several jobs.

        Parameters
        ----------
        job
            The name of the job's command or method, such as "markov-order".
        *sources
            The files or frames of a load.
        **options
            The job's options.

        Examples
        --------
        ::

            for job in ["centrality", "entropy"]:
                print(course.run(job))
        """
        wanted = job_named(job)
        checked, network = wanted.check_options(options)
        if (wanted.takes == "files") != bool(sources):
            raise InputError(
                f"{job} takes {'a file or a frame' if wanted.takes == 'files' else 'only keywords'}."
            )
        if any(isinstance(source, Events) for source in sources):
            refuse_reading_again(checked.model_fields_set - {"conflicts"}, "read_events")
        result = run_job(self.context, wanted, checked, network=network, sources=sources)
        if wanted.takes == "files":
            self.last_load = result
        for events in (source for source in sources if isinstance(source, Events)):
            for loading, table in events.facts.tables.items():
                table_job = job_named(loading)
                run_job(self.context, table_job, table_job.options(), sources=[table])
        return warned(result)

    def _stored_networks(self) -> list[StoredNetwork]:
        datasets.require_dataset(self.connection.database, self.name)
        return list_stored_networks(self.connection.database, self.name)

    def networks(self) -> pd.DataFrame:
        """A table of the dataset's networks, comparisons and models, which says which of them are stale."""
        shown = ["name", "kind", "method", "n_states", "n_sequences", "actors", "stale"]
        rows = [
            {**stored_network.properties, "kind": stored_network.kind}
            for stored_network in self._stored_networks()
        ]
        return pd.DataFrame(rows, columns=shown).convert_dtypes()

    def states(self) -> pd.DataFrame:
        """Suggest a state map: a table of patterns for the logged actions, with a state for each.

        Examples
        --------
        ::

            course.states().to_csv("states.csv", index=False)  # edit the file, and then
            course.network(states="states.csv")
        """
        from pathloom.cypher.sessions import count_actions
        from pathloom.loaders.events.state_map import suggest_state_map

        datasets.require_dataset(self.connection.database, self.name)
        return suggest_state_map(count_actions(self.connection.database, self.name))

    @public(ReportOptions)
    def report(
        self,
        out: str | os.PathLike[str],
        *,
        title: str | None = None,
        network: str | Iterable[str] | None = (),
        by: Literal["course"] | None = None,
        min_actors: int = MIN_ACTORS,
        start_over: bool = False,
    ) -> "Report":
        """Write the dataset's stored results as one HTML page, with its tables as CSV files.

        Parameters
        ----------
        out
            The folder for `report.html` and the tables.

        Returns
        -------
        Report
            The paths of the files, and what was left out to protect small groups. With `by="course"`, its
            `pages` are the faculty's page and each course's, with their findings.

        Examples
        --------
        ::

            written = course.report("report", title="Autumn term")
            print(written.report)
        """
        from pathloom.service.report.writing import write_report

        options = chosen(ReportOptions, locals())
        if options.by:
            from pathloom.service.jobfile.run import report_by_course

            return report_by_course(self.context, Path(out), options)
        return write_report(self.connection.database, self.name, Path(out), options)

    def history(self) -> pd.DataFrame:
        """List the reports that job files have kept.

        Returns
        -------
        pandas.DataFrame
            A row for each edition, oldest first. The query `report-said` gives what one said.

        Examples
        --------
        ::

            editions = faculty.history()
        """
        return self.connection.query("editions", dataset=self.name)

    def write_edition(self, number: int, out: str | os.PathLike[str]) -> list[Path]:
        """Write a kept report's files again, as its readers saw them.

        Parameters
        ----------
        number
            The edition, as `history` lists it.
        out
            A new or empty folder.

        Returns
        -------
        list of Path
            The files. Those that rested on data which were erased since are no longer among them.

        Examples
        --------
        ::

            faculty.write_edition(3, "week-3")
        """
        from pathloom.service.history.restoring import write_edition

        return write_edition(self.connection.database, self.name, number, Path(out))

    @public(ExportOptions)
    def export(
        self,
        *formats: Literal["tables", "bloom", "graphml", "csv", "networkx", "py2neo"],
        out: str | os.PathLike[str] | None = None,
        network: str | Iterable[str] | None = (),
        min_actors: int = MIN_ACTORS,
        start_over: bool = False,
    ) -> "Exported":
        """Export the dataset's networks for other tools, as files or as Python objects.

        Parameters
        ----------
        *formats
            "tables" writes a few long CSV files for Power BI or Excel, and "csv" two for each network.
            "bloom" and "graphml" write files too. "networkx" and "py2neo" make graphs in memory.
        out
            The folder for the files. Default: DATASET-export.

        Returns
        -------
        Exported
            The paths in `files`, or the objects in `graphs` by the name of each network.

        Examples
        --------
        ::

            course.export("graphml", "csv", out="for-gephi")
            graph = course.export("networkx").graphs["default"]
        """
        from pathloom.service.export.exporting import export

        folder = None if out is None else Path(out)
        return export(self.connection.database, self.name, formats, folder, chosen(ExportOptions, locals()))

    @public(TrimOptions)
    def trim(
        self,
        *,
        since: str | date | None = None,
        until: str | date | None = None,
        course: str | float | Iterable[str | float] | None = (),
        load: str | None = None,
        revision: int | None = None,
        reloadable: bool = False,
        dry_run: bool = False,
    ) -> "TrimReport":
        """Delete events: those of a span of time or a course, or those that one load brought.

        The stored results become stale, and `refresh` computes them again.

        Returns
        -------
        TrimReport
            How many events, sessions and actors were deleted.

        Examples
        --------
        ::

            print(course.trim(load="week-07.csv", dry_run=True))
            course.trim(until="2024-07-31")
        """
        from pathloom.service.features.upkeep.trim import trim

        return warned(trim(self.context, chosen(TrimOptions, locals())))

    def forget(self, *actors: str | Iterable[str]) -> "ForgetReport":
        """Erase people from the dataset, and keep them out of later loads.

        The managed database is then rebuilt and restarted, so name everyone in one call.

        Parameters
        ----------
        *actors
            Stored ids, or the names or mailboxes behind pseudonyms, singly or in lists.

        Returns
        -------
        ForgetReport
            What was erased.

        Examples
        --------
        ::

            print(course.forget("s017", "s042"))
        """
        from pathloom.service.privacy.forget import forget

        names = [str(name) for given in actors for name in (given if is_list_like(given) else [given])]
        try:
            return forget(self.connection.database, self.name, names)
        finally:
            self.connection.event_cache.free()

    def drop(self, network: str | None = None, *, analysis: str | None = None) -> list[str]:
        """Delete the whole dataset, one of its networks or comparisons, or the results of one analysis.

        Parameters
        ----------
        network
            The network or comparison to delete, or "NAME/*" for the groups of one. Without it or
            `analysis`, the dataset is deleted with all its events and results.
        analysis
            Delete only what this job stored, on `network` or else on any, so that it is no longer refreshed.

        Returns
        -------
        list of str
            The names of what was deleted.

        Examples
        --------
        ::

            course.drop("groups/*")
        """
        database = self.connection.database
        if network is None and analysis is None:
            from pathloom.service.privacy.dropping import drop_dataset

            drop_dataset(database, self.name)
            self.connection.event_cache.free_if_outdated(database)
            return [self.name]
        from pathloom.service.engine.discarding import drop_results

        return drop_results(database, self.name, network, analysis)
