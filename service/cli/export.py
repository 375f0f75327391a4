"""The command that writes networks for other tools."""

from pathlib import Path
from typing import Any

import click

from pathloom.errors import InputError
from pathloom.service.cli.connecting import connected
from pathloom.service.cli.flags import flags, given
from pathloom.service.cli.output import json_option, show
from pathloom.service.export.options import FILE_FORMATS, ExportOptions


@click.command()
@click.argument("dataset")
@click.option("--tables", is_flag=True, help="A few long tables by course and period: Power BI, Excel.")
@click.option("--bloom", is_flag=True, help="A perspective for Neo4j Bloom.")
@click.option("--graphml", is_flag=True, help="A GraphML file for each network: Gephi, Cytoscape, igraph.")
@click.option("--csv", is_flag=True, help="Two tables for each network, with exact counts.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write in.  [default: DATASET-export]",
)
@flags(ExportOptions)
@json_option
def export(dataset: str, out: Path | None, as_json: bool, **values: Any) -> None:
    """Write a dataset's networks as long tables, for Bloom, or as GraphML or CSV."""
    formats: list[Any] = [name for name in FILE_FORMATS if values.pop(name)]
    if not formats:
        raise InputError("Say what to write: --tables, --bloom, --graphml, --csv, or several of them.")
    with connected() as connection:
        written = connection.dataset(dataset).export(*formats, out=out, **given(values))
    show(str(written), vars(written), as_json)
