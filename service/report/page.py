"""The page's template, and how it shows a value."""

from typing import Any

import jinja2
import numpy as np
import pandas as pd

from pathloom.analyses.core.naming import short_name
from pathloom.analyses.core.result import short_number
from pathloom.service.report.section import Figure

_HEADINGS = {
    "source": "from",
    "target": "to",
    "initial": "share of starts",
    "ci_lower": "lower limit",
    "ci_upper": "upper limit",
    "diff": "difference",
    "p_adjusted": "adjusted p",
    "significant": "clear",
}
"""What the page calls some columns. The CSV files keep the names that Python and the graph use."""
_OF_EVENTS = {"state": "activity", "actors": "students"}


def environment_of(package: str) -> jinja2.Environment:
    """The templates in a package's folder. They escape every value, and refuse a name that is undefined."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )


def template() -> jinja2.Template:
    environment = environment_of("pathloom.service.report")
    environment.finalize = _with_short_names
    environment.filters |= {"cell": _cell, "cells": _cells, "heading": _heading}
    environment.tests |= {
        "figure": lambda part: isinstance(part, Figure),
        "numeric": pd.api.types.is_numeric_dtype,
    }
    return environment.get_template("page.html")


def _with_short_names(value: Any) -> Any:
    """Whatever the page says, it calls Moodle's events by their short names. Markup is left as it is."""
    return short_name(value) if isinstance(value, str) and not hasattr(value, "__html__") else value


def _heading(column: object, of_events: bool = False) -> str:
    name = (_HEADINGS | _OF_EVENTS if of_events else _HEADINGS).get(str(column), str(column))
    return name.replace("ci_", "CI ").replace("_rsp", " RSP").replace("_", " ")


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
