"""Read an event log into memory, or see first how it would be read."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal, TypeAlias

from pathloom.analyses.core.options import several
from pathloom.analyses.core.result import warn
from pathloom.analyses.data.events import Events
from pathloom.api.public import given, public
from pathloom.errors import InputError
from pathloom.loaders.events.inspection import Inspection, inspect_source
from pathloom.loaders.events.options import MISSING_LABELS, Format, ReadOptions
from pathloom.loaders.events.read import read_source
from pathloom.loaders.tables.options import SourceOptions
from pathloom.loaders.tables.sources import Source
from pathloom.service.database.home import pseudonym_key
from pathloom.service.engine.spellings import spelled_out

Column: TypeAlias = str | int
"""A column's name. In a table without a header, the names are 1, 2, 3 and so on."""
Columns: TypeAlias = Column | Iterable[Column] | None
Labels: TypeAlias = str | float | Iterable[str | float] | None
Layout: TypeAlias = Format | Literal["one-hot", "one_hot"]
Gap: TypeAlias = float | Literal["auto"] | str | timedelta | None
"""Seconds, a text such as "15m", "none" or "auto", or a timedelta. None is no gap."""

TABLE_KEYWORDS = (
    "actors",
    "actors_id",
    "actors_columns",
    "actors_encoding",
    "actors_delimiter",
    "actors_sheet",
    "courses",
    "enrolments",
)


@public(ReadOptions)
def read_events(
    source: Source,
    *,
    actor: Columns = (),
    action: Column | None = None,
    time: Column | None = None,
    end: Column | None = None,
    session: Columns = (),
    order: Column | None = None,
    row_order: Literal["auto", "oldest-first", "newest-first"] = "auto",
    course: Column | None = None,
    event_id: Column | None = None,
    keep: Columns = (),
    attr: Columns = (),
    format: Layout = "auto",
    layout: Layout | None = None,
    header: bool = True,
    columns: Columns = (),
    separator: str | None = None,
    fill_down: bool | None = None,
    one_stream: bool = False,
    gap: Gap = "auto",
    timezone: str = "UTC",
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = "auto",
    time_format: str | None = None,
    time_unit: Literal["auto", "s", "ms", "us", "ns", "min", "h", "d", "excel"] = "auto",
    language: str | None = None,
    missing: Labels = MISSING_LABELS,
    drop_missing: bool | None = None,
    collapse_repeats: bool | None = None,
    exact_labels: bool = False,
    keep_system: bool = False,
    lifecycle: str = "auto",
    verb_ids: bool = False,
    pseudonymise: bool | None = None,
    skip_unreadable: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    sheet: str | int | None = None,
    actors: Source | None = None,
    actors_id: str | Iterable[str] | None = None,
    actors_columns: str | Iterable[str] = (),
    actors_encoding: str | None = None,
    actors_delimiter: str | None = None,
    actors_sheet: str | int | None = None,
    courses: Source | None = None,
    enrolments: Source | None = None,
) -> Events:
    """Read an event log from a file or a DataFrame.

    A known format, such as a Moodle download, needs no options, and nor do columns with usual names, such as
    `student` and `timestamp`. What was assumed is given as a warning, and kept in `origin.notes`.

    Parameters
    ----------
    source
        The path of a file, a DataFrame, an Arrow table, a list of dicts, or a list of lists of states.
    layout
        Another word for `format`.
    actors
        A file or a DataFrame of facts about the actors, such as their grades, with a row for each. Its
        columns can then be used in `where`, `by` and `outcome`. A load stores them too.
    actors_id
        The column of `actors` that holds the ids. By default it is named as in the log, or has a usual name.
        Several columns, or "First name+Last name", are joined by spaces.
    actors_columns
        The columns of `actors` to take. By default, all but names, addresses and free text.
    actors_encoding, actors_delimiter, actors_sheet
        How the file `actors` was saved, as `encoding`, `delimiter` and `sheet` say of the log.
    courses
        A file or a DataFrame with a row for each course: its id, its name, and facts such as its term.
    enrolments
        A file or a DataFrame with a row for each person in a course: their role, and facts such as a grade.
        Networks then leave each course's staff out. The facts of both tables can be used in `where`, `by`
        and `outcome`, and a load stores them too.

    Returns
    -------
    Events
        What `build_network` and `Dataset.load` take. `to_frame()` has a row for each event, and
        `origin.set_aside` lists the rows that gave no event, with the reason. An analysis in memory can use
        any column of the source, but a load stores only the further columns that `keep` and `attr` name.

    Examples
    --------
    >>> import pandas as pd
    >>> import pathloom
    >>> log = pd.DataFrame({
    ...     "who": ["Ann", "Ann", "Bo", "Bo"],
    ...     "what": ["Read", "Quiz", "Read", "Forum"],
    ...     "when": ["2025-03-03 09:00", "2025-03-03 09:05", "2025-03-03 10:00", "2025-03-03 10:02"],
    ... })
    >>> pathloom.read_events(log, actor="who", action="what", time="when").to_frame()
      actor action                      time
    0   Ann   Read 2025-03-03 09:00:00+00:00
    1   Ann   Quiz 2025-03-03 09:05:00+00:00
    2    Bo   Read 2025-03-03 10:00:00+00:00
    3    Bo  Forum 2025-03-03 10:02:00+00:00
    """
    tables = {name: value for name, value in locals().items() if name in TABLE_KEYWORDS}
    events = read_source(source, _read_options(locals()), key=pseudonym_key, other_columns=True)
    warn(events.origin.notes)
    return with_tables(events, **tables)


def with_tables(
    events: Events,
    *,
    actors: Source | None = None,
    actors_id: str | Iterable[str] | None = None,
    actors_columns: str | Iterable[str] = (),
    actors_encoding: str | None = None,
    actors_delimiter: str | None = None,
    actors_sheet: str | int | None = None,
    courses: Source | None = None,
    enrolments: Source | None = None,
) -> Events:
    """The events with the facts in any of these tables. What is doubtful in a table is warned of."""
    how_saved = {"encoding": actors_encoding, "delimiter": actors_delimiter, "sheet": actors_sheet}
    saved: dict[str, Any] = {name: value for name, value in how_saved.items() if value is not None}
    known_notes = len(events.origin.notes)
    if courses is not None or enrolments is not None:
        from pathloom.loaders.courses.join import with_course_facts

        events = with_course_facts(events, courses, enrolments, pseudonym_key)
    if actors is not None:
        from pathloom.loaders.actors.join import join_actor_table

        id_columns = "+".join(map(str, several(actors_id)))
        events = join_actor_table(
            events, actors, id_columns, [*several(actors_columns)], SourceOptions(**saved)
        )
    elif actors_id or actors_columns or saved:
        raise InputError("The options that begin with actors_ describe a table of facts. Give it as actors.")
    warn(events.origin.notes[known_notes:])
    return events


@public(ReadOptions)
def inspect(
    source: Source,
    *,
    actor: Columns = (),
    action: Column | None = None,
    time: Column | None = None,
    end: Column | None = None,
    session: Columns = (),
    order: Column | None = None,
    row_order: Literal["auto", "oldest-first", "newest-first"] = "auto",
    course: Column | None = None,
    event_id: Column | None = None,
    keep: Columns = (),
    attr: Columns = (),
    format: Layout = "auto",
    layout: Layout | None = None,
    header: bool = True,
    columns: Columns = (),
    separator: str | None = None,
    fill_down: bool | None = None,
    one_stream: bool = False,
    gap: Gap = "auto",
    timezone: str = "UTC",
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = "auto",
    time_format: str | None = None,
    time_unit: Literal["auto", "s", "ms", "us", "ns", "min", "h", "d", "excel"] = "auto",
    language: str | None = None,
    missing: Labels = MISSING_LABELS,
    drop_missing: bool | None = None,
    collapse_repeats: bool | None = None,
    exact_labels: bool = False,
    keep_system: bool = False,
    lifecycle: str = "auto",
    verb_ids: bool = False,
    pseudonymise: bool | None = None,
    skip_unreadable: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    sheet: str | int | None = None,
) -> Inspection:
    """Say what a load would make of a source, and what would stop it. Nothing is stored.

    The options are those of `read_events`. Only a source that cannot be opened raises an error.

    Parameters
    ----------
    source
        The path of a file, a DataFrame, an Arrow table, a list of dicts, or a list of lists of states.
    layout
        Another word for `format`.

    Returns
    -------
    Inspection
        Print it for a summary. `problems` holds what would stop a load, and `suggestions` the columns that
        may be the actor, the action or the time. Its counts are None if the source needs more options.

    Examples
    --------
    >>> import pandas as pd
    >>> import pathloom
    >>> log = pd.DataFrame({
    ...     "student": ["Ann", "Ann", "Ann"],
    ...     "activity": ["Read", "Quiz", "Read"],
    ...     "time": ["2025-03-03 09:00", "2025-03-03 09:05", "2025-03-04 09:00"],
    ... })
    >>> found = pathloom.inspect(log)
    >>> found.roles
    {'actor': ['student'], 'action': 'activity', 'time': 'time'}
    >>> found.events, found.sessions, found.transitions, found.problems
    (3, 2, 1, ())
    """
    return inspect_source(source, _read_options(locals()), key=pseudonym_key)


def _read_options(arguments: Mapping[str, Any]) -> ReadOptions:
    options = given(arguments, ReadOptions)
    if arguments["layout"] is not None:
        options["layout"] = arguments["layout"]
    return ReadOptions(**spelled_out(options))
