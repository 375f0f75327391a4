"""Commands that query the graph."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from pathloom.analyses.core.naming import short_name
from pathloom.analyses.core.wording import counted
from pathloom.cypher import library
from pathloom.cypher.library.guessing import guessed
from pathloom.errors import InputError
from pathloom.service.cli.connecting import database_alone
from pathloom.service.cli.output import ROWS_SHOWN, check_csv_file, json_option, say, show

_param_option = click.option(
    "--param",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    help="The value of a $parameter of the query. NAME:=JSON gives it an exact type.  [repeatable]",
)


def _parameters(pairs: tuple[str, ...]) -> tuple[dict[str, str], dict[str, Any]]:
    """The parameters given as NAME=VALUE, still as text, and those given as NAME:=JSON."""
    as_text: dict[str, str] = {}
    exact: dict[str, Any] = {}
    for pair in pairs:
        given, equals, value = pair.partition("=")
        name = given.removesuffix(":").strip().removeprefix("$")
        if not equals or not name:
            raise InputError(f"A parameter is NAME=VALUE, or NAME:=JSON; got {pair!r}.")
        if name in as_text | exact:
            raise InputError(f"The parameter {name} is given twice. Write a list as {name}=a,b.")
        if not given.endswith(":"):
            as_text[name] = value
            continue
        try:
            exact[name] = json.loads(value)
        except (ValueError, RecursionError):
            raise InputError(
                f"The value of {name} is not JSON: {value[:60]!r}. For text, write = and not :=."
            ) from None
    return as_text, exact


@click.command()
@click.argument("query", metavar="NAME|CYPHER")
@_param_option
@click.option("--timeout", type=float, default=library.TIMEOUT, help="Stop after this many seconds.")
@click.option(
    "--csv",
    "csv_file",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write all the rows to this CSV file, or with - to standard output.",
)
@json_option
def query(
    query: str, parameters: tuple[str, ...], timeout: float, csv_file: Path | None, as_json: bool
) -> None:
    """Run a query of the library, or read-only Cypher."""
    if csv_file and as_json:
        raise InputError("Give --csv or --json, not both.")
    if csv_file:
        check_csv_file(csv_file)
    as_text, exact = _parameters(parameters)
    with database_alone() as database:
        from pathloom.cypher.adhoc import read_only
        from pathloom.cypher.library.answers import ask

        if library.is_name(query):
            columns, rows, notes = ask(database, query, as_text | exact, timeout)
        else:
            values = {name: guessed(query, name, text) for name, text in as_text.items()}
            columns, rows = read_only(database, query, values | exact, timeout)
            notes = [
                f"""{name} was not read as text. If it is text, write --param '{name}:="{as_text[name]}"'."""
                for name, value in values.items()
                if not rows and not isinstance(value, str | list)
            ]
    if as_json:
        show("", [dict(zip(columns, row, strict=True)) for row in rows], as_json)
    elif csv_file:
        _write_csv(columns, rows, csv_file)
    else:
        say(_table(columns, rows, short_name if library.is_name(query) else str))
    for note in notes:
        say(f"Note: {note}", err=True)


def _write_csv(columns: list[str], rows: list[list[Any]], file: Path) -> None:
    """A list or a map takes one cell, as JSON. Whole numbers stay whole beside empty cells."""
    import pandas as pd

    from pathloom.analyses.core.csv_out import csv_text, write_csv

    cells = [
        [json.dumps(v, ensure_ascii=False, default=str) if isinstance(v, list | dict) else v for v in row]
        for row in rows
    ]
    frame = pd.DataFrame(cells, columns=columns, dtype=object)
    if str(file) == "-":
        click.echo(csv_text(frame), nl=False)
    else:
        write_csv(frame, file)
        say(f"Wrote {counted(len(rows), 'row')} to {file}")


def _table(columns: list[str], rows: list[list[Any]], shown_as: Callable[[str], str]) -> str:
    """The first rows as text. No cell is cut short, since the end of a path often matters most."""
    import pandas as pd

    if not rows:
        return "No rows."
    shown = pd.DataFrame(
        [[shown_as(_cell(value)) for value in row] for row in rows[:ROWS_SHOWN]], columns=columns
    )
    rest = len(rows) - len(shown)
    table = shown.to_string(index=False)
    return f"{table}\n… and {rest:,} more, which --csv and --json give." if rest else table


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    if isinstance(value, float) and math.isfinite(value):
        from pathloom.analyses.core.result import short_number

        return short_number(value)
    return "" if value is None else str(value)


@click.command()
@click.argument("name", required=False)
@_param_option
@json_option
def queries(name: str | None, parameters: tuple[str, ...], as_json: bool) -> None:
    """List the library's queries, or print one to paste into Neo4j Browser."""
    as_text, exact = _parameters(parameters)
    if name:
        chosen = library.query_named(name)
        pasted = chosen.for_browser(as_text | exact)
        show(pasted, asdict(chosen) | {"browser": pasted}, as_json)
        return
    if parameters:
        raise InputError("Parameters belong to one query. Give its name.")
    listed = library.queries().values()
    width = max(len(one.name) for one in listed)
    show(
        "\n".join(f"{one.name:{width}}  {one.question}" for one in listed), list(map(asdict, listed)), as_json
    )
