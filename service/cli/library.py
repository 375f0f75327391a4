"""Commands that query the graph."""

import json
from typing import Any

import click

from pathloom.errors import InputError
from pathloom.service.cli.jobs import connected
from pathloom.service.cli.output import json_option, show, show_frame


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"A parameter is NAME=TEXT, or NAME:=JSON for a number or a list; got {text!r}.")
    if not name.endswith(":"):
        return name, value
    try:
        return name[:-1], json.loads(value)
    except ValueError:
        raise InputError(
            f"The value of {name[:-1]} is not JSON: {value!r}. For text, write = and not :=."
        ) from None


@click.command()
@click.argument("query")
@click.option(
    "--param", "parameters", multiple=True, metavar="NAME=TEXT", help="A $parameter. NAME:=5 gives JSON."
)
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), default=300, help="Stop after this many seconds."
)
@json_option
def query(query: str, parameters: tuple[str, ...], timeout: float, as_json: bool) -> None:
    """Run read-only Cypher."""
    values = dict(map(_parameter, parameters))
    with connected() as connection:
        columns, rows = connection.rows(query, values, timeout)
    if as_json:
        show("", [dict(zip(columns, row, strict=True)) for row in rows], as_json)
    else:
        import pandas as pd

        show_frame(pd.DataFrame(rows, columns=columns), "No rows.", as_json)
