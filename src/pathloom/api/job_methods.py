"""A typed method for each job. `docs/make_methods.py` writes this file from the catalog: do not edit it."""

# The methods need no bodies, since `runs_job` implements them.
# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from pathloom.api.forwarding import runs_job

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from datetime import date, timedelta
    from os import PathLike

    from numpy.typing import ArrayLike

    from pathloom.analyses.clusters.clustering import Clusters
    from pathloom.analyses.clusters.distance_table import Distances
    from pathloom.analyses.clusters.mixture import Mixture
    from pathloom.analyses.comparison.among import AmongGroups
    from pathloom.analyses.comparison.many_groups import ManyGroups
    from pathloom.analyses.comparison.result import Permutation
    from pathloom.analyses.contacts.model import BlockModel
    from pathloom.analyses.core.result import Grouped
    from pathloom.analyses.data.contacts import Contacts
    from pathloom.analyses.data.events import Events
    from pathloom.analyses.data.surveys import CorrelationMatrix, Survey
    from pathloom.analyses.descriptions.frequencies import StateFrequencies
    from pathloom.analyses.descriptions.overview import Description
    from pathloom.analyses.descriptions.sequence_table import SequenceIndices
    from pathloom.analyses.entropy.bayes_results import EntropyPosterior, EntropyPosteriors
    from pathloom.analyses.entropy.network import EntropyNetwork
    from pathloom.analyses.entropy.passage import Passage
    from pathloom.analyses.entropy.rate import Entropy
    from pathloom.analyses.entropy.trajectory import Trajectories, Trajectory
    from pathloom.analyses.flows.flow import Flow, Flows
    from pathloom.analyses.flows.funnel import Funnel
    from pathloom.analyses.flows.times import EdgeTimes
    from pathloom.analyses.markov.higher_order import HigherOrder
    from pathloom.analyses.markov.multi_order import MultiOrder
    from pathloom.analyses.markov.order_test import OrderTest
    from pathloom.analyses.network.matrix import MatrixNetwork
    from pathloom.analyses.network.model import Network
    from pathloom.analyses.outcomes.actor_networks import ActorNetworks
    from pathloom.analyses.outcomes.effects import OutcomeEffects
    from pathloom.analyses.patterns.comparison import PatternComparison
    from pathloom.analyses.patterns.discovery import Patterns
    from pathloom.analyses.patterns.lag import LagTest
    from pathloom.analyses.structure.centrality import Centralities
    from pathloom.analyses.structure.cliques import Cliques
    from pathloom.analyses.structure.communities import Communities
    from pathloom.analyses.structure.summary import NetworkSummary
    from pathloom.analyses.surveys.model import AssociationNetwork
    from pathloom.analyses.ties.comparison import ModelComparison
    from pathloom.analyses.ties.fit import MultilevelFit
    from pathloom.analyses.trends.change_points import ChangePoints
    from pathloom.analyses.trends.trend import Trend, Trends
    from pathloom.analyses.validation.assessment import Assessment
    from pathloom.analyses.validation.centrality_intervals import CentralityIntervals
    from pathloom.analyses.validation.dropping import Casedrop, CentralityStability
    from pathloom.analyses.validation.intervals import Bootstrap
    from pathloom.analyses.validation.reliability import Reliability
    from pathloom.loaders.common.account import LoadReport
    from pathloom.loaders.tables.sources import Source
    from pathloom.service.features.alerts.result import Alerts
    from pathloom.service.features.comparison.changes import NoComparison
    from pathloom.service.features.expansion.expand import Expanded
    from pathloom.service.features.ties.draws import Draws
    from pathloom.service.features.upkeep.refresh import Refreshed

Dataset = TypeVar("Dataset")
"""Stands for `pathloom.Dataset`, whose module imports this one."""


class ConnectionJobs(Generic[Dataset]):
    """The job that is also a method of `Connection`."""

    def _run_job(self, job: str, /, *sources: Any, **keywords: Any) -> Dataset:
        raise NotImplementedError

    @runs_job
    def load(
        self,
        *sources: Source | Events,
        dataset: str,
        actor: str | Iterable[str] | None = (),
        action: str | None = None,
        time: str | None = None,
        end: str | None = None,
        session: str | Iterable[str] | None = (),
        order: str | None = None,
        course: str | None = None,
        event_id: str | None = None,
        keep: str | Iterable[str] | None = (),
        attr: str | Iterable[str] | None = (),
        row_order: Literal["auto", "oldest-first", "newest-first"] | str = "auto",
        gap: float | str | timedelta | None = "auto",
        missing: str | float | Iterable[str | float] | None = (
            "%",
            "*",
            "NA",
            "NaN",
            "NULL",
            "\\N",
            "N/A",
            "#N/A",
        ),
        keep_system: bool = False,
        lifecycle: str = "auto",
        verb_ids: bool = False,
        format: Literal[
            "auto",
            "long",
            "wide",
            "onehot",
            "moodle",
            "moodle-table",
            "xapi",
            "caliper",
            "edx",
            "xes",
            "gaze",
        ]
        | str = "auto",
        separator: str | None = None,
        fill_down: bool | None = None,
        drop_missing: bool | None = None,
        collapse_repeats: bool | None = None,
        timezone: str = "UTC",
        date_order: Literal["auto", "dmy", "mdy", "ymd"] | str = "auto",
        time_format: str | None = None,
        time_unit: Literal["auto", "s", "ms", "us", "ns", "min", "h", "d", "excel"] = "auto",
        pseudonymise: bool | None = None,
        skip_unreadable: bool = False,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
        header: bool = True,
        language: str | None = None,
        columns: str | Iterable[str] | None = (),
        one_stream: bool = False,
        query: str | None = None,
        cursor: str | None = None,
        table_prefix: str | None = None,
        late_days: float | None = None,
        from_start: bool = False,
        conflicts: Literal["error", "update", "add"] = "error",
        layout: Literal[
            "auto",
            "long",
            "wide",
            "onehot",
            "moodle",
            "moodle-table",
            "xapi",
            "caliper",
            "edx",
            "xes",
            "gaze",
        ]
        | str
        | None = None,
    ) -> Dataset:
        """Load event logs into a dataset, and return the dataset.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        dataset
            The name of the dataset to load into. It is created if need be.
        actor
            The column, or columns, that say who acted.
        action
            The column that says what happened: the state.
        time
            The column of times, or two joined as Date+Time. With none, events are in the order of the rows.
            Default: a column with a usual name, such as timestamp.
        end
            The column that says when each event ended or how long it lasted, or none to ignore it.
        session
            The column, or columns, that name a session, or none to ignore sessions.
        order
            A column of numbers that orders events with the same time, or with no time.
        course
            The column of courses, or none to ignore courses. No transition runs from one course into
            another.
        event_id
            The column of event ids, or none to ignore them. A row that repeats an id is set aside.
        keep
            Further columns to store with each event, such as a device.
        attr
            Columns that have one value for each actor, such as a cohort, to store with them.
        row_order
            Whether the rows run from the oldest event or from the newest, which decides the order of events
            with the same time. Default: as the times show.
        gap
            How long an actor must be inactive for a new session to start: 900 (seconds), 15m, 2h or none.
            Default: 15m, or none where the data name their sessions.
        missing
            The labels that mean that the state is missing, as an empty cell does.
        keep_system
            Keep the rows that their user did not make: those of Moodle's system and scripts, of someone
            logged in as another, and of software in Caliper; and anonymous Moodle events.
        lifecycle
            Where an activity has a row for each step, such as start and complete: the step that counts as
            the event, or all. Default: complete, or start in a log of starts and stops.
        verb_ids
            In xAPI, name each state by its verb's whole id (a URL), not by a short name.
        format
            The layout of the data: long has a row for each event, wide a row for each sequence, and onehot
            a 0/1 column for each state. The rest are known exports. Default: found from the content.
        separator
            What separates the states where one cell holds a whole sequence, as - in A-B-C.
        fill_down
            Whether an empty actor, session or course cell repeats the one above it.
        drop_missing
            Remove missing states, so that A, missing, B gives a transition from A to B. Default: only for
            gaze samples.
        collapse_repeats
            Count a run of one state once, so that A, A, B becomes A, B. Default: only for gaze samples.
        timezone
            The time zone of times that have no UTC offset, such as Europe/Helsinki.
        date_order
            The order of day, month and year in dates such as 03/04/24.
        time_format
            A strptime pattern for unusual times, such as '%Y %j %H%M', or '%M:%S' for 01:10.
        time_unit
            The unit of times that are plain numbers. Default: Unix time, in the unit that the size of the
            numbers shows.
        pseudonymise
            Replace each actor's id by a pseudonym, made with a secret key. Default: only in formats that
            name people, such as a Moodle download.
        skip_unreadable
            Set aside rows that cannot be read, instead of stopping.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.
        header
            Whether the table has a row of column names. Without one, the columns are named 1, 2, 3, …
        language
            The language of the month names in dates, such as pl for Polish. It is needed only where a name
            means different months in two languages.
        columns
            The state columns of wide or one-hot data: names, T1:T20 or T*.
        one_stream
            Read all rows as the events of a single actor.
        query
            In a database: a SELECT statement, or the name of a table or view, with a row for each event. It
            needs a cursor. Default: Moodle's log, with its courses and enrolments.
        cursor
            The column of the query that grows as rows are added, such as an id or a time. The next load
            goes on from its last value.
        table_prefix
            The prefix of Moodle's tables, such as mdl_, or schema.mdl_. It is needed only where one
            database holds several sites.
        late_days
            For how many days a source is checked for rows that commit late. Default: without limit, or for
            one hour in a learning record store that says up to when it is complete.
        from_start
            Read a source from its start, and not from where the last load ended. Events that are already
            stored count once.
        conflicts
            For a row that matches a stored event in all but a kept column: stop (error), take the new value
            (update), or store it as another event (add).
        layout
            Another word for `format`.

        Returns
        -------
        Dataset
            The dataset, whose `last_load` says what became of every row.

        Examples
        --------
        ::

            with pathloom.connect() as db:
                course = db.load("log.csv", dataset="course", actor="student", action="activity", time="time")
                print(course.last_load)
        """


class DatasetJobs:
    """The jobs, as methods of `Dataset`."""

    def _run_job(self, job: str, /, *sources: Any, **keywords: Any) -> object:
        raise NotImplementedError

    @runs_job
    def load(
        self,
        *sources: Source | Events,
        actor: str | Iterable[str] | None = (),
        action: str | None = None,
        time: str | None = None,
        end: str | None = None,
        session: str | Iterable[str] | None = (),
        order: str | None = None,
        course: str | None = None,
        event_id: str | None = None,
        keep: str | Iterable[str] | None = (),
        attr: str | Iterable[str] | None = (),
        row_order: Literal["auto", "oldest-first", "newest-first"] | str = "auto",
        gap: float | str | timedelta | None = "auto",
        missing: str | float | Iterable[str | float] | None = (
            "%",
            "*",
            "NA",
            "NaN",
            "NULL",
            "\\N",
            "N/A",
            "#N/A",
        ),
        keep_system: bool = False,
        lifecycle: str = "auto",
        verb_ids: bool = False,
        format: Literal[
            "auto",
            "long",
            "wide",
            "onehot",
            "moodle",
            "moodle-table",
            "xapi",
            "caliper",
            "edx",
            "xes",
            "gaze",
        ]
        | str = "auto",
        separator: str | None = None,
        fill_down: bool | None = None,
        drop_missing: bool | None = None,
        collapse_repeats: bool | None = None,
        timezone: str = "UTC",
        date_order: Literal["auto", "dmy", "mdy", "ymd"] | str = "auto",
        time_format: str | None = None,
        time_unit: Literal["auto", "s", "ms", "us", "ns", "min", "h", "d", "excel"] = "auto",
        pseudonymise: bool | None = None,
        skip_unreadable: bool = False,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
        header: bool = True,
        language: str | None = None,
        columns: str | Iterable[str] | None = (),
        one_stream: bool = False,
        query: str | None = None,
        cursor: str | None = None,
        table_prefix: str | None = None,
        late_days: float | None = None,
        from_start: bool = False,
        conflicts: Literal["error", "update", "add"] = "error",
        layout: Literal[
            "auto",
            "long",
            "wide",
            "onehot",
            "moodle",
            "moodle-table",
            "xapi",
            "caliper",
            "edx",
            "xes",
            "gaze",
        ]
        | str
        | None = None,
    ) -> LoadReport:
        """Load event logs into a dataset: from files, a URL or env:NAME, or - for a pipe.

        This runs the same job as `pathloom load`, and stores its result in the graph.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        actor
            The column, or columns, that say who acted.
        action
            The column that says what happened: the state.
        time
            The column of times, or two joined as Date+Time. With none, events are in the order of the rows.
            Default: a column with a usual name, such as timestamp.
        end
            The column that says when each event ended or how long it lasted, or none to ignore it.
        session
            The column, or columns, that name a session, or none to ignore sessions.
        order
            A column of numbers that orders events with the same time, or with no time.
        course
            The column of courses, or none to ignore courses. No transition runs from one course into
            another.
        event_id
            The column of event ids, or none to ignore them. A row that repeats an id is set aside.
        keep
            Further columns to store with each event, such as a device.
        attr
            Columns that have one value for each actor, such as a cohort, to store with them.
        row_order
            Whether the rows run from the oldest event or from the newest, which decides the order of events
            with the same time. Default: as the times show.
        gap
            How long an actor must be inactive for a new session to start: 900 (seconds), 15m, 2h or none.
            Default: 15m, or none where the data name their sessions.
        missing
            The labels that mean that the state is missing, as an empty cell does.
        keep_system
            Keep the rows that their user did not make: those of Moodle's system and scripts, of someone
            logged in as another, and of software in Caliper; and anonymous Moodle events.
        lifecycle
            Where an activity has a row for each step, such as start and complete: the step that counts as
            the event, or all. Default: complete, or start in a log of starts and stops.
        verb_ids
            In xAPI, name each state by its verb's whole id (a URL), not by a short name.
        format
            The layout of the data: long has a row for each event, wide a row for each sequence, and onehot
            a 0/1 column for each state. The rest are known exports. Default: found from the content.
        separator
            What separates the states where one cell holds a whole sequence, as - in A-B-C.
        fill_down
            Whether an empty actor, session or course cell repeats the one above it.
        drop_missing
            Remove missing states, so that A, missing, B gives a transition from A to B. Default: only for
            gaze samples.
        collapse_repeats
            Count a run of one state once, so that A, A, B becomes A, B. Default: only for gaze samples.
        timezone
            The time zone of times that have no UTC offset, such as Europe/Helsinki.
        date_order
            The order of day, month and year in dates such as 03/04/24.
        time_format
            A strptime pattern for unusual times, such as '%Y %j %H%M', or '%M:%S' for 01:10.
        time_unit
            The unit of times that are plain numbers. Default: Unix time, in the unit that the size of the
            numbers shows.
        pseudonymise
            Replace each actor's id by a pseudonym, made with a secret key. Default: only in formats that
            name people, such as a Moodle download.
        skip_unreadable
            Set aside rows that cannot be read, instead of stopping.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.
        header
            Whether the table has a row of column names. Without one, the columns are named 1, 2, 3, …
        language
            The language of the month names in dates, such as pl for Polish. It is needed only where a name
            means different months in two languages.
        columns
            The state columns of wide or one-hot data: names, T1:T20 or T*.
        one_stream
            Read all rows as the events of a single actor.
        query
            In a database: a SELECT statement, or the name of a table or view, with a row for each event. It
            needs a cursor. Default: Moodle's log, with its courses and enrolments.
        cursor
            The column of the query that grows as rows are added, such as an id or a time. The next load
            goes on from its last value.
        table_prefix
            The prefix of Moodle's tables, such as mdl_, or schema.mdl_. It is needed only where one
            database holds several sites.
        late_days
            For how many days a source is checked for rows that commit late. Default: without limit, or for
            one hour in a learning record store that says up to when it is complete.
        from_start
            Read a source from its start, and not from where the last load ended. Events that are already
            stored count once.
        conflicts
            For a row that matches a stored event in all but a kept column: stop (error), take the new value
            (update), or store it as another event (add).
        layout
            Another word for `format`.

        Returns
        -------
        LoadReport
            What a load did with every row: added it, found it already stored, or set it aside.

        Examples
        --------
        ::

            result = course.load("export.csv")
            print(result)
        """

    @runs_job
    def load_survey(
        self,
        *sources: Source | Survey | CorrelationMatrix,
        pseudonymise: bool | None = None,
        skip_unreadable: bool = False,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
        header: bool = True,
        actor: str | Iterable[str] | None = (),
        columns: str | Iterable[str] | None = (),
        keep: str | Iterable[str] | None = (),
        missing: str | float | Iterable[str | float] | None = (),
        levels: str | float | Iterable[str | float] | None = (),
        n: int | None = None,
        conflicts: Literal["error", "add", "replace"] = "error",
    ) -> LoadReport:
        """Load survey responses, or a correlation matrix.

        This runs the same job as `pathloom load-survey`, and stores its result in the graph.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        pseudonymise
            Replace each actor's id by a pseudonym, made with a secret key. Default: only in formats that
            name people, such as a Moodle download.
        skip_unreadable
            Set aside rows that cannot be read, instead of stopping.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.
        header
            Whether the table has a row of column names. Without one, the columns are named 1, 2, 3, …
        actor
            The column that says who answered, or none if each row is another person. Default: a column with
            an obvious name.
        columns
            The columns that are variables: their names, a range such as Q1:Q20, or a pattern such as Q*.
            Default: every numeric column that is not an id.
        keep
            Columns to keep for grouping, such as a cohort or a wave.
        missing
            The codes that mean no answer, such as -99, besides an empty cell, NA, N/A, NULL, - and a full
            stop. Give none to accept a number such as 99 as an answer, however far it lies from the others.
        levels
            The words of answers from the lowest to the highest, which then count as 1, 2, 3, … For several
            scales, join the words of each by commas.
        n
            Read the table as a correlation or covariance matrix that was computed from this many responses.
        conflicts
            What to do with rows that may be corrections of stored responses: error stops the load, add
            stores them as further responses, and replace replaces the whole stored survey.

        Returns
        -------
        LoadReport
            What a load did with every row: added it, found it already stored, or set it aside.

        Examples
        --------
        ::

            result = course.load_survey("export.csv")
            print(result)
        """

    @runs_job
    def load_contacts(
        self,
        *sources: Source | Contacts,
        timezone: str = "UTC",
        date_order: Literal["auto", "dmy", "mdy", "ymd"] | str = "auto",
        time_format: str | None = None,
        time_unit: Literal["auto", "s", "ms", "us", "ns", "min", "h", "d", "excel"] = "auto",
        pseudonymise: bool | None = None,
        skip_unreadable: bool = False,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
        header: bool = True,
        language: str | None = None,
        source: str | None = None,
        target: str | None = None,
        time: str | None = None,
        resolution: float | None = None,
        start: str | None = None,
        end: str | None = None,
        interacting: str | None = None,
        length: str | None = None,
        conflicts: Literal["error", "update"] = "error",
    ) -> LoadReport:
        """Load records of who was in contact with whom, and when.

        This runs the same job as `pathloom load-contacts`, and stores its result in the graph.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        timezone
            The time zone of times that have no UTC offset, such as Europe/Helsinki.
        date_order
            The order of day, month and year in dates such as 03/04/24.
        time_format
            A strptime pattern for unusual times, such as '%Y %j %H%M', or '%M:%S' for 01:10.
        time_unit
            The unit of times that are plain numbers. Default: Unix time, in the unit that the size of the
            numbers shows.
        pseudonymise
            Replace each actor's id by a pseudonym, made with a secret key. Default: only in formats that
            name people, such as a Moodle download.
        skip_unreadable
            Set aside rows that cannot be read, instead of stopping.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.
        header
            Whether the table has a row of column names. Without one, the columns are named 1, 2, 3, …
        language
            The language of the month names in dates, such as pl for Polish. It is needed only where a name
            means different months in two languages.
        source
            The column with the first actor of each contact, who is the sender if contacts are directed.
        target
            The column with the second actor of each contact.
        time
            The column with the time at which each record ends.
        resolution
            For records with one time: how many seconds each record covers, such as 20.
        start
            For intervals: the column with the time at which each contact starts.
        end
            For intervals: the column with the time at which each contact ends.
        interacting
            For a segment list: the column with 1 for a contact and 0 for time apart.
        length
            For a segment list: the column with the length of each contact or time apart.
        conflicts
            What to do when a segment list gives a pair other segments than the stored ones: error stops the
            load, and update replaces that pair's segments.

        Returns
        -------
        LoadReport
            What a load did with every row: added it, found it already stored, or set it aside.

        Examples
        --------
        ::

            result = course.load_contacts("export.csv")
            print(result)
        """

    @runs_job
    def load_ties(
        self,
        *sources: Source | Mapping[str, object] | ArrayLike,
        pseudonymise: bool | None = None,
        skip_unreadable: bool = False,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
        header: bool = True,
        network: str | None = None,
        sender: str | None = None,
        receiver: str | None = None,
        tie: str | None = None,
        node: str | None = None,
        covariate: str | None = None,
        keep: str | Iterable[str] | None = (),
        ids: Literal["within", "shared"] | None = None,
        replace: bool = False,
    ) -> LoadReport:
        """Load edge lists or adjacency matrices, with tables of their actors and networks.

        This runs the same job as `pathloom load-ties`, and stores its result in the graph.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        pseudonymise
            Replace each actor's id by a pseudonym, made with a secret key. Default: only in formats that
            name people, such as a Moodle download.
        skip_unreadable
            Set aside rows that cannot be read, instead of stopping.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.
        header
            Whether the table has a row of column names. Without one, the columns are named 1, 2, 3, …
        network
            The column that names each row's network, such as a school. Without such a column, each file is
            one network, named after the file.
        sender
            The column with the actor who sends a tie.
        receiver
            The column with the actor who receives a tie.
        tie
            The column with the value of each tie, which is empty where the tie is missing. Give none if
            every row is a tie.
        node
            In a table of actors: the column of their ids.
        covariate
            Read the matrices or lists as a covariate of the pairs with this name, and not as ties.
        keep
            Columns of free text to store. Numbers and categories are always stored.
        ids
            Whether an id names a person within one network only, or is shared by the whole dataset.
            Default: within, if the ids are small numbers or recur in several networks.
        replace
            Replace the stored networks that these files name, instead of adding to them.

        Returns
        -------
        LoadReport
            What a load did with every row: added it, found it already stored, or set it aside.

        Examples
        --------
        ::

            result = course.load_ties("export.csv")
            print(result)
        """

    @runs_job
    def load_actors(
        self,
        *sources: Source,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
        actor: str | None = None,
        columns: str | Iterable[str] | None = (),
    ) -> LoadReport:
        """Add a table of facts about actors, such as grades.

        This runs the same job as `pathloom load-actors`, and stores its result in the graph.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.
        actor
            The column of actor ids, as in the log. 'First name+Last name' joins two.
        columns
            The columns to store. Default: all but names, addresses and free text.

        Returns
        -------
        LoadReport
            What a load did with every row: added it, found it already stored, or set it aside.

        Examples
        --------
        ::

            result = course.load_actors("export.csv")
            print(result)
        """

    @runs_job
    def load_courses(
        self,
        *sources: Source,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
        course: str | None = None,
        name: str | None = None,
        columns: str | Iterable[str] | None = (),
    ) -> LoadReport:
        """Add a table of courses: their ids, their names, and facts such as code and term.

        This runs the same job as `pathloom load-courses`, and stores its result in the graph.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.
        course
            The column of course ids, as the log has them. Default: the one that matches the log, or one
            with a usual name, such as id.
        name
            The column of the names by which courses are shown. Default: one with a usual name, such as
            shortname.
        columns
            The further columns to store. Default: all but those of long text.

        Returns
        -------
        LoadReport
            What a load did with every row: added it, found it already stored, or set it aside.

        Examples
        --------
        ::

            result = course.load_courses("export.csv")
            print(result)
        """

    @runs_job
    def load_enrolments(
        self,
        *sources: Source,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
        actor: str | None = None,
        course: str | None = None,
        course_id: str | None = None,
        role: str | None = None,
        columns: str | Iterable[str] | None = (),
        pseudonymise: bool | None = None,
        replace: bool = False,
    ) -> LoadReport:
        """Add a table of enrolments: each person's role in a course, and facts such as a grade.

        This runs the same job as `pathloom load-enrolments`, and stores its result in the graph.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.
        actor
            The column of actor ids, as the log has them.
        course
            The column of courses: their ids, or the names that they were loaded with.
        course_id
            The course of all the rows, where the table is one course's list. Default: the dataset's course,
            if it has only one.
        role
            The column of roles, such as student and teacher. Default: one with a usual name.
        columns
            The further columns to store. Default: all but names, addresses and free text.
        pseudonymise
            Replace each actor's id by a pseudonym. Default: only if the dataset has pseudonyms.
        replace
            Remove the stored enrolments of these courses that the table does not list, and the stored facts
            that it leaves empty.

        Returns
        -------
        LoadReport
            What a load did with every row: added it, found it already stored, or set it aside.

        Examples
        --------
        ::

            result = course.load_enrolments("export.csv")
            print(result)
        """

    @runs_job
    def load_matrix(
        self,
        *sources: Source | Mapping[str, Mapping[str, float]] | ArrayLike,
        method: Literal["auto", "relative", "frequency"] = "auto",
        initial: Mapping[str, float] | str | PathLike[str] | None = None,
        name: str = "matrix",
        actors: int = 1,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        sheet: str | None = None,
        exact_labels: bool = False,
    ) -> LoadReport:
        """Load a square table of counts or probabilities as a network.

        This runs the same job as `pathloom load-matrix`, and stores its result in the graph.

        Parameters
        ----------
        *sources
            What to load: the paths of files, or data in memory.
        method
            What an edge's weight is. relative divides each row by its sum, and frequency keeps the numbers
            as they are. auto is relative for counts and for probabilities, and else frequency.
        initial
            How many sequences begin in each state, or their shares: a mapping, or a file with the columns
            state and initial.
        name
            The network's name.
        actors
            The fewest people behind any edge, which a matrix does not show. Reports and the service show
            the network only if this reaches their min_actors.
        encoding
            The text encoding of the file, such as cp1252 or utf-16.
        delimiter
            The character between cells. Default: comma, semicolon, tab or |, as the file shows.
        sheet
            The sheet of a workbook, by name or number.
        exact_labels
            Keep apart ids and labels that differ only in letter case, spacing or final punctuation, such as
            Quiz and quiz.

        Returns
        -------
        LoadReport
            What a load did with every row: added it, found it already stored, or set it aside.

        Examples
        --------
        ::

            result = course.load_matrix("export.csv")
            print(result)
        """

    @runs_job
    def flow(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        anchor: str = "(start)",
        before: int = 3,
        after: int = 3,
        occurrence: Literal["first", "last", "all"] = "first",
        unit: str = "actor",
        top: int = 6,
        min_actors: int = 1,
        group: str | Iterable[str] | None = None,
    ) -> Flow | Flows:
        """Follow the sequences before and after a state, or the actors from one period to the next.

        This runs the same job as `pathloom flow`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make, where grade:3 cuts a number into
            three ranges. day, week, month or year makes no groups: it puts time in place of the position.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        anchor
            What the sequences are lined up on: a state, their start, or their end. Write (start) or (end)
            where a state has that name too.
        before
            How many events before the anchor to follow.
        after
            How many events after the anchor to follow.
        occurrence
            Which of a sequence's events in the anchor's state are followed.
        unit
            For a flow by periods: what is followed, an actor or a column such as team. In each period it
            has its commonest state, or is inactive.
        top
            How many states of a column the diagram keeps. It pools the rest.
        min_actors
            The diagram also pools the states that fewer actors have in a column. A report does so by its
            own min_actors.
        group
            Another word for `by`.

        Returns
        -------
        Flow
            Where cases are in each column, and how they move between neighbouring columns.
        Flows
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.flow()
            print(result)
        """

    @runs_job
    def funnel(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        steps: str | Iterable[str | Iterable[str]],
        per: Literal["actor", "sequence"] = "actor",
        within: float | str | timedelta | None = None,
        direct: bool = False,
        alpha: float = 0.05,
        group: str | Iterable[str] | None = None,
    ) -> Funnel | Grouped[Funnel]:
        """Count how many actors or sequences take some steps in order, and where the others stop.

        This runs the same job as `pathloom funnel`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        steps
            2 to 10 states in order, as in 'Video -> Quiz -> Feedback'. A step may accept any of several
            states, as in 'Video | Reading'.
        per
            What goes through the funnel: an actor within a course, across sessions, or a sequence.
        within
            The longest time from the first step to any other, such as 600 (seconds), 30m or 7d.
        direct
            Allow no other event between two steps.
        alpha
            The error rate: 0.05 gives 95% intervals.
        group
            Another word for `by`.

        Returns
        -------
        Funnel
            How many cases reach each step. `to_frame()` has a row for each step.
        Grouped[Funnel]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.funnel()
            print(result)
        """

    @runs_job
    def times(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        group: str | Iterable[str] | None = None,
    ) -> EdgeTimes | Grouped[EdgeTimes]:
        """Describe the time that passes on each edge, and in each state.

        This runs the same job as `pathloom times`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        group
            Another word for `by`.

        Returns
        -------
        EdgeTimes
            The seconds between the two events of each edge. `to_frame()` has a row for each edge.
        Grouped[EdgeTimes]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.times()
            print(result)
        """

    @runs_job
    def assess(
        self,
        *,
        network: str | None = "default",
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        min_units: int = 10,
        undefined: Literal["fail", "omit"] = "fail",
        cells: Literal["present", "all"] = "present",
        measures: str | Iterable[str] | None = (),
        node_correlation: Literal["pearson", "spearman", "kendall"] = "spearman",
        max_order: int = 3,
    ) -> Assessment | Grouped[Assessment]:
        """Check a network's weights, ranks and Markov order, and say what may be claimed.

        This runs the same job as `pathloom assess`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        min_units
            The fewest resampled units, such as actors, that allow a verdict. With fewer, the result is not
            assessable. The R packages accept 2.
        undefined
            What to do with a subsample that gives no correlation, as when all its weights are equal: count
            it as no agreement (fail), or leave it out as the R packages do (omit).
        cells
            Which weights are compared: those of the edges that the full network has (present), or those of
            all pairs of states, as in the R packages (all). Pairs without an edge always agree, which
            raises the correlation.
        measures
            The centralities to check, or all. Default: in_strength, betweenness, and out_strength unless
            each state's outgoing weights sum to 1. For a survey's network: strength and expected_influence.
        node_correlation
            The correlation that compares a subsample's centralities with those of the full data. With
            pearson, as in the R packages, one outstanding state can hide that the ranks of the others are
            unstable.
        max_order
            The highest Markov order to test: how many past states the next one may depend on.

        Returns
        -------
        Assessment
            The results and verdicts of a network's checks.
        Grouped[Assessment]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.assess(seed=1)
            print(result)
        """

    @runs_job
    def glasso(
        self,
        *,
        method: Literal["glasso", "cor", "pcor"] | str = "glasso",
        correlation: Literal["pearson", "spearman", "kendall"] = "pearson",
        gamma: float = 0.5,
        n_lambda: int = 100,
        lambda_min_ratio: float = 0.01,
        refit: bool = False,
        threshold: float = 0.0,
        independent_rows: bool = False,
        variables: str | Iterable[str] | None = (),
        where: str | Iterable[str] | Mapping[str, object] | None = (),
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        name: str = "survey",
        group: str | Iterable[str] | None = None,
    ) -> AssociationNetwork | Grouped[AssociationNetwork]:
        """Build a network of the associations between a survey's variables.

        This runs the same job as `pathloom glasso`, and stores its result in the graph.

        Parameters
        ----------
        method
            The weight of an edge: cor is the correlation, pcor the partial correlation, and glasso the
            partial correlation with weak edges shrunk to zero by the graphical lasso.
        correlation
            The kind of correlation that the network starts from. spearman suits items with few levels.
        gamma
            For glasso: how much the extended BIC (EBIC) charges for each edge. A larger value gives fewer
            edges.
        n_lambda
            For glasso: how many lasso penalties are compared.
        lambda_min_ratio
            For glasso: the smallest penalty that is tried, as a share of the largest.
        refit
            For glasso: estimate the chosen edges again, without shrinking them.
        threshold
            Remove the edges whose weight is nearer zero than this.
        independent_rows
            For glasso: take the number of responses as the sample size, even where one actor gave several.
            By default it is the number of actors.
        variables
            The variables of the network. Default: all.
        where
            Use only the responses that meet a filter: COLUMN=VALUE, COLUMN!=VALUE, or a comparison such as
            age>=18. Several values for one column are alternatives.
        by
            Build one network for each value of these columns, such as a cohort. age:3 cuts a number into
            three ranges with about as many responses in each.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        name
            The name under which the network is stored. Its groups are named NAME/GROUP.
        group
            Another word for `by`.

        Returns
        -------
        AssociationNetwork
            A network of the signed associations between a survey's variables.
        Grouped[AssociationNetwork]
            One result for each group: a mapping by the group's name, which is also a result itself.

        Examples
        --------
        ::

            result = course.glasso()
            print(result)
        """

    @runs_job
    def network(
        self,
        *,
        method: Literal["relative", "frequency", "attention", "co_occurrence", "mixed"] | str = "relative",
        lambda_: float = 1.0,
        direction: Literal["forward", "backward", "both"] = "forward",
        window: int | None = None,
        mode: Literal["non-overlapping", "overlapping"] = "non-overlapping",
        start: bool = False,
        end: bool = False,
        weighted: bool = False,
        scaling: Literal["minmax", "max", "rank", "normalize", "betweenness"]
        | Iterable[Literal["minmax", "max", "rank", "normalize", "betweenness"]]
        | None = (),
        threshold: float = 0.0,
        gap: float | str | timedelta | None = "auto",
        where: str | Iterable[str] | Mapping[str, object] | None = (),
        since: str | date | None = None,
        until: str | date | None = None,
        states: Mapping[str, str] | str | PathLike[str] | Sequence[str] | None = None,
        unmapped: Literal["keep", "drop", "error"] = "keep",
        state_list: str | float | Iterable[str | float] | None = (),
        min_length: int = 1,
        keep_staff: bool = False,
        actor_type: str | None = None,
        node_types: Mapping[str, str] | str | PathLike[str] | None = None,
        disambiguate: bool = False,
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        split_at: str | date | Iterable[str | date] | None = (),
        phases: int | None = None,
        phase_unit: str = "actor",
        name: str = "default",
        expand: bool | None = None,
        group: str | Iterable[str] | None = None,
    ) -> Network | Grouped[Network]:
        """Build a network from the events, or one for each group.

        This runs the same job as `pathloom network`, and stores its result in the graph.

        Parameters
        ----------
        method
            What an edge's weight is. relative (or tna): the probability of a transition. frequency (ftna):
            its count. attention (atna): how often one state precedes another, with nearer pairs counting
            for more. co_occurrence (cna): how often two states share a sequence or a window. mixed: two
            networks, of transitions between windows and of co-occurrence within them.
        lambda_
            For the method attention: how far it reaches. A pair of events d steps apart counts for exp(-d /
            lambda).
        direction
            For the method attention: whether edges lead to later states (forward), to earlier states
            (backward), or to both.
        window
            Count pairs of states over windows of this many steps. By default there are no windows, except
            of 3 steps for one-hot data, the method mixed and the mode overlapping.
        mode
            Whether each window begins where the last one ended (non-overlapping), or one step after it
            began (overlapping).
        start
            Put a state Start before every sequence.
        end
            Put a state End after every sequence.
        weighted
            Divide each sequence's counts by its length.
        scaling
            Rescale the weights: to run from 0 to 1 (minmax), by the largest (max), to their ranks (rank),
            or so that each row sums to 1 (normalize). Several scalings apply in the order given.
            betweenness replaces each weight by the edge's betweenness, and comes last, after any threshold.
        threshold
            Set the weights below this to zero, after any scaling.
        gap
            The longest pause within a sequence, such as 900 (seconds), 15m or 2h. A longer pause starts a
            new sequence, and with none no pause does. auto takes the gap that the data were read with.
        where
            Keep only the events that meet a filter: COLUMN=VALUE, COLUMN!=VALUE, or a comparison of numbers
            such as grade>=50, with <, <=, > or >=. An event must meet every filter, except that several
            values for one column are alternatives.
        since
            Keep events from this date or time on.
        until
            Keep events before this time, or up to the end of this date.
        states
            The state map, which renames events to states: a mapping, or a file with the columns event and
            state. * in an event matches any text, and an empty state leaves the event out.
        unmapped
            What becomes of events that the state map does not name: they keep their names, are dropped, or
            are an error.
        state_list
            All of the network's states, in the order wanted. The list may include states that never occur.
        min_length
            Leave out the sequences that have fewer events than this.
        keep_staff
            Count the staff too. By default, once enrolments are loaded, a person's events in a course where
            they are a teacher, tutor, manager or guest are left out.
        actor_type
            For a heterogeneous network: the column with each event's type of actor.
        node_types
            For a heterogeneous network without an actor_type column: each state's type of actor, as a
            mapping or a file with the columns state and type.
        disambiguate
            In a heterogeneous network, rename every state to TYPE:STATE, so that two types of actor can use
            the same state.
        by
            Make a group for each value of these columns. grade:3 cuts a number into three ranges with about
            as many actors in each, and grade:each keeps every value apart. A log with times also has the
            columns day, week, month and year.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        split_at
            Make a group for each period before, between and after these dates.
        phases
            Cut each actor's events in a course, in order of time, into this many equal parts, and make a
            group for each: 3 gives everyone's beginning, middle and end.
        phase_unit
            Whose events phases cuts: each actor's, each sequence's, or those that share a value of a
            column, such as team.
        name
            The network's name. Groups are named NAME/GROUP.
        expand
            Also store the network's sequences, and how often each actor visits each state. By default that
            is done for networks of up to 250,000 events.
        group
            Another word for `by`.

        Returns
        -------
        Network
            A network of the transitions or co-occurrences in sequences of events.
        Grouped[Network]
            One result for each group: a mapping by the group's name, which is also a result itself.

        Examples
        --------
        ::

            result = course.network()
            print(result)
        """

    @runs_job
    def matrix(
        self,
        *,
        method: Literal["auto", "relative", "frequency"] = "auto",
        initial: Mapping[str, float] | str | PathLike[str] | None = None,
        matrix: Mapping[str, Mapping[str, float]] | str | PathLike[str] | ArrayLike,
        name: str = "matrix",
        actors: int = 1,
    ) -> MatrixNetwork:
        """Add a network that is given as a matrix to a dataset.

        This runs the same job as `pathloom matrix`, and stores its result in the graph.

        Parameters
        ----------
        method
            What an edge's weight is. relative divides each row by its sum, and frequency keeps the numbers
            as they are. auto is relative for counts and for probabilities, and else frequency.
        initial
            How many sequences begin in each state, or their shares: a mapping, or a file with the columns
            state and initial.
        matrix
            The square table of weights, in which the row is the source: a file, or a mapping from each
            source to the weights of its targets.
        name
            The network's name.
        actors
            The fewest people behind any edge, which a matrix does not show. Reports and the service show
            the network only if this reaches their min_actors.

        Returns
        -------
        MatrixNetwork
            A network that was given as a matrix. It has weights, and no sequences.

        Examples
        --------
        ::

            result = course.matrix()
            print(result)
        """

    @runs_job
    def describe(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        facts: str | Iterable[str] | None = (),
        group: str | Iterable[str] | None = None,
    ) -> Description | Grouped[Description]:
        """Count the actors, sequences and events, and give their spread: a paper's first table.

        This runs the same job as `pathloom describe`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        facts
            Facts about the actors to describe too, such as a grade. A number gets its spread, and any other
            fact a count of the actors with each value. Reports leave them out.
        group
            Another word for `by`.

        Returns
        -------
        Description
            The size of a log and its spread over actors and sequences, for the whole and for each group.
        Grouped[Description]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.describe()
            print(result)
        """

    @runs_job
    def frequencies(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
        group: str | Iterable[str] | None = None,
    ) -> StateFrequencies | Grouped[StateFrequencies]:
        """Count how often each state occurs, and test whether groups differ in that.

        This runs the same job as `pathloom frequencies`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many replicates every test gets. More are drawn for one that needs them to pass the
            adjustment.
        unit
            What the test takes as independent, and whose own means are averaged: actor, sequence, or the
            name of a column, such as team.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        group
            Another word for `by`.

        Returns
        -------
        StateFrequencies
            How often each state occurs. The arrays are groups × states, with one row if there are no
            groups.
        Grouped[StateFrequencies]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.frequencies(seed=1)
            print(result)
        """

    @runs_job
    def centrality(
        self,
        *,
        network: str | None = "default",
        loops: bool = False,
        invert: bool = True,
        unreachable: Literal["count", "ignore"] = "count",
        measures: str | Iterable[str] | None = (),
        normalize: bool = False,
    ) -> Centralities | Grouped[Centralities]:
        """Measure how central each state is: strength, closeness, betweenness and more.

        This runs the same job as `pathloom centrality`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        loops
            Count self-loops in centralities.
        invert
            For closeness and betweenness, take 1/weight as an edge's length, so that a heavy edge is short.
            Otherwise its length is its weight.
        unreachable
            How to treat a state that cannot reach all the others. count lowers its closeness for the states
            that it misses. ignore leaves those out, as the R package tna does: that favours states that
            reach few, and gives no betweenness_rsp if any state is a dead end.
        measures
            The centralities to compute: any of in_strength, out_strength, closeness_in, closeness_out,
            closeness, betweenness, betweenness_rsp, diffusion, clustering, pagerank, or all. The default is
            all, without out_strength if each row of the network sums to 1. A survey's network has strength,
            expected_influence, closeness, betweenness, predictability. edge_betweenness is of the edges,
            and is computed only if named.
        normalize
            Rescale each measure to run from 0 to 1.

        Returns
        -------
        Centralities
            How central each state of a network is, by one or more measures.
        Grouped[Centralities]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.centrality()
            print(result)
        """

    @runs_job
    def summary(
        self, *, network: str | None = "default", loops: bool = False, invert: bool = True
    ) -> NetworkSummary | Grouped[NetworkSummary]:
        """Describe a network as a whole: its density, reciprocity, centralization and mean distance.

        This runs the same job as `pathloom summary`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        loops
            Count self-loops in the edges, the density, the strengths and the degrees.
        invert
            In the mean distance, take 1/weight as an edge's length, so that a heavy edge is short.
            Otherwise the weight itself is the length.

        Returns
        -------
        NetworkSummary
            Measures of a whole network. One that is undefined, such as reciprocity without edges, is NaN.
        Grouped[NetworkSummary]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.summary()
            print(result)
        """

    @runs_job
    def communities(
        self,
        *,
        network: str | None = "default",
        seed: int = 0,
        method: Literal["auto", "optimal", "fast_greedy", "louvain", "leiden"] = "auto",
        negative: Literal["absolute", "ignore"] = "absolute",
        resolution: float = 1.0,
    ) -> Communities | Grouped[Communities]:
        """Find sets of states that lead to each other more than to the rest.

        This runs the same job as `pathloom communities`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed for the random order in which louvain and leiden visit the states.
        method
            The algorithm that searches for communities. optimal finds the best partition, and the others a
            good one. auto uses optimal for up to 14 states, and fast_greedy for more.
        negative
            How the negative edges of a survey's network count: as positive edges of the same size
            (absolute), or not at all (ignore).
        resolution
            The resolution of the modularity. A higher resolution gives more and smaller communities.

        Returns
        -------
        Communities
            A partition of a network's states into communities, and how clearly it sets them apart.
        Grouped[Communities]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.communities(seed=1)
            print(result)
        """

    @runs_job
    def bootstrap(
        self,
        *,
        network: str | None = "default",
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        min_units: int = 10,
        alpha: float = 0.05,
        ci_method: Literal["percentile", "expanded", "basic"] = "expanded",
        inference: Literal["stability", "threshold"] = "stability",
        consistency_range: Sequence[float] = (0.75, 1.25),
        edge_threshold: float | None = None,
    ) -> Bootstrap | Grouped[Bootstrap]:
        """Give each edge a confidence interval, by resampling actors.

        This runs the same job as `pathloom bootstrap`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        min_units
            The fewest resampled units, such as actors, that allow a verdict. With fewer, the result is not
            assessable. The R packages accept 2.
        alpha
            The error rate: 0.05 gives 95% intervals. An edge is stable if its instability, the share of
            resamples in which it changes too much, is below this.
        ci_method
            The kind of interval. percentile takes quantiles of the resamples, as the R packages do.
            expanded widens that interval for few units, unequal activity and rare edges. basic reflects it
            in the estimate.
        inference
            What counts against an edge in a resample: that its weight leaves the consistency range
            (stability), or that it falls below the edge threshold (threshold).
        consistency_range
            How far an edge's weight may move in a resample and still count as unchanged, as multiples of
            that weight.
        edge_threshold
            The weight that an edge must keep in a resample, if inference is threshold. Default: the 0.1
            quantile of the edge weights.

        Returns
        -------
        Bootstrap
            An interval for each edge, and whether the edge is stable.
        Grouped[Bootstrap]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.bootstrap(seed=1)
            print(result)
        """

    @runs_job
    def cliques(
        self,
        *,
        network: str | None = "default",
        size: int = 2,
        threshold: float = 0.0,
        either_direction: bool = False,
        sum_weights: bool = False,
    ) -> Cliques | Grouped[Cliques]:
        """Find sets of states in which every pair is linked.

        This runs the same job as `pathloom cliques`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        size
            How many states make a clique.
        threshold
            The least weight at which an edge links two states.
        either_direction
            Link two states if the edge in either direction reaches the threshold. By default both edges
            must.
        sum_weights
            Link two states if the sum of their two edges reaches the threshold.

        Returns
        -------
        Cliques
            The sets of states, all of one size, in which every pair is linked.
        Grouped[Cliques]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.cliques()
            print(result)
        """

    @runs_job
    def prune(
        self,
        *,
        network: str | None = "default",
        method: Literal["threshold", "lowest", "disparity"] = "threshold",
        threshold: float = 0.1,
        lowest: float = 0.05,
        alpha: float = 0.05,
        connected: bool = True,
    ) -> Network | Grouped[Network]:
        """Mark a network's main edges, leaving out the light ones.

        This runs the same job as `pathloom prune`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        method
            Which edges to remove: those below a weight (threshold), a share of the lightest (lowest), or
            those that carry no more of either state's weight than chance would (disparity).
        threshold
            For the method threshold: the least weight of an edge that stays.
        lowest
            For the method lowest: the share of the edges to remove.
        alpha
            For the method disparity: the significance level that an edge must reach to stay.
        connected
            Keep any edge whose removal would split the network into separate parts.

        Returns
        -------
        Network
            A network of the transitions or co-occurrences in sequences of events.
        Grouped[Network]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.prune()
            print(result)
        """

    @runs_job
    def reliability(
        self,
        *,
        network: str | None = "default",
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        min_units: int = 10,
        undefined: Literal["fail", "omit"] = "fail",
        cells: Literal["present", "all"] = "present",
        split: float = 0.5,
    ) -> Reliability | Grouped[Reliability]:
        """Check whether two random halves of the actors give the same network.

        This runs the same job as `pathloom reliability`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        min_units
            The fewest resampled units, such as actors, that allow a verdict. With fewer, the result is not
            assessable. The R packages accept 2.
        undefined
            What to do with a subsample that gives no correlation, as when all its weights are equal: count
            it as no agreement (fail), or leave it out as the R packages do (omit).
        cells
            Which weights are compared: those of the edges that the full network has (present), or those of
            all pairs of states, as in the R packages (all). Pairs without an edge always agree, which
            raises the correlation.
        split
            The share of the units, such as actors, that goes into the first part of each random split.

        Returns
        -------
        Reliability
            How well the edge weights of two random halves of the units agree, over many splits.
        Grouped[Reliability]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.reliability(seed=1)
            print(result)
        """

    @runs_job
    def casedrop(
        self,
        *,
        network: str | None = "default",
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        min_units: int = 10,
        undefined: Literal["fail", "omit"] = "fail",
        cells: Literal["present", "all"] = "present",
        drop: float | Iterable[float] | None = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
        threshold: float = 0.7,
        certainty: float = 0.95,
        correlation: Literal["pearson", "spearman", "kendall"] = "spearman",
        include_diagonal: bool = False,
    ) -> Casedrop | Grouped[Casedrop]:
        """Check whether the ranking of edges holds when actors are dropped.

        This runs the same job as `pathloom casedrop`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        min_units
            The fewest resampled units, such as actors, that allow a verdict. With fewer, the result is not
            assessable. The R packages accept 2.
        undefined
            What to do with a subsample that gives no correlation, as when all its weights are equal: count
            it as no agreement (fail), or leave it out as the R packages do (omit).
        cells
            Which weights are compared: those of the edges that the full network has (present), or those of
            all pairs of states, as in the R packages (all). Pairs without an edge always agree, which
            raises the correlation.
        drop
            The shares of the units, such as actors, to drop. 0.3 leaves subsamples with 70% of them.
        threshold
            The correlation with the full data that a subsample must reach to count as unchanged.
        certainty
            The share of the subsamples that must reach the threshold correlation for a drop to count as
            survived.
        correlation
            The correlation that compares a subsample's edge weights with those of the full data.
        include_diagonal
            Also compare self-loops, the edges from a state to itself.

        Returns
        -------
        Casedrop
            How well the edge weights of subsamples agree with those of the full data.
        Grouped[Casedrop]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.casedrop(seed=1)
            print(result)
        """

    @runs_job
    def stability(
        self,
        *,
        network: str | None = "default",
        loops: bool = False,
        invert: bool = True,
        unreachable: Literal["count", "ignore"] = "count",
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        min_units: int = 10,
        undefined: Literal["fail", "omit"] = "fail",
        drop: float | Iterable[float] | None = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
        threshold: float = 0.7,
        certainty: float = 0.95,
        correlation: Literal["pearson", "spearman", "kendall"] = "pearson",
        measures: str | Iterable[str] | None = (),
    ) -> CentralityStability | Grouped[CentralityStability]:
        """Check whether the centralities of states hold when actors are dropped.

        This runs the same job as `pathloom stability`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        loops
            Count self-loops in centralities.
        invert
            For closeness and betweenness, take 1/weight as an edge's length, so that a heavy edge is short.
            Otherwise its length is its weight.
        unreachable
            How to treat a state that cannot reach all the others. count lowers its closeness for the states
            that it misses. ignore leaves those out, as the R package tna does: that favours states that
            reach few, and gives no betweenness_rsp if any state is a dead end.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        min_units
            The fewest resampled units, such as actors, that allow a verdict. With fewer, the result is not
            assessable. The R packages accept 2.
        undefined
            What to do with a subsample that gives no correlation, as when all its weights are equal: count
            it as no agreement (fail), or leave it out as the R packages do (omit).
        drop
            The shares of the units, such as actors, to drop. 0.3 leaves subsamples with 70% of them.
        threshold
            The correlation with the full data that a subsample must reach to count as unchanged.
        certainty
            The share of the subsamples that must reach the threshold correlation for a drop to count as
            survived.
        correlation
            The correlation that compares a subsample's centralities with those of the full data.
        measures
            The centralities to check, or all. Default: in_strength, betweenness, and out_strength unless
            each state's outgoing weights sum to 1. For a survey's network: strength and expected_influence.

        Returns
        -------
        CentralityStability
            How well the centralities of subsamples agree with those of the full data.
        Grouped[CentralityStability]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.stability(seed=1)
            print(result)
        """

    @runs_job
    def centrality_intervals(
        self,
        *,
        network: str | None = "default",
        loops: bool = False,
        invert: bool = True,
        unreachable: Literal["count", "ignore"] = "count",
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        min_units: int = 10,
        measures: str | Iterable[str] | None = (),
        alpha: float = 0.05,
        ci_method: Literal["percentile", "expanded"] = "expanded",
    ) -> CentralityIntervals | Grouped[CentralityIntervals]:
        """Give each state's centralities a confidence interval, by resampling actors.

        This runs the same job as `pathloom centrality-intervals`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        loops
            Count self-loops in centralities.
        invert
            For closeness and betweenness, take 1/weight as an edge's length, so that a heavy edge is short.
            Otherwise its length is its weight.
        unreachable
            How to treat a state that cannot reach all the others. count lowers its closeness for the states
            that it misses. ignore leaves those out, as the R package tna does: that favours states that
            reach few, and gives no betweenness_rsp if any state is a dead end.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        min_units
            The fewest resampled units, such as actors, that allow a verdict. With fewer, the result is not
            assessable. The R packages accept 2.
        measures
            The centralities, or all. Default: in_strength, betweenness, and out_strength unless each
            state's outgoing weights sum to 1.
        alpha
            The error rate: 0.05 gives 95% intervals.
        ci_method
            The kind of interval. percentile takes quantiles of the resamples. expanded widens that interval
            for few units, and for the bias that a centrality has where data are sparse.

        Returns
        -------
        CentralityIntervals
            Each state's centralities, with their intervals. An interval that is not assessable is NaN.
        Grouped[CentralityIntervals]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.centrality_intervals(seed=1)
            print(result)
        """

    @runs_job
    def lag(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        lag: int | Iterable[int] | None = (1,),
        unit: str = "actor",
        repeats: bool = True,
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
        group: str | Iterable[str] | None = None,
    ) -> LagTest | Grouped[LagTest]:
        """Test which states follow each other more, or less, often than chance would have it.

        This runs the same job as `pathloom lag`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        lag
            How many positions after the source the target comes: 1 is the next event. Several lags are
            tested and adjusted together.
        unit
            The unit that is taken as independent: actor, sequence, or the name of a column, such as team.
        repeats
            Whether a state can follow itself. Turn it off where repeats were merged, or the coding forbids
            them: only the classic test, under quasi-independence, is then given.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            An adjusted p-value below this is significant.
        group
            Another word for `by`.

        Returns
        -------
        LagTest
            Which pairs of states occur more, or less, often than they would in shuffled sequences.
        Grouped[LagTest]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.lag()
            print(result)
        """

    @runs_job
    def markov_order(
        self,
        *,
        network: str | None = "default",
        seed: int | None = None,
        max_order: int = 3,
        iterations: int = 500,
        alpha: float = 0.05,
    ) -> OrderTest | Grouped[OrderTest]:
        """Test how many past states the next one depends on.

        This runs the same job as `pathloom markov-order`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        max_order
            The highest Markov order to test: how many past states the next one may depend on.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        alpha
            The significance level. An order is accepted if its p-value, against the order below, is less
            than this.

        Returns
        -------
        OrderTest
            The test of each Markov order against the one below, with everyone pooled and within actors.
        Grouped[OrderTest]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.markov_order(seed=1)
            print(result)
        """

    @runs_job
    def mogen(
        self,
        *,
        network: str | None = "default",
        max_order: int | None = None,
        criterion: Literal["bic", "aic"] = "bic",
        order: int | None = None,
        lrt_alpha: float = 0.01,
        name: str | None = None,
    ) -> MultiOrder | Grouped[MultiOrder]:
        """Find the Markov order that predicts best, and store the network of that order.

        This runs the same job as `pathloom mogen`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        max_order
            The highest Markov order to fit: how many past states the next one may depend on. Default: 5, or
            less where the sequences are short.
        criterion
            The information criterion that chooses the order. bic charges more for parameters than aic, so
            it prefers lower orders.
        order
            The order of the network to build: how many states each node holds. Default: the order that fits
            best, and at least 1.
        lrt_alpha
            The significance level of the likelihood-ratio tests that give lrt_order, as in the R package
            Nestimate. It does not change the network.
        name
            The name to store the new network under. Default: the name of the network that it is made from,
            followed by that of the command, as in 'default hon'.

        Returns
        -------
        MultiOrder
            The fit of each Markov order, and the network whose nodes are all the paths of `order` states.
        Grouped[MultiOrder]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.mogen()
            print(result)
        """

    @runs_job
    def hon(
        self,
        *,
        network: str | None = "default",
        seed: int | None = None,
        max_order: int | None = None,
        rule: Literal["tested", "classic"] | None = None,
        min_freq: int = 1,
        collapse_repeats: bool = False,
        name: str | None = None,
    ) -> HigherOrder | Grouped[HigherOrder]:
        """Build a higher-order network, which splits a state where its past changes the next step.

        This runs the same job as `pathloom hon`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        max_order
            The most states that a node may hold, counting the current one. Default: the order that the
            Markov-order test finds within actors.
        rule
            When a longer past gets a node of its own. classic: if it changes the next step enough by the
            rule of Xu and others, up to the order of everyone's pooled paths. tested: only if that change
            is also beyond chance. Default: tested, or classic if max_order is given.
        min_freq
            How many times a path must have been taken to count. Rarer paths are ignored.
        collapse_repeats
            Count a run of the same state as one event, so that A A B becomes A B.
        name
            The name to store the new network under. Default: the name of the network that it is made from,
            followed by that of the command, as in 'default hon'.

        Returns
        -------
        HigherOrder
            A network in which a state has a node for each past that changes what follows it.
        Grouped[HigherOrder]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.hon(seed=1)
            print(result)
        """

    @runs_job
    def entropy(self, *, network: str | None = "default", base: float = 2.0) -> Entropy | Grouped[Entropy]:
        """Measure how predictable the next state is.

        This runs the same job as `pathloom entropy`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        base
            The base of the logarithms, which sets the unit of entropy: 2 gives bits.

        Returns
        -------
        Entropy
            The uncertainty about the next state: for each state, and on average.
        Grouped[Entropy]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.entropy()
            print(result)
        """

    @runs_job
    def entropy_network(
        self,
        *,
        network: str | None = "default",
        base: float = 2.0,
        scaling: Literal[
            "contribution", "share", "surprisal", "surprisal_chance", "production"
        ] = "contribution",
    ) -> EntropyNetwork | Grouped[EntropyNetwork]:
        """Measure how much each edge adds to the entropy rate.

        This runs the same job as `pathloom entropy-network`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        base
            The base of the logarithms, which sets the unit of entropy: 2 gives bits.
        scaling
            The measure by which edges are drawn and sorted. contribution is what an edge adds to the
            entropy rate, and share is that in per cent. surprisal is how rare the step is, and
            surprisal_chance is that relative to chance. production is how much more flows along the edge
            than back.

        Returns
        -------
        EntropyNetwork
            The entropy of a network, edge by edge.
        Grouped[EntropyNetwork]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.entropy_network()
            print(result)
        """

    @runs_job
    def entropy_bayes(
        self,
        *,
        network: str | None = "default",
        seed: int | None = None,
        base: float = 2.0,
        iterations: int = 4000,
        unit: str = "actor",
        prior: float | None = None,
        ci: float = 0.95,
        min_share: float = 0.01,
    ) -> EntropyPosterior | Grouped[EntropyPosterior]:
        """Estimate the entropy with intervals, corrected for the size of the sample.

        This runs the same job as `pathloom entropy-bayes`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        base
            The base of the logarithms, which sets the unit of entropy: 2 gives bits.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            What counts as one independent observation: actor, sequence, a column such as a team, or
            transition.
        prior
            A count that is added to every possible transition, to draw from a Dirichlet posterior. It
            weighs more in small groups. Default: no prior, and a jackknife of the units; or 0.5 if the unit
            is transition.
        ci
            The confidence level: 0.95 gives 95% intervals.
        min_share
            An edge is credible if the interval of its share of the entropy rate lies above this fraction.

        Returns
        -------
        EntropyPosterior
            The entropy of the population behind a network, with intervals.
        Grouped[EntropyPosterior]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.entropy_bayes(seed=1)
            print(result)
        """

    @runs_job
    def entropy_trajectory(
        self,
        *,
        network: str | None = "default",
        base: float = 2.0,
        window: int = 500,
        step: int | None = None,
        span: float = 0.75,
        clock: Literal["auto", "step", "row"] = "auto",
        within_sessions: bool = True,
        unit: str = "actor",
        ci: float = 0.95,
    ) -> Trajectory | Trajectories:
        """Measure how the predictability of the next state changes over time.

        This runs the same job as `pathloom entropy-trajectory`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        base
            The base of the logarithms, which sets the unit of entropy: 2 gives bits.
        window
            How many consecutive transitions each value of the entropy is computed from.
        step
            How many transitions lie between the starts of two windows. Default: a fifth of the window.
        span
            How smooth the trend is: the share of all windows that each of its points is fitted to.
        clock
            What puts the transitions in order. auto uses their times, or step if the log has none. step
            lines the actors up by how many events each has had. row follows the rows of a table in memory.
        within_sessions
            Count only the network's own transitions. Turn it off to pair events across the pauses between
            sessions too, as the R package Nestimate does.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        ci
            The confidence level of the band around the trend: 0.95 gives a 95% band.

        Returns
        -------
        Trajectory
            The entropy of the next state over time. Each array, and `to_frame()`, has an entry for each
            window.
        Trajectories
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.entropy_trajectory()
            print(result)
        """

    @runs_job
    def passage_times(self, *, network: str | None = "default") -> Passage | Grouped[Passage]:
        """Compute the mean number of steps from each state to every other state.

        This runs the same job as `pathloom passage-times`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.

        Returns
        -------
        Passage
            The mean number of steps from each state to each other.
        Grouped[Passage]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.passage_times()
            print(result)
        """

    @runs_job
    def trend(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        period: str = "week",
        alpha: float = 0.05,
        features: Literal["auto", "edges", "states"] = "auto",
        state: str | float | Iterable[str | float] | None = (),
        edge: str | Iterable[str] | None = (),
        scheme: Literal["auto", "within", "between"] = "auto",
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        group: str | Iterable[str] | None = None,
    ) -> Trend | Trends | Grouped[Trend | Trends]:
        """Follow edges or states week by week, and test whether they rise or fall.

        This runs the same job as `pathloom trend`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many replicates every test gets. More are drawn for one that needs them to pass the
            adjustment.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        period
            What time is counted in: day, week, month, year, or a column whose values are the periods, such
            as a session's number.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        features
            What is followed: each edge's probability, or each state's share of the events. auto follows the
            edges, unless state is given.
        state
            Follow and test only these states.
        edge
            Follow and test only these edges, each written as 'Quiz -> Review'.
        scheme
            The question. within asks whether learners changed. between asks whether the periods differ,
            which they also do when some learners leave. auto asks the first, unless nobody is seen in two
            periods.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        group
            Another word for `by`.

        Returns
        -------
        Trend
            The share of each edge or state period by period, and a test of whether it rises or falls.
        Trends
            Each group's trend by its name, and a test of whether the groups' trends differ.
        Grouped[Trend | Trends]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.trend(seed=1)
            print(result)
        """

    @runs_job
    def cluster(
        self,
        *,
        network: str | None = "default",
        unit: str = "sequence",
        dissimilarity: Literal[
            "auto", "hamming", "lv", "osa", "dl", "lcs", "qgram", "cosine", "jaccard", "jw", "om"
        ] = "auto",
        q: int = 2,
        p: float = 0.1,
        weighted: bool = False,
        lambda_: float = 1.0,
        indel: float = 1.0,
        substitution: Literal["rates", "constant"] = "rates",
        costs: Mapping[str, Mapping[str, float]] | str | PathLike[str] | ArrayLike | None = None,
        covariates: str | Iterable[str] | None = (),
        estimator: Literal["auto", "multinom", "firth", "chisq"] = "auto",
        seed: int | None = None,
        k: int | None = None,
        select: Literal["kinds", "silhouette"] = "kinds",
        max_k: int = 6,
        method: Literal[
            "pam", "ward.D2", "ward.D", "complete", "average", "single", "mcquitty", "median", "centroid"
        ] = "pam",
        sample_size: int | None = None,
        test: Literal["split", "circular", "none"] = "split",
        iterations: int = 1000,
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
    ) -> Clusters | Grouped[Clusters]:
        """Cluster sequences or actors, say whether the clusters are distinct kinds, and compare them.

        This runs the same job as `pathloom cluster`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        unit
            What is clustered: sequence, actor, or a column such as a team.
        dissimilarity
            How the difference between two sequences is measured. auto is cosine, which compares their
            counts of transitions. If all are equally long, auto is hamming, which compares them position by
            position, unless k is not given and cosine shows the kinds better. om is optimal matching.
        q
            For the dissimilarities qgram, cosine and jaccard: the length of the runs of states that are
            counted. 2 counts transitions.
        p
            For the dissimilarity jw (Jaro-Winkler): how much a common beginning counts.
        weighted
            For the dissimilarity hamming: let early positions count more than late ones.
        lambda_
            For the weighted hamming dissimilarity: each position counts exp(-lambda) times as much as the
            one before.
        indel
            For the dissimilarity om: the cost of inserting or deleting a state.
        substitution
            For the dissimilarity om: the cost of putting one state for another. rates is 2 less the
            probabilities of the two transitions between them, and constant is 2.
        costs
            For the dissimilarity om: your own costs of substitution, as a symmetric table of states by
            states, in a file or a mapping.
        covariates
            Columns, such as a grade, to compare between the clusters. They take no part in finding the
            clusters.
        estimator
            How covariates are related to the clusters. multinom is a multinomial logit, firth adds Firth's
            penalty for small counts, and chisq only tests each covariate by itself. auto is firth where
            counts are small, and else multinom.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        k
            The number of clusters. Default: chosen by the rule in select.
        select
            How the number of clusters is chosen if k is not given. kinds keeps only clusters with a gap
            between them, so it may find one. silhouette takes the best mean silhouette, as the R packages
            do, and always finds two or more.
        max_k
            The largest number of clusters that is tried if k is not given.
        method
            The clustering algorithm. pam is partitioning around medoids, and the others are hierarchical.
        sample_size
            The most units in the distance matrix. With more, a random sample of this many finds the
            clusters, and then all are assigned. Default: all of up to 4,000, else 2,000.
        test
            How the clusters are compared. split finds them again in half of each unit's events, and tests
            the stable ones on the other half. circular tests the data that made the clusters, as the R
            packages do, and finds differences where there are none. none skips the comparison.
        iterations
            How many resamples each edge's test uses. The split test draws more for an edge whose adjusted
            p-value needs them.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            An adjusted p-value below this is significant.

        Returns
        -------
        Clusters
            Sequences or actors, sorted into clusters by their dissimilarities.
        Grouped[Clusters]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.cluster(seed=1)
            print(result)
        """

    @runs_job
    def change_points(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        period: str = "week",
        alpha: float = 0.05,
        min_units: int = 10,
        max_changes: int = 5,
        group: str | Iterable[str] | None = None,
    ) -> ChangePoints | Grouped[ChangePoints]:
        """Find the weeks from which learners behaved differently.

        This runs the same job as `pathloom change-points`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        period
            What time is counted in: day, week, month, year, or a column whose values are the periods, such
            as a session's number.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        min_units
            An edge is tested at a point in time only if this many units take it, and are seen both before
            and after.
        max_changes
            At most this many changes are looked for.
        group
            Another word for `by`.

        Returns
        -------
        ChangePoints
            The periods from which learners behaved differently, and the edges that changed there.
        Grouped[ChangePoints]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.change_points(seed=1)
            print(result)
        """

    @runs_job
    def mixture(
        self,
        *,
        network: str | None = "default",
        covariates: str | Iterable[str] | None = (),
        estimator: Literal["auto", "multinom", "firth", "chisq"] = "auto",
        seed: int | None = None,
        unit: str = "sequence",
        k: int | None = None,
        habits: bool = True,
        max_k: int = 10,
        n_starts: int = 50,
        max_iter: int = 200,
        tol: float = 1e-06,
        smooth: float = 0.01,
        test: Literal["split", "circular", "none"] = "split",
        iterations: int = 1000,
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
    ) -> Mixture | Grouped[Mixture]:
        """Find the kinds of sequence or actor, with a mixture of Markov chains.

        This runs the same job as `pathloom mixture`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        covariates
            Columns, such as a grade, to compare between the clusters. They take no part in finding the
            clusters.
        estimator
            How covariates are related to the clusters. multinom is a multinomial logit, firth adds Firth's
            penalty for small counts, and chisq only tests each covariate by itself. auto is firth where
            counts are small, and else multinom.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        unit
            What is assigned to a component: sequence, actor, or a column such as a team.
        k
            The number of components. Default: the number of distinct kinds in the data, which may be one.
        habits
            Let the members of one component differ in their transition probabilities. Turn it off for the
            mixture of the R packages, where the BIC chooses k and can mistake personal habits for kinds.
        max_k
            The largest number of components that is tried if k is not given.
        n_starts
            How many random starting points are tried. The best fit is kept.
        max_iter
            The most rounds that the fitting algorithm (EM) takes from one start.
        tol
            The fit stops once a round changes the log-likelihood by no more than this. With habits, it is
            the change per unit.
        smooth
            A small count that is added to every transition, so that none has a probability of 0.
        test
            How the clusters are compared. split finds them again in half of each unit's events, and tests
            the stable ones on the other half. circular tests the data that made the clusters, as the R
            packages do, and finds differences where there are none. none skips the comparison.
        iterations
            How many resamples each edge's test uses. The split test draws more for an edge whose adjusted
            p-value needs them.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            An adjusted p-value below this is significant.

        Returns
        -------
        Mixture
            A mixture of Markov chains, fitted to sequences or actors.
        Grouped[Mixture]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.mixture(seed=1)
            print(result)
        """

    @runs_job
    def distances(
        self,
        *,
        network: str | None = "default",
        unit: str = "sequence",
        dissimilarity: Literal[
            "auto", "hamming", "lv", "osa", "dl", "lcs", "qgram", "cosine", "jaccard", "jw", "om"
        ] = "auto",
        q: int = 2,
        p: float = 0.1,
        weighted: bool = False,
        lambda_: float = 1.0,
        indel: float = 1.0,
        substitution: Literal["rates", "constant"] = "rates",
        costs: Mapping[str, Mapping[str, float]] | str | PathLike[str] | ArrayLike | None = None,
    ) -> Distances | Grouped[Distances]:
        """Measure how much every two sequences or actors differ. Save the table with --csv.

        This runs the same job as `pathloom distances`.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        unit
            What is clustered: sequence, actor, or a column such as a team.
        dissimilarity
            How the difference between two sequences is measured. auto is cosine, which compares their
            counts of transitions. If all are equally long, auto is hamming, which compares them position by
            position, unless k is not given and cosine shows the kinds better. om is optimal matching.
        q
            For the dissimilarities qgram, cosine and jaccard: the length of the runs of states that are
            counted. 2 counts transitions.
        p
            For the dissimilarity jw (Jaro-Winkler): how much a common beginning counts.
        weighted
            For the dissimilarity hamming: let early positions count more than late ones.
        lambda_
            For the weighted hamming dissimilarity: each position counts exp(-lambda) times as much as the
            one before.
        indel
            For the dissimilarity om: the cost of inserting or deleting a state.
        substitution
            For the dissimilarity om: the cost of putting one state for another. rates is 2 less the
            probabilities of the two transitions between them, and constant is 2.
        costs
            For the dissimilarity om: your own costs of substitution, as a symmetric table of states by
            states, in a file or a mapping.

        Returns
        -------
        Distances
            How much every two sequences, or every two actors, differ.
        Grouped[Distances]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.distances()
            print(result)
        """

    @runs_job
    def changes(
        self,
        *,
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        scheme: Literal["auto", "between", "within"] = "auto",
        paired: bool = False,
        shuffle: bool = False,
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
        measures: str | Iterable[str] | None = (),
        period: Literal["export", "day", "week", "month"] = "export",
        network: str = "default",
    ) -> Permutation | Grouped[Permutation] | NoComparison:
        """Test whether learners changed between the last two periods.

        This runs the same job as `pathloom changes`, and stores its result in the graph.

        Parameters
        ----------
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many replicates every edge gets. Unless shuffle is set, more are drawn for an edge that
            needs them to pass the adjustment.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        scheme
            The question. auto and within ask whether those who were active in both periods changed. between
            asks whether the networks differ, which they also do if only the people differ.
        paired
            Ask whether there is a change within pairs: of each unit with itself, or, where the sides share
            no one, of the first with the first, and so on.
        shuffle
            Shuffle units between the sides, as the R packages do. It gives false findings where one side is
            less active, so use it only to reproduce published numbers.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        measures
            Centralities whose differences are tested too.
        period
            What a period is. export compares the events that the newest export added with those that the
            one before added, or takes weeks if the exports do not follow one another in time. day, week and
            month compare the last two complete periods with events.
        network
            The network whose options the two periods are built with. Name a split, as in 'courses/*' or
            'default/*', to compare each of its groups with itself.

        Returns
        -------
        Permutation
            K × K matrices over the states of either network, where row = from.
        Grouped[Permutation]
            One result for each group: a mapping by the group's name, which is also a result itself.
        NoComparison
            What `changes` gives where there are no two periods to compare, and why.

        Examples
        --------
        ::

            result = course.changes(seed=1)
            print(result)
        """

    @runs_job
    def compare(
        self,
        *,
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        scheme: Literal["auto", "between", "within"] = "auto",
        paired: bool = False,
        shuffle: bool = False,
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
        measures: str | Iterable[str] | None = (),
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        split_at: str | date | Iterable[str | date] | None = (),
        phases: int | None = None,
        phase_unit: str = "actor",
        groups: str | float | Iterable[str | float] | None = (),
        network: str | Iterable[str] | None = ("default",),
        name: str | None = None,
        group: str | Iterable[str] | None = None,
    ) -> Permutation | ManyGroups:
        """Test whether the networks of groups or periods differ.

        This runs the same job as `pathloom compare`, and stores its result in the graph.

        Parameters
        ----------
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many replicates every edge gets. Unless shuffle is set, more are drawn for an edge that
            needs them to pass the adjustment.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        scheme
            The question. between asks whether the two networks differ, and within whether those on both
            sides changed. auto asks the first, and also the second where most are on both sides.
        paired
            Ask whether there is a change within pairs: of each unit with itself, or, where the sides share
            no one, of the first with the first, and so on.
        shuffle
            Shuffle units between the sides, as the R packages do. It gives false findings where one side is
            less active, so use it only to reproduce published numbers.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        measures
            Centralities whose differences are tested too.
        by
            Make a group for each value of these columns. grade:3 cuts a number into three ranges with about
            as many actors in each, and grade:each keeps every value apart. A log with times also has the
            columns day, week, month and year.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        split_at
            Make a group for each period before, between and after these dates.
        phases
            Cut each actor's events in a course, in order of time, into this many equal parts, and make a
            group for each: 3 gives everyone's beginning, middle and end.
        phase_unit
            Whose events phases cuts: each actor's, each sequence's, or those that share a value of a
            column, such as team.
        groups
            Compare only these groups, in this order. A difference is the first less the second.
        network
            With by, split_at or phases, the network whose options the groups are built with. Otherwise what
            to compare: the name of stored groups, or two or more networks.
        name
            The name to store the comparison under, such as 'compare by cohort' by default.
        group
            Another word for `by`.

        Returns
        -------
        Permutation
            K × K matrices over the states of either network, where row = from.
        ManyGroups
            One test of all the groups, and the test of each pair under the name "A vs B".

        Examples
        --------
        ::

            result = course.compare(seed=1)
            print(result)
        """

    @runs_job
    def sequences(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        per: str = "sequence",
        sort: str = "start",
        length_quantile: float = 0.95,
        seed: int | None = None,
        iterations: int = 1000,
        unit: str = "actor",
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
        favourable: str | Iterable[str] | None = (),
        group: str | Iterable[str] | None = None,
    ) -> SequenceIndices | Grouped[SequenceIndices]:
        """List and draw the sequences with their indices, and test whether groups differ in those.

        This runs the same job as `pathloom sequences`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make, where grade:3 cuts a number into
            three ranges. day, week, month or year makes no groups: it puts time in place of the position.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        per
            What a row is: a sequence, an actor with all of their sequences, or the name of a column, such
            as team. Over time, the plot's rows are actors unless a column is named.
        sort
            The order of the index plot's rows: by their states from the start or from the end, by length,
            by an index such as turbulence, or by a column such as grade.
        length_quantile
            The plots end at this quantile of the lengths, so that a few long sequences do not squeeze the
            rest.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        iterations
            How many replicates every test gets. More are drawn for one that needs them to pass the
            adjustment.
        unit
            What the test takes as independent, and whose own means are averaged: actor, sequence, or the
            name of a column, such as team.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        favourable
            The states that count as a good outcome. With them each sequence also gets its integration,
            which is high if it settles in those states.
        group
            Another word for `by`.

        Returns
        -------
        SequenceIndices
            Each sequence with its times and indices. It describes single people, so no report shows it.
        Grouped[SequenceIndices]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.sequences(seed=1)
            print(result)
        """

    @runs_job
    def among(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        unit: str = "actor",
        min_units: int = 5,
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
        group: str | Iterable[str] | None = None,
    ) -> AmongGroups | Grouped[AmongGroups]:
        """Show how each of five or more groups, such as courses, stands among the others.

        This runs the same job as `pathloom among`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        min_units
            A group counts for an edge only if this many of its units leave the edge's source.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        group
            Another word for `by`.

        Returns
        -------
        AmongGroups
            Each group's probability of each edge, beside what is usual among all the groups.
        Grouped[AmongGroups]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.among()
            print(result)
        """

    @runs_job
    def entropy_compare(
        self,
        *,
        seed: int | None = None,
        base: float = 2.0,
        iterations: int = 4000,
        unit: str = "actor",
        prior: float | None = None,
        ci: float = 0.95,
        min_share: float = 0.01,
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        split_at: str | date | Iterable[str | date] | None = (),
        phases: int | None = None,
        phase_unit: str = "actor",
        groups: str | float | Iterable[str | float] | None = (),
        network: str | Iterable[str] | None = ("default",),
        name: str | None = None,
        group: str | Iterable[str] | None = None,
    ) -> EntropyPosteriors:
        """Estimate how the entropy differs between groups or periods.

        This runs the same job as `pathloom entropy-compare`, and stores its result in the graph.

        Parameters
        ----------
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        base
            The base of the logarithms, which sets the unit of entropy: 2 gives bits.
        iterations
            How many resamples to draw. More give steadier results, and take longer.
        unit
            What counts as one independent observation: actor, sequence, a column such as a team, or
            transition.
        prior
            A count that is added to every possible transition, to draw from a Dirichlet posterior. It
            weighs more in small groups. Default: no prior, and a jackknife of the units; or 0.5 if the unit
            is transition.
        ci
            The confidence level: 0.95 gives 95% intervals.
        min_share
            An edge is credible if the interval of its share of the entropy rate lies above this fraction.
        by
            Make a group for each value of these columns. grade:3 cuts a number into three ranges with about
            as many actors in each, and grade:each keeps every value apart. A log with times also has the
            columns day, week, month and year.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        split_at
            Make a group for each period before, between and after these dates.
        phases
            Cut each actor's events in a course, in order of time, into this many equal parts, and make a
            group for each: 3 gives everyone's beginning, middle and end.
        phase_unit
            Whose events phases cuts: each actor's, each sequence's, or those that share a value of a
            column, such as team.
        groups
            Compare only these groups, in this order. A difference is the first less the second.
        network
            With by, split_at or phases, the network whose options the groups are built with. Otherwise what
            to compare: the name of stored groups, or two or more networks.
        name
            The name to store the comparison under, such as 'compare by cohort' by default.
        group
            Another word for `by`.

        Returns
        -------
        EntropyPosteriors
            An `EntropyPosterior` for each group, by name, and the `differences` between the groups.

        Examples
        --------
        ::

            result = course.entropy_compare(seed=1)
            print(result)
        """

    @runs_job
    def patterns(
        self,
        *,
        network: str | None = "default",
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        kind: Literal["runs", "gapped", "template"] = "runs",
        lengths: int | Iterable[int] | None = (2, 3, 4),
        gaps: int | Iterable[int] | None = (1, 2, 3),
        template: str | Iterable[str] | None = (),
        starts: str | Iterable[str] | None = (),
        ends: str | Iterable[str] | None = (),
        contains: str | Iterable[str] | None = (),
        min_actors: int = 5,
        limit: int = 2000,
        seed: int | None = None,
        rank: Literal["times", "ratio"] = "times",
        unit: str = "actor",
        iterations: int = 1000,
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
        group: str | Iterable[str] | None = None,
    ) -> Patterns | PatternComparison | Grouped[Patterns | PatternComparison]:
        """Find the common patterns of states, and test whether groups or clusters differ in them.

        This runs the same job as `pathloom patterns`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        kind
            What a pattern is: neighbouring states (runs), two states with any others between them (gapped),
            or each way of filling a template. A template chooses its kind, and so do gaps other than the
            default.
        lengths
            For runs: how many states they have.
        gaps
            For gapped patterns: how many events lie between their two states.
        template
            States in order, where * stands for any one event, as in 'Quiz -> * -> Quiz'.
        starts
            Keep the patterns that start with one of these states.
        ends
            Keep the patterns that end with one of these states.
        contains
            Keep the patterns that have one of these states.
        min_actors
            Keep the patterns that this many actors have, over all groups together.
        limit
            Keep at most this many patterns, the most frequent.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        rank
            The order of one network's patterns: by how often they occur (times), or for runs by how much
            more often than the network's edges alone would make them (ratio).
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        iterations
            How many resamples give a ratio's interval (2,000 at most), or how many replicates the test of
            groups starts with. It draws more for a pattern that needs them to pass the adjustment.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        group
            Another word for `by`.

        Returns
        -------
        Patterns
            The patterns that enough actors have. `to_frame()` has a row for each, with the pattern as a
            tuple.
        PatternComparison
            The patterns of all the groups together, and whether the groups differ in each one's share.
        Grouped[Patterns | PatternComparison]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.patterns(seed=1)
            print(result)
        """

    @runs_job
    def outcomes(
        self,
        *,
        network: str | None = "default",
        seed: int | None = None,
        outcome: str,
        contrast: str | float | Iterable[str | float] | None = (),
        features: Literal["edges", "states", "patterns"] = "edges",
        covariates: str | Iterable[str] | None = (),
        within: str | None = None,
        until: str | date | None = None,
        unit: str = "actor",
        iterations: int = 1000,
        adjust: Literal["bh", "holm", "bonferroni", "none"] = "bh",
        alpha: float = 0.05,
        by: str | Iterable[str] | None = (),
        cuts: float | Iterable[float] | None = (),
        kind: Literal["runs", "gapped", "template"] = "runs",
        lengths: int | Iterable[int] | None = (2, 3, 4),
        gaps: int | Iterable[int] | None = (1, 2, 3),
        template: str | Iterable[str] | None = (),
        starts: str | Iterable[str] | None = (),
        ends: str | Iterable[str] | None = (),
        contains: str | Iterable[str] | None = (),
        min_actors: int = 5,
        limit: int = 2000,
        group: str | Iterable[str] | None = None,
    ) -> OutcomeEffects | Grouped[OutcomeEffects]:
        """Test which edges, states or patterns go with a grade, or with dropping out.

        This runs the same job as `pathloom outcomes`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        outcome
            The column with the outcome: a number such as a grade, or a fact with two values such as pass
            and fail. Each actor has one, or one in each course.
        contrast
            Two values of the outcome to compare, leaving out all others: a slope is the first less the
            second. One value is compared with all the others.
        features
            What is tested: each edge's probability, each state's share of the events, or each pattern's
            share of the windows of its length.
        covariates
            Columns to adjust for, such as an earlier grade or a programme.
        within
            Compare learners only with others who have the same value of this column, such as course. Each
            of those groups is also fitted by itself, and the slopes are pooled.
        until
            Use only the events before this time, or up to the end of this date, and only the learners who
            are active after it. An outcome of dropping out needs it.
        unit
            The unit that is resampled whole: actor, sequence, or the name of a column, such as team.
        iterations
            How many replicates every feature gets. More are drawn for one that needs them to pass the
            adjustment.
        adjust
            How p-values allow for many tests; bh is Benjamini-Hochberg.
        alpha
            The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% intervals.
        by
            Split the network into the groups that these columns make. grade:3 cuts a number into three
            ranges with about as many actors in each, and day, week, month and year make periods.
        cuts
            Cut the first column of by into ranges at these numbers. A cut belongs to the range above it: 50
            gives the groups 'below 50' and '50 or more'.
        kind
            What a pattern is: neighbouring states (runs), two states with any others between them (gapped),
            or each way of filling a template. A template chooses its kind, and so do gaps other than the
            default.
        lengths
            For runs: how many states they have.
        gaps
            For gapped patterns: how many events lie between their two states.
        template
            States in order, where * stands for any one event, as in 'Quiz -> * -> Quiz'.
        starts
            Keep the patterns that start with one of these states.
        ends
            Keep the patterns that end with one of these states.
        contains
            Keep the patterns that have one of these states.
        min_actors
            Keep the patterns that this many actors have, over all groups together.
        limit
            Keep at most this many patterns, the most frequent.
        group
            Another word for `by`.

        Returns
        -------
        OutcomeEffects
            How each edge, state or pattern goes with an outcome. It shows no cause.
        Grouped[OutcomeEffects]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.outcomes(seed=1)
            print(result)
        """

    @runs_job
    def actor_networks(
        self, *, network: str | None = "default", unit: str = "actor", alpha: float = 0.05
    ) -> ActorNetworks | Grouped[ActorNetworks]:
        """Estimate each learner's own network. No report shows it.

        This runs the same job as `pathloom actor-networks`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        unit
            Who gets a network: each actor, or each value of a column, such as team.
        alpha
            The error rate of the intervals: 0.05 gives 95%.

        Returns
        -------
        ActorNetworks
            Each learner's transition probabilities. It describes single people, so no report shows it.
        Grouped[ActorNetworks]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.actor_networks()
            print(result)
        """

    @runs_job
    def expand(
        self,
        *,
        network: str | None = "default",
        events: bool = False,
        actor: str | float | Iterable[str | float] | None = (),
        state: str | float | Iterable[str | float] | None = (),
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> Expanded | Grouped[Expanded]:
        """Store a network's sequences and each actor's visits, for queries in Cypher.

        This runs the same job as `pathloom expand`, and stores its result in the graph.

        Parameters
        ----------
        network
            The name of a stored network, or NAME/* for each of its groups.
        events
            Also make a node for each event of the chosen sequences, up to 100,000. They replace those made
            before.
        actor
            With events: only the sequences of these actors.
        state
            With events: only the sequences that have one of these states.
        since
            With events: only the sequences that begin from this date or time on.
        until
            With events: only the sequences that begin before this time, or up to the end of this date.

        Returns
        -------
        Expanded
            What the graph holds of a network after `expand`.
        Grouped[Expanded]
            A result for each group, if `network` has groups.

        Examples
        --------
        ::

            result = course.expand()
            print(result)
        """

    @runs_job
    def expsbm(
        self,
        *,
        seed: int | None = None,
        directed: bool = False,
        censoring: Literal["last", "both", "none"] = "last",
        max_gap: float = 0.0,
        window: str | Sequence[str | date | float | Sequence[str | date | float]] | None = (),
        duration: float | None = None,
        starts: Literal["spectral", "random", "split", "sbm_binary", "sbm_gaussian"]
        | Iterable[Literal["spectral", "random", "split", "sbm_binary", "sbm_gaussian"]]
        | None = ("spectral", "random", "split"),
        repeats: int = 2,
        sharpness: float = 1.0,
        density: float = 0.5,
        tol: float = 1e-06,
        max_iter: int = 200,
        dispersion: float | None = None,
        k_max: int = 8,
        k: int | None = None,
        everyone: bool = False,
        name: str = "expsbm",
    ) -> BlockModel:
        """Sort actors into blocks by how often and how long they meet.

        This runs the same job as `pathloom expsbm`, and stores its result in the graph.

        Parameters
        ----------
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        directed
            Treat a contact from i to j as different from a contact from j to i.
        censoring
            Which of a pair's spells of contact or of time apart count as cut short by the limits of
            observation: the last, both the first and the last, or none.
        max_gap
            Join two contacts of a pair if the pause between them is at most this many seconds.
        window
            When contacts could be observed: START/END, as dates and times or as seconds. Give several to
            leave out the nights. Default: from the first contact to the last.
        duration
            For a segment list: count each pair that is not listed as apart for this long. By default such
            pairs are unobserved.
        starts
            The first guesses at the blocks from which fitting starts: spectral, random, split (halve a
            block of the best fit with one block fewer), sbm_binary or sbm_gaussian. spectral alone is much
            quicker, and enough for clear communities.
        repeats
            How many random starts are tried, and how many split starts.
        sharpness
            How firmly a start assigns actors to blocks. Below 1, it is blurred towards equal memberships.
        density
            For the start sbm_binary: the largest share of pairs that count as tied.
        tol
            Fitting stops once an iteration changes the bound on the likelihood (ELBO) by less than this
            share.
        max_iter
            The most iterations of the fit from one start.
        dispersion
            How many of a pair's meetings count as one piece of evidence when the number of blocks is
            chosen. 1 gives the plain ICL criterion, which mistakes friendships for blocks. Default:
            estimated from the fit with the most blocks.
        k_max
            The most blocks to try. The number from 1 to this with the best integrated classification
            likelihood (ICL) is chosen.
        k
            The number of blocks. Default: the best number from 1 to k_max.
        everyone
            Also classify the dataset's actors who have no record of a contact.
        name
            The name under which the block model is stored.

        Returns
        -------
        BlockModel
            A fitted exponential stochastic block model of contacts.

        Examples
        --------
        ::

            result = course.expsbm(seed=1)
            print(result)
        """

    @runs_job
    def hlsm(
        self,
        *,
        seed: int | None = None,
        chains: int = 4,
        warmup: int = 500,
        iterations: int = 1000,
        max_iterations: int = 50000,
        max_rhat: float = 1.01,
        min_ess: float = 400,
        network_covariates: str | Iterable[str] | None = (),
        absent: Literal["zero", "missing"] | None = None,
        standardize: bool = False,
        center: bool = True,
        covariates: str | Iterable[str] | None = (),
        sender_covariates: str | Iterable[str] | None = (),
        receiver_covariates: str | Iterable[str] | None = (),
        same: str | Iterable[str] | None = (),
        difference: str | Iterable[str] | None = (),
        effects: Literal["auto", "fixed", "random", "separate", "intercept"] = "auto",
        intercept: float | None = None,
        coefficient_mean: float | None = None,
        coefficient_variance: float | None = None,
        between_prior: Sequence[float] | None = None,
        variance_prior: Sequence[float] | None = None,
        family: Literal["binary", "continuous", "ordinal", "count", "overdispersed"] = "binary",
        directed: bool = True,
        dimensions: int = 2,
        sender_effects: bool = False,
        receiver_effects: bool = False,
        blocks: int | None = None,
        block_by: str | None = None,
        exposure: str | None = None,
        priors: Literal["weak", "classic"] = "weak",
        position_prior: Sequence[float] | None = None,
        position_variance: float | None = None,
        name: str | None = None,
        loo: bool = False,
    ) -> MultilevelFit:
        """Fit the hierarchical latent space model to the ties.

        This runs the same job as `pathloom hlsm`, and stores its result in the graph.

        Parameters
        ----------
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        chains
            How many independent Markov chains to run. Convergence is judged by their agreement.
        warmup
            How many iterations tune each chain before its draws are kept.
        iterations
            How many iterations each chain runs after the warm-up, before convergence is first checked.
        max_iterations
            The most iterations of each chain. Chains that have not converged go on until this number.
        max_rhat
            A fit has converged only if no parameter's R-hat is above this. R-hat is 1 where the chains
            agree.
        min_ess
            A fit has converged only if every parameter has at least this bulk effective sample size.
        network_covariates
            Covariates that describe whole networks, such as a treatment.
        absent
            Whether a pair that is not listed has a tie of zero, or a missing one. Default: zero, but
            missing for continuous ties.
        standardize
            Give covariates of more than two values a mean of 0 and an SD of 1.
        center
            Subtract the mean from each covariate that lies far from 0, such as a year. Otherwise the prior
            of the intercept pulls that covariate's effect towards 0.
        covariates
            Covariates that describe pairs of actors: further columns of the ties.
        sender_covariates
            Attributes of the actors, such as experience, that act on the ties that they send.
        receiver_covariates
            Attributes of the actors, such as experience, that act on the ties that they receive.
        same
            Attributes of the actors, such as the grade taught. Each gives a covariate that is 1 where the
            two actors of a pair have the same value.
        difference
            Numeric attributes of the actors, such as age. Each gives a covariate that is the absolute
            difference between the two actors of a pair.
        effects
            Coefficients are fixed (one for all networks), random (drawn from one population), separate
            (each network alone), or intercept (a random intercept and fixed slopes). auto is intercept if a
            covariate describes whole networks, as a treatment does, and else fixed.
        intercept
            Hold the intercept at this value. Default: estimate it.
        coefficient_mean
            The prior mean of each coefficient, or of its mean over networks. Default: 0, but for the
            intercept of continuous ties their mean.
        coefficient_variance
            The prior variance of each coefficient, or of its mean over networks. Default: 25 under weak
            priors, rescaled for continuous ties.
        between_prior
            The shape and scale of the inverse gamma prior on how much a coefficient varies over networks.
            Default: 2 and 1 under weak priors, rescaled for continuous ties.
        variance_prior
            The shape and scale of the inverse gamma prior on the sender, receiver, block and residual
            variances. Default: 2 and 1, rescaled for continuous ties.
        family
            The kind of tie: binary, continuous, ordinal, count (Poisson) or overdispersed (negative
            binomial counts).
        directed
            Treat a tie from a to b as different from a tie from b to a.
        dimensions
            The number of dimensions of the latent space. 0 leaves the space out.
        sender_effects
            Give each actor a random effect on the ties that it sends.
        receiver_effects
            Give each actor a random effect on the ties that it receives.
        blocks
            Sort each network's actors into this many unobserved groups, with an effect for each pair of
            groups.
        block_by
            Sort the actors into groups by this attribute, with an effect for each pair of groups.
        exposure
            For counts: a column of the ties to which the expected count is proportional, such as hours
            observed.
        priors
            The set of default priors: weak ones, or the classic ones of the R package HLSM.
        position_prior
            The shape and scale of the inverse gamma prior on the variance of the latent positions. Default:
            2 and 10, rescaled for continuous ties.
        position_variance
            Hold the variance of the latent positions at this value. Default: estimate it, or under classic
            priors hold it at 20.
        name
            The name under which the fit is stored. Default: that of the command, such as hlsm.
        loo
            Also store leave-one-out cross-validation (PSIS-LOO) for compare-models. It takes longer than
            WAIC, which is always stored.

        Returns
        -------
        MultilevelFit
            A fitted model of the ties within many networks: its posterior, predictions and diagnostics.

        Examples
        --------
        ::

            result = course.hlsm(seed=1)
            print(result)
        """

    @runs_job
    def hmmsbm(
        self,
        *,
        seed: int | None = None,
        chains: int = 4,
        warmup: int = 500,
        iterations: int = 1000,
        max_iterations: int = 50000,
        max_rhat: float = 1.01,
        min_ess: float = 400,
        network_covariates: str | Iterable[str] | None = (),
        absent: Literal["zero", "missing"] | None = None,
        standardize: bool = False,
        center: bool = True,
        groups: int = 3,
        directed: bool = True,
        coefficient_mean: float = 0,
        coefficient_variance: float = 4,
        effects: Literal["auto", "fixed", "intercept"] = "auto",
        between_prior: Sequence[float] = (2, 1),
        within_prior: Sequence[float] = (3, 1),
        across_prior: Sequence[float] = (1, 10),
        share_prior: float = 5,
        name: str | None = None,
        loo: bool = False,
    ) -> MultilevelFit:
        """Fit the hierarchical mixed membership block model to the ties.

        This runs the same job as `pathloom hmmsbm`, and stores its result in the graph.

        Parameters
        ----------
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        chains
            How many independent Markov chains to run. Convergence is judged by their agreement.
        warmup
            How many iterations tune each chain before its draws are kept.
        iterations
            How many iterations each chain runs after the warm-up, before convergence is first checked.
        max_iterations
            The most iterations of each chain. Chains that have not converged go on until this number.
        max_rhat
            A fit has converged only if no parameter's R-hat is above this. R-hat is 1 where the chains
            agree.
        min_ess
            A fit has converged only if every parameter has at least this bulk effective sample size.
        network_covariates
            Covariates that describe whole networks, such as a treatment.
        absent
            Whether a pair that is not listed has a tie of zero, or a missing one. Default: zero, but
            missing for continuous ties.
        standardize
            Give covariates of more than two values a mean of 0 and an SD of 1.
        center
            Subtract the mean from each covariate that lies far from 0, such as a year. Otherwise the prior
            of the intercept pulls that covariate's effect towards 0.
        groups
            How many groups of actors each network has.
        directed
            Treat a tie from a to b as different from a tie from b to a.
        coefficient_mean
            The prior mean of each covariate's effect on log mixing, which says how far actors belong to
            several groups.
        coefficient_variance
            The prior variance of each covariate's effect on log mixing.
        effects
            With intercept, networks differ in their mixing beyond their covariates; with fixed they do not.
            auto is intercept if there is a covariate.
        between_prior
            The shape and scale of the inverse gamma prior on the variance of log mixing over networks.
        within_prior
            The two shapes of the beta prior on the probability of a tie within a group.
        across_prior
            The two shapes of the beta prior on the probability of a tie across groups.
        share_prior
            The concentration of the Dirichlet prior on the groups' shares of a network. A larger value
            expects groups of more equal size.
        name
            The name under which the fit is stored. Default: that of the command, such as hlsm.
        loo
            Also store leave-one-out cross-validation (PSIS-LOO) for compare-models. It takes longer than
            WAIC, which is always stored.

        Returns
        -------
        MultilevelFit
            A fitted model of the ties within many networks: its posterior, predictions and diagnostics.

        Examples
        --------
        ::

            result = course.hmmsbm(seed=1)
            print(result)
        """

    @runs_job
    def p2(
        self,
        *,
        seed: int | None = None,
        chains: int = 4,
        warmup: int = 500,
        iterations: int = 1000,
        max_iterations: int = 50000,
        max_rhat: float = 1.01,
        min_ess: float = 400,
        network_covariates: str | Iterable[str] | None = (),
        absent: Literal["zero", "missing"] | None = None,
        standardize: bool = False,
        center: bool = True,
        covariates: str | Iterable[str] | None = (),
        sender_covariates: str | Iterable[str] | None = (),
        receiver_covariates: str | Iterable[str] | None = (),
        same: str | Iterable[str] | None = (),
        difference: str | Iterable[str] | None = (),
        effects: Literal["auto", "fixed", "random", "separate", "intercept"] = "intercept",
        intercept: float | None = None,
        coefficient_mean: float | None = None,
        coefficient_variance: float | None = None,
        between_prior: Sequence[float] | None = None,
        variance_prior: Sequence[float] | None = None,
        reciprocity_covariates: str | Iterable[str] | None = (),
        name: str | None = None,
        loo: bool = False,
    ) -> MultilevelFit:
        """Fit the multilevel p2 model to directed binary ties.

        This runs the same job as `pathloom p2`, and stores its result in the graph.

        Parameters
        ----------
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        chains
            How many independent Markov chains to run. Convergence is judged by their agreement.
        warmup
            How many iterations tune each chain before its draws are kept.
        iterations
            How many iterations each chain runs after the warm-up, before convergence is first checked.
        max_iterations
            The most iterations of each chain. Chains that have not converged go on until this number.
        max_rhat
            A fit has converged only if no parameter's R-hat is above this. R-hat is 1 where the chains
            agree.
        min_ess
            A fit has converged only if every parameter has at least this bulk effective sample size.
        network_covariates
            Covariates that describe whole networks, such as a treatment.
        absent
            Whether a pair that is not listed has a tie of zero, or a missing one. Default: zero, but
            missing for continuous ties.
        standardize
            Give covariates of more than two values a mean of 0 and an SD of 1.
        center
            Subtract the mean from each covariate that lies far from 0, such as a year. Otherwise the prior
            of the intercept pulls that covariate's effect towards 0.
        covariates
            Covariates that describe pairs of actors: further columns of the ties.
        sender_covariates
            Attributes of the actors, such as experience, that act on the ties that they send.
        receiver_covariates
            Attributes of the actors, such as experience, that act on the ties that they receive.
        same
            Attributes of the actors, such as the grade taught. Each gives a covariate that is 1 where the
            two actors of a pair have the same value.
        difference
            Numeric attributes of the actors, such as age. Each gives a covariate that is the absolute
            difference between the two actors of a pair.
        effects
            Coefficients are fixed (one for all networks), random (drawn from one population), separate
            (each network alone), or intercept (a random intercept and fixed slopes). auto is intercept if a
            covariate describes whole networks, as a treatment does, and else fixed.
        intercept
            Hold the intercept at this value. Default: estimate it.
        coefficient_mean
            The prior mean of each coefficient, or of its mean over networks. Default: 0, but for the
            intercept of continuous ties their mean.
        coefficient_variance
            The prior variance of each coefficient, or of its mean over networks. Default: 25 under weak
            priors, rescaled for continuous ties.
        between_prior
            The shape and scale of the inverse gamma prior on how much a coefficient varies over networks.
            Default: 2 and 1 under weak priors, rescaled for continuous ties.
        variance_prior
            The shape and scale of the inverse gamma prior on the sender, receiver, block and residual
            variances. Default: 2 and 1, rescaled for continuous ties.
        reciprocity_covariates
            Covariates of the model that also act on reciprocity. Each must be the same in both directions
            of a pair.
        name
            The name under which the fit is stored. Default: that of the command, such as hlsm.
        loo
            Also store leave-one-out cross-validation (PSIS-LOO) for compare-models. It takes longer than
            WAIC, which is always stored.

        Returns
        -------
        MultilevelFit
            A fitted model of the ties within many networks: its posterior, predictions and diagnostics.

        Examples
        --------
        ::

            result = course.p2(seed=1)
            print(result)
        """

    @runs_job
    def srm(
        self,
        *,
        seed: int | None = None,
        chains: int = 4,
        warmup: int = 500,
        iterations: int = 1000,
        max_iterations: int = 50000,
        max_rhat: float = 1.01,
        min_ess: float = 400,
        network_covariates: str | Iterable[str] | None = (),
        absent: Literal["zero", "missing"] | None = None,
        standardize: bool = False,
        center: bool = True,
        covariates: str | Iterable[str] | None = (),
        sender_covariates: str | Iterable[str] | None = (),
        receiver_covariates: str | Iterable[str] | None = (),
        same: str | Iterable[str] | None = (),
        difference: str | Iterable[str] | None = (),
        effects: Literal["auto", "fixed", "random", "separate", "intercept"] = "intercept",
        intercept: float | None = None,
        coefficient_mean: float | None = None,
        coefficient_variance: float | None = None,
        between_prior: Sequence[float] | None = None,
        variance_prior: Sequence[float] | None = None,
        name: str | None = None,
        loo: bool = False,
    ) -> MultilevelFit:
        """Fit the multilevel social relations model to directed ratings.

        This runs the same job as `pathloom srm`, and stores its result in the graph.

        Parameters
        ----------
        seed
            The seed of the random numbers. The same seed gives the same result on any number of workers. By
            default each run takes a new seed.
        chains
            How many independent Markov chains to run. Convergence is judged by their agreement.
        warmup
            How many iterations tune each chain before its draws are kept.
        iterations
            How many iterations each chain runs after the warm-up, before convergence is first checked.
        max_iterations
            The most iterations of each chain. Chains that have not converged go on until this number.
        max_rhat
            A fit has converged only if no parameter's R-hat is above this. R-hat is 1 where the chains
            agree.
        min_ess
            A fit has converged only if every parameter has at least this bulk effective sample size.
        network_covariates
            Covariates that describe whole networks, such as a treatment.
        absent
            Whether a pair that is not listed has a tie of zero, or a missing one. Default: zero, but
            missing for continuous ties.
        standardize
            Give covariates of more than two values a mean of 0 and an SD of 1.
        center
            Subtract the mean from each covariate that lies far from 0, such as a year. Otherwise the prior
            of the intercept pulls that covariate's effect towards 0.
        covariates
            Covariates that describe pairs of actors: further columns of the ties.
        sender_covariates
            Attributes of the actors, such as experience, that act on the ties that they send.
        receiver_covariates
            Attributes of the actors, such as experience, that act on the ties that they receive.
        same
            Attributes of the actors, such as the grade taught. Each gives a covariate that is 1 where the
            two actors of a pair have the same value.
        difference
            Numeric attributes of the actors, such as age. Each gives a covariate that is the absolute
            difference between the two actors of a pair.
        effects
            Coefficients are fixed (one for all networks), random (drawn from one population), separate
            (each network alone), or intercept (a random intercept and fixed slopes). auto is intercept if a
            covariate describes whole networks, as a treatment does, and else fixed.
        intercept
            Hold the intercept at this value. Default: estimate it.
        coefficient_mean
            The prior mean of each coefficient, or of its mean over networks. Default: 0, but for the
            intercept of continuous ties their mean.
        coefficient_variance
            The prior variance of each coefficient, or of its mean over networks. Default: 25 under weak
            priors, rescaled for continuous ties.
        between_prior
            The shape and scale of the inverse gamma prior on how much a coefficient varies over networks.
            Default: 2 and 1 under weak priors, rescaled for continuous ties.
        variance_prior
            The shape and scale of the inverse gamma prior on the sender, receiver, block and residual
            variances. Default: 2 and 1, rescaled for continuous ties.
        name
            The name under which the fit is stored. Default: that of the command, such as hlsm.
        loo
            Also store leave-one-out cross-validation (PSIS-LOO) for compare-models. It takes longer than
            WAIC, which is always stored.

        Returns
        -------
        MultilevelFit
            A fitted model of the ties within many networks: its posterior, predictions and diagnostics.

        Examples
        --------
        ::

            result = course.srm(seed=1)
            print(result)
        """

    @runs_job
    def compare_models(
        self, *, models: str | Iterable[str] | None = (), criterion: Literal["waic", "loo"] = "waic"
    ) -> ModelComparison:
        """Rank stored models of the ties by how well they predict.

        This runs the same job as `pathloom compare-models`.

        Parameters
        ----------
        models
            The names of the stored fits to compare. Default: all.
        criterion
            How predictions are scored: by WAIC, or by leave-one-out cross-validation (loo), which needs
            fits that were made with the option loo.

        Returns
        -------
        ModelComparison
            Fits of the same ties, ranked by how well they would predict a pair that they had not seen.

        Examples
        --------
        ::

            result = course.compare_models()
            print(result)
        """

    @runs_job
    def draws(self, *, model: str | None = None) -> Draws:
        """Export the posterior draws of a model of ties, with --json.

        This runs the same job as `pathloom draws`.

        Parameters
        ----------
        model
            The name of the stored fit. Default: the only one.

        Returns
        -------
        Draws
            The posterior draws of one stored fit.

        Examples
        --------
        ::

            result = course.draws()
            print(result)
        """

    @runs_job
    def alerts(
        self,
        *,
        alpha: float = 0.05,
        looks: int = 12,
        min_move: float = 0.05,
        min_actors: int = 5,
        network: str = "default",
        as_of: str | date | None = None,
    ) -> Alerts:
        """Look at each course's new weeks for a change of behaviour, a new state, a fall in activity and
        missing data.

        This runs the same job as `pathloom alerts`, and stores its result in the graph.

        Parameters
        ----------
        alpha
            The error budget: the chance of a false alert of change in any course, in any week of a term.
        looks
            How many weekly looks a term has, which share the error budget.
        min_move
            A change counts only if an edge's probability moves by this much: 0.05 is five percentage
            points.
        min_actors
            The fewest learners who must use a new state, or be active in a usual week, for an alert of a
            new state or of a fall in activity.
        network
            The network whose state map, filters and gap the alerts take. It need not be split.
        as_of
            The date that stands in for today, such as 2026-10-26. Later weeks are not looked at.

        Returns
        -------
        Alerts
            A dataset's alerts. `to_frame()` has a row for each so far, newest first, and says which are
            `new`.

        Examples
        --------
        ::

            result = course.alerts()
            print(result)
        """

    @runs_job
    def refresh(self, *, name: str | Iterable[str] | None = ()) -> Refreshed:
        """Compute every stale result again, from its recorded options and seed.

        This runs the same job as `pathloom refresh`, and stores its result in the graph.

        Parameters
        ----------
        name
            Refresh only these networks, comparisons or models, and what rests on them. Default: all.

        Returns
        -------
        Refreshed
            What `refresh` did. `to_frame()` has a row for each command that was due, in the order of the
            work.

        Examples
        --------
        ::

            result = course.refresh()
            print(result)
        """
