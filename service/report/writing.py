"""Gather the sections, and write the page and its tables."""

import pkgutil
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from pathloom.analyses.result import short_number
from pathloom.cypher.database import Database
from pathloom.cypher.datasets import list_datasets, require_dataset
from pathloom.cypher.networks import Owner, list_owners, named
from pathloom.cypher.views import read_loads, server_version
from pathloom.cypher.writer import Writer
from pathloom.errors import unknown
from pathloom.loaders.csv_out import write_csv
from pathloom.service.catalog import jobs
from pathloom.service.catalog.networks import DEFAULT_NETWORK
from pathloom.service.progress import progress
from pathloom.service.report.health import health, tiles
from pathloom.service.report.options import ReportOptions
from pathloom.service.report.section import Figure, Section, Table
from pathloom.service.report.view import View

PAGE, TABLES = "report.html", "report-tables"


@dataclass(frozen=True)
class Report:
    report: Path
    tables: list[Path]
    left_out: dict[str, int]
    """How many states, edges and groups rest on too few actors to be shown."""
    stale: list[str]

    def __str__(self) -> str:
        lines = [f"Wrote {self.report}, and {len(self.tables)} tables in {self.report.parent / TABLES}."]
        if any(self.left_out.values()):
            lines.append(f"Left out as resting on too few actors: {_counted(self.left_out)}.")
        if self.stale:
            lines.append(f"Marked as stale: {', '.join(self.stale)}.")
        return "\n".join(lines)


@dataclass
class _Chapter:
    name: str
    """What its tables are named for."""
    sections: list[Section]
    stale: bool = False
    left_out: str = ""
    versions: set[str] = field(default_factory=set)
    heading: str = "{}"

    @property
    def title(self) -> str:
        return self.heading.format(self.name)

    @property
    def method(self) -> str:
        return " ".join(section.method for section in self.sections if section.method)


def write_report(
    database: Database, name: str, out: Path, options: ReportOptions, *, nothing_new: bool = False
) -> Report:
    require_dataset(database, name)
    with Writer(database, name):  # held only to read one whole state of the dataset
        owners = _chosen(list_owners(database, name), options.network)
        views = [View(database, owner, options.min_actors) for owner in owners]
        shown = [view for view in views if not view.too_small]
        chapters = [_chapter(view) for view in shown]
        titles = Counter(chapter.title for chapter in chapters)
        for chapter, view in zip(chapters, shown, strict=True):
            if titles[chapter.title] > 1:
                chapter.name += f" ({view['split'] or view.owner.name})"
        loads = read_loads(database, name)
        [totals] = [row for row in list_datasets(database) if row["dataset"] == name]

    stale = [view.owner.name for view in shown if view.owner.stale]
    states, edges = (sum(view.left_out[part] for view in shown) for part in (0, 1))
    left_out = {"states": states, "edges": edges, "groups": len(views) - len(shown)}
    opening = _Chapter("", [health(loads, len(stale), nothing_new=nothing_new)])
    files = _table_files([opening, *chapters])
    figures = [part for _, part in _parts(chapters) if isinstance(part, Figure)]
    with progress("Drawing", len(figures)) as advance:

        def draw(figure: Figure) -> str:
            advance(1)
            return figure.drawing.svg()

        page = _template().render(
            title=options.title or name,
            written=datetime.now().astimezone(),
            totals=totals,
            tiles=tiles(totals, loads),
            opening=opening,
            chapters=chapters,
            left_out=_counted(left_out),
            min_actors=options.min_actors,
            files=files,
            folder=TABLES,
            draw=draw,
            versions=sorted(
                {used for chapter in chapters for used in chapter.versions} or {version("pathloom")}
            ),
            libraries={
                "Neo4j": server_version(database),
                "NumPy": version("numpy"),
                "Numba": version("numba"),
            },
        )
    _save(out, page, files)
    return Report(out / PAGE, [out / TABLES / file for file in files.values()], left_out, stale)


def _chosen(owners: list[Owner], names: tuple[str, ...]) -> list[Owner]:
    for name in names:
        if not named(owners, name):
            raise unknown("network", name, [owner.name for owner in owners])
    if names:
        return list({owner.name: owner for name in names for owner in named(owners, name)}.values())
    return sorted(owners, key=_place)


def _place(owner: Owner) -> tuple[bool, ...]:
    """What changed, the default network, other networks, comparisons and models, and last the groups."""
    own = owner.properties
    lesser = owner.kind != "Network" or "derived_from" in own
    return own.get("job") != "changes", owner.name != DEFAULT_NETWORK, "group" in own, lesser


def _chapter(view: View) -> _Chapter:
    places = dict.fromkeys(place for job in jobs().values() for place in job.sections)
    made = [pkgutil.resolve_name(f"pathloom.service.report.sections.{place}")(view) for place in places]
    left_out = _counted(dict(zip(("states", "edges"), view.left_out, strict=True)))
    versions = {run["version"] for run in view.runs.values()}
    sections = [section for section in made if section]
    return _Chapter(_name(view), sections, view.owner.stale, left_out, versions, jobs()[view["job"]].title)


def _name(view: View) -> str:
    name = view.owner.name
    if view["job"] == "changes":
        return "What changed since the last period"
    if view.owner.kind == "Comparison" and view["group_a"]:
        return f"{view['group_a']} against {view['group_b']}"
    if view["group_by"]:
        return f"{view['group_by']}: {view['group']}"
    whole = view["job"] == "network" and name == DEFAULT_NETWORK and not view["filter"]
    return "All the data" if whole else name


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(
        f"{count:,} {kind[:-1] if count == 1 else kind}" for kind, count in counts.items() if count
    )


def _parts(chapters: list[_Chapter]) -> Iterator[tuple[_Chapter, str | Figure | Table]]:
    return ((chapter, part) for chapter in chapters for section in chapter.sections for part in section.parts)


def _table_files(chapters: list[_Chapter]) -> dict[Table, str]:
    files: dict[Table, str] = {}
    taken: set[str] = set()
    for chapter, part in _parts(chapters):
        if isinstance(part, Table):
            stem = re.sub(r"\W+", "-", f"{chapter.name[:50]} {part.name}".lower()).strip("-")
            files[part] = f"{stem}-{len(files)}.csv" if stem in taken else f"{stem}.csv"
            taken.add(stem)
    return files


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if pd.isna(value):
        return ""
    return short_number(float(value)) if isinstance(value, int | float | np.number) else str(value)


def _cells(frame: pd.DataFrame) -> list[tuple[str, ...]]:
    """A column of rounded numbers, such as percentages, keeps its one or two decimals in every row."""
    shown = []
    for _, column in frame.items():
        known = column.dropna() if column.dtype.kind == "f" else None
        places = None if known is None else next((n for n in range(3) if known.round(n).equals(known)), None)
        shown.append(
            [f"{value:,.{places}f}" if places and pd.notna(value) else _cell(value) for value in column]
        )
    return list(zip(*shown, strict=True))


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pathloom.service.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"cell": _cell, "cells": _cells}
    environment.tests |= {
        "figure": lambda part: isinstance(part, Figure),
        "numeric": pd.api.types.is_numeric_dtype,
    }
    return environment.get_template("page.html")


def _save(out: Path, page: str, files: dict[Table, str]) -> None:
    """All is drafted first, so a failure leaves the last report whole. Its other tables are removed, as
    they may show what this one leaves out."""
    (out / TABLES).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".draft-") as folder:
        draft = Path(folder)
        (draft / PAGE).write_text(page, encoding="utf-8")
        for table, file in files.items():
            write_csv(table.frame, draft / file)
        for old in (out / TABLES).glob("*.csv"):
            old.unlink()
        for file in files.values():
            (draft / file).replace(out / TABLES / file)
        (draft / PAGE).replace(out / PAGE)
