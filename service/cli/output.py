"""What a command prints: a short text for people, or JSON."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pathloom.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from pathloom.analyses.alerts.alert import Alert
    from pathloom.analyses.core.result import Result

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")

ROWS_SHOWN = 200
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def check_csv_file(file: Path) -> None:
    """Refuse a file in which a table cannot be saved, before the work for it is done."""
    from pathloom.analyses.core.csv_out import check_table_file

    check_table_file(file)
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent} to save the table in.")


def say(text: str, *, err: bool = False) -> None:
    """Print text, with control characters replaced so that a label cannot drive the terminal."""
    click.echo(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), err=err)


def say_alert(alert: "Alert") -> None:
    """Print a new alert on standard error, which cron mails, and which `--json` leaves free."""
    say(" ".join(filter(None, ["Alert:", alert.sentence(), alert.details(), alert.trust()])), err=True)


def show(text: str, data: object, as_json: bool) -> None:
    if as_json:
        from pathloom.service.engine.as_json import to_json

        click.echo(to_json(data))
    else:
        say(text)


def show_result(result: "Result", as_json: bool) -> None:
    show("" if as_json else result.summary(), result, as_json)


def show_frame(frame: "pd.DataFrame", empty: str, as_json: bool) -> None:
    from pathloom.analyses.core.result import text_table

    show("" if as_json else text_table(frame, ROWS_SHOWN) or empty, frame, as_json)
