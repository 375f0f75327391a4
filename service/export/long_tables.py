"""A few long tables for Power BI and Excel. Their names and columns are the same for every dataset."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

import pandas as pd

from pathloom.analyses.alerts.alert import Alert
from pathloom.analyses.core.csv_out import write_csv
from pathloom.analyses.core.naming import short_names
from pathloom.analyses.data.columns import PERIODS
from pathloom.course_key import CourseKey
from pathloom.cypher.database import Row
from pathloom.cypher.faculty import read_course_weeks
from pathloom.cypher.history import read_said
from pathloom.cypher.views import read_analyses
from pathloom.cypher.writer import Writer
from pathloom.service.export.options import LONG_TABLES
from pathloom.service.privacy import long_tables as rows
from pathloom.service.privacy.alerts import shown_alerts
from pathloom.service.privacy.course_pages import ShownCourse, ShownFaculty, shown_courses
from pathloom.service.privacy.view import View, with_graphs
from pathloom.service.report.files import drafting, replace_together

WHOLE_PERIOD = "all"
_OF_THE_PAGES = {"network", "among"}
"""What these store is in the other tables, or in the findings."""


def long_tables(
    writer: Writer,
    dataset: Row,
    views: Sequence[View],
    min_actors: int,
    *,
    faculty: ShownFaculty | None = None,
    job: str | None = None,
) -> dict[str, pd.DataFrame]:
    """Each table of `LONG_TABLES`, from the gate's views of some results.

    `faculty` is what a report by course has just shown. With `job`, the findings are only that job file's.
    """
    database = writer.database
    name = dataset["name"]
    named = with_graphs([view for view in views if not view.unnamed and view.stored_network.kind != "Model"])
    by_course = _whole_courses(views)
    if faculty is None and dataset.get("timed") and "course_column" in dataset:
        stored = read_course_weeks(database, dataset)
        faculty = shown_courses(writer, stored, by_course, (), min_actors=min_actors)
    courses = faculty.courses if faculty else []

    shown = [view for view in named if not view.withheld]
    analyses = read_analyses(database, [view.stored_network.handle for view in shown])
    analysed = [
        view
        for view in shown
        if view["method"] != "relative" or analyses[view.stored_network.handle] - _OF_THE_PAGES
    ]
    networks = _networks(named, CourseKey.stored(dataset), min_actors)
    states, edges = rows.states_and_edges(
        [one for one in shown if one.stored_network.kind == "Network"], min_actors
    )
    weekly_states, weekly_edges = rows.weekly_shares(courses, by_course, min_actors)
    labels = short_names(states["state"].unique())
    said = read_said(database, name, job, min_actors)
    places = networks[["network", "course", "period"]]
    tables = {
        "courses": _courses(courses),
        "weeks": _weeks(courses),
        "networks": networks,
        "states": places.merge(states.assign(label=[labels.get(state, state) for state in states["state"]])),
        "edges": places.merge(edges),
        "measures": places.merge(rows.measures(analysed, min_actors)),
        "weekly_states": weekly_states,
        "weekly_edges": weekly_edges,
        "alerts": _alerts(shown_alerts(database, name, min_actors)),
        "findings": pd.DataFrame(
            said, columns=["edition", "day", "course", "monday", "kind", "new", "text", "trust"]
        ),
    }
    return {
        name: _with_period(tables[name]).reindex(columns=columns) for name, columns in LONG_TABLES.items()
    }


def save_tables(tables: Mapping[str, pd.DataFrame], out: Path) -> list[Path]:
    """Replace the tables in a folder, all or none."""
    with drafting(out) as draft:
        moves = {file: out / file.name for file in write_tables(tables, draft)}
        replace_together(draft, moves)
    return list(moves.values())


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> list[Path]:
    files = [folder / f"{name}.csv" for name in tables]
    for table, file in zip(tables.values(), files, strict=True):
        write_csv(table, file)
    return files


def _whole_courses(views: Sequence[View]) -> dict[str, View]:
    """By course, the networks of the first split that has each course's plain probabilities."""
    whole = [view for view in views if view["course"] and view["split"] and view["method"] == "relative"]
    first = min(whole, key=lambda view: bool(view["filter"]), default=None)
    return {view["course"]: view for view in whole if first and view["split"] == first["split"]}


def _with_period(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the name of each row's week, if it has their Mondays."""
    if "monday" not in table or table["monday"].isna().all():
        return table
    mondays = table["monday"].astype("category")
    return table.assign(
        period=mondays.map(lambda day: f"{date.fromisoformat(day):%G-W%V}", na_action="ignore")
    )


def _networks(views: Sequence[View], key: CourseKey, min_actors: int) -> pd.DataFrame:
    described = []
    for view in views:
        stored = view.stored_network.properties
        by = {name[3:]: str(value) for name, value in stored.items() if name.startswith("by_")}
        course = view["course"] or next((value for name, value in by.items() if key.is_named(name)), None)
        periods = (value for name, value in by.items() if name.casefold() in (*PERIODS, "period"))
        described.append(
            {
                "network": view["name"],
                "course": course,
                "period": next(periods, WHOLE_PERIOD),
                "kind": view.stored_network.kind.lower(),
                "sequences": view["n_sequences"],
                "withheld": view.why_withheld,
                **{name: view[name] for name in ("group", "method", "actors", "events", "stale")},
                **{name: view[name] and str(view[name]) for name in ("first_day", "last_day")},
            }
        )
    frame = pd.DataFrame(described, columns=LONG_TABLES["networks"])
    counts = {name: rows.about(frame[name], min_actors) for name in ("actors", "events", "sequences")}
    return frame.assign(**counts)


def _courses(courses: Sequence[ShownCourse]) -> pd.DataFrame:
    described = [
        [course.id, course.name, course.code, course.term, course.enrolled, course.held_back]
        for course in courses
    ]
    return pd.DataFrame(described, columns=LONG_TABLES["courses"]).astype({"enrolled": "Int64"})


def _weeks(courses: Sequence[ShownCourse]) -> pd.DataFrame:
    counts = ["active_min", "active_max", "events_each"]
    weeks = [
        [course.id, str(week.monday), week.missing]
        + ([None] * len(counts) if week.missing else [week.fewest, week.most, week.events_each])
        for course in courses
        for week in course.weeks
    ]
    frame = pd.DataFrame(weeks, columns=["course", "monday", "missing", *counts])
    return frame.astype(dict.fromkeys(counts, "Int64"))


def _alerts(alerts: Sequence[Alert]) -> pd.DataFrame:
    """An alert of many courses has a row for each."""
    return pd.DataFrame(
        alert.as_dict() | {"alert": alert.id, "course": course, "monday": str(alert.week)}
        for alert in alerts
        for course in alert.courses or [alert.course]
    )
