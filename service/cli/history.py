"""The command for the reports that job files have kept."""

from pathlib import Path

import click

from pathloom.errors import InputError
from pathloom.service.cli.connecting import connected
from pathloom.service.cli.output import json_option, show, show_frame


@click.command()
@click.argument("dataset")
@click.option("--edition", type=int, metavar="NUMBER", help="The edition whose files to write again.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A new folder for the edition's files."
)
@json_option
def history(dataset: str, edition: int | None, out: Path | None, as_json: bool) -> None:
    """List the reports that job files have kept, or write one out again."""
    if (edition is None) != (out is None):
        raise InputError("Give --edition and --out together, or neither to list the editions.")
    with connected() as connection:
        kept = connection.dataset(dataset)
        if edition is None or out is None:
            none = f"{dataset} keeps no report. A job file with a [report] table keeps its own."
            show_frame(kept.history(), none, as_json)
        else:
            files = kept.write_edition(edition, out)
            show(
                f"Wrote the {len(files):,} kept files of edition {edition} in {out}.",
                {"files": files},
                as_json,
            )
