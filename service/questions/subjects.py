"""Find the figure or the table that a download asks for, in a job's answer or in a stored result."""

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import pandas as pd
from pydantic import Field

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.plot_options import PlotOptions
from pathloom.analyses.core.result import Result
from pathloom.cypher.database import Row
from pathloom.errors import InputError, unknown
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.features.catalog import job_named
from pathloom.service.privacy.view import View
from pathloom.service.questions.fields import fields_of
from pathloom.service.questions.wording import words
from pathloom.service.report.section import Figure, Part, Table, sections_of

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

FileType = Literal["svg", "png", "pdf"]
MEDIA_TYPES: Mapping[FileType, str] = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
_LARGEST_PNG = 500
"""In square inches, which at 300 dots an inch take 180 MB."""
_USUAL_VALUES = {
    "layout": ("circle", "spring", "type"),
    "labels": ("all", "states", "numbers"),
    "node_size": ("in_strength", "out_strength"),
}


class Subject(Options):
    """What is to be saved."""

    answer: str | None = Field(default=None, description="In `pathloom app`: the id of a job that has run.")
    network: str = Field(default=DEFAULT_NETWORK, description="A network, a comparison or a model.")
    section: int | None = Field(
        default=None, ge=0, description="A section of its findings, from 0. Default: the result itself."
    )
    part: int = Field(default=0, ge=0, description="A part of that section, from 0, counting its figures.")


def _part(view: View, section: int, part: int) -> Part:
    try:
        return sections_of(view)[section].parts[part]
    except IndexError:
        raise InputError(f"The findings have no part {part} in section {section}. Read them again.") from None


def _require_shown(view: View) -> None:
    if view.withheld:
        raise InputError(f"This is withheld. {view.why_withheld}")


def stored_drawing(view: View, subject: Subject) -> "Drawing":
    """The figure of the findings that is asked for, or else the first that the result's own job draws."""
    _require_shown(view)
    if subject.section is None:
        sections = (make(view) for make in job_named(view["job"]).sections() if view.runs)
        parts = [part for section in sections if section for part in section.parts]
    else:
        parts = [_part(view, subject.section, subject.part)]
    for part in parts:
        if isinstance(part, Figure):
            return part.drawing
    raise InputError("This has no figure.")


def stored_table(view: View, subject: Subject, name: str | None) -> tuple[str, pd.DataFrame]:
    """A table of the findings, or else the result's edges or states, with its name."""
    _require_shown(view)
    if subject.section is not None:
        part = _part(view, subject.section, subject.part)
        if not isinstance(part, Table):
            raise InputError("This part of the findings is no table.")
        return part.name, part.frame
    tables = {"edges": view.edges.drop(columns="directed"), "states": view.states}
    name = name or "edges"
    if name not in tables:
        raise unknown("table", name, tables)
    return name, tables[name]


def picture(drawing: "Drawing", options: PlotOptions, file_type: FileType) -> bytes:
    """The file that `--plot` would write with these options."""
    given = options.but(kind=None).given()
    if file_type == "svg":
        return drawing.svg(**given).encode()
    file = io.BytesIO()
    figure = drawing.plot(**given)
    if file_type == "png" and figure.get_figwidth() * figure.get_figheight() > _LARGEST_PNG:
        raise InputError(
            f"A PNG has at most {_LARGEST_PNG} square inches. Make it smaller, or take SVG or PDF."
        )
    figure.savefig(file, format=file_type)
    return file.getvalue()


def plot_fields(drawing: "Drawing", result: Result | None) -> list[Row]:
    """The plot options that apply to a drawing. Only a `result` in memory can be drawn in another kind."""
    kinds = [*result.plot_kinds()] if result is not None else []
    choices = {**_USUAL_VALUES, "kind": kinds}
    applying = {"title", "figsize", *(drawing.takes - {"kind"}), *(["kind"] if kinds else [])}
    return [
        field.offering({one: words(one) for one in choices.get(name, ())}, open=name != "kind").shown()
        for name, field in fields_of(PlotOptions).items()
        if name in applying
    ]
