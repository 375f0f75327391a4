"""Commands that look at a file or at the graph, or tidy the graph."""

import sys
from pathlib import Path
from typing import Any

import click

from pathloom.errors import InputError
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.events.trimming.options import TrimOptions
from pathloom.service.cli.connecting import connected
from pathloom.service.cli.flags import DataFile, flags, given
from pathloom.service.cli.output import check_csv_file, json_option, say, show, show_frame, show_result
from pathloom.service.engine.spellings import spelled_out


@click.command()
@click.argument("file", type=DataFile())
@flags(ReadOptions)
@json_option
def inspect(file: Path, as_json: bool, **values: Any) -> None:
    """Show how a log would be read, without loading it."""
    from pathloom.api.events import inspect as inspect_file

    found = inspect_file(file, **spelled_out(given(values)))
    show(found.summary(), found.to_dict(), as_json)


@click.command("list")
@click.argument("dataset", required=False)
@json_option
def list_(dataset: str | None, as_json: bool) -> None:
    """List the datasets, or the networks of one."""
    with connected() as connection:
        frame = connection.dataset(dataset).networks() if dataset else connection.datasets()
    show_frame(frame, f"There are no {'networks' if dataset else 'datasets'} yet.", as_json)


@click.command()
@click.argument("dataset")
@click.option("--network", help="Delete only this network or comparison, or with NAME/* its groups.")
@click.option(
    "--analysis", help="Delete only what this command stored, such as bootstrap, on --network or on any."
)
@click.option("--yes", is_flag=True, help="Do not ask before deleting a dataset.")
@json_option
def drop(dataset: str, network: str | None, analysis: str | None, yes: bool, as_json: bool) -> None:
    """Delete a dataset, one of its networks, or the results of one analysis."""
    if network is None and analysis is None and not yes:
        if not sys.stdin.isatty():
            raise InputError(
                f"This deletes {dataset!r} with all its events and results. Add --yes to go ahead."
            )
        click.confirm(f"Delete {dataset!r} with all its events and results?", abort=True, err=True)
    with connected() as connection:
        gone = connection.dataset(dataset).drop(network, analysis=analysis)
    show(f"Dropped {', '.join(gone)}.", {"dropped": gone}, as_json)


@click.command()
@click.argument("dataset")
@flags(TrimOptions)
@click.option("--yes", is_flag=True, help="Do not ask before deleting.")
@json_option
def trim(dataset: str, yes: bool, as_json: bool, **values: Any) -> None:
    """Delete events: those of a bad load, a span of time or a course."""
    chosen = given(values)
    options = TrimOptions(**chosen)
    with connected() as connection:
        stored = connection.dataset(dataset)
        if not yes and not options.dry_run:
            preview = stored.trim(**chosen, dry_run=True).headline()
            if not sys.stdin.isatty():
                raise InputError(f"Nothing was deleted. Add --yes to go ahead.\n{preview}")
            say(preview, err=True)
            click.confirm("Go ahead?", abort=True, err=True)
        report = stored.trim(**chosen)
    show_result(report, as_json)
    if report.events and not options.dry_run and not as_json:
        say("The stored results are stale now. `pathloom refresh` computes them again.")


@click.command()
@click.argument("dataset")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Save the map as a new CSV file, to edit."
)
@json_option
def states(dataset: str, out: Path | None, as_json: bool) -> None:
    """Suggest a map from raw events to states."""
    if out and out.exists():
        raise InputError(f"{out} exists already, and may hold your edits. Choose another name.")
    if out:
        check_csv_file(out)
    with connected() as connection:
        frame = connection.dataset(dataset).states()
    if out:
        from pathloom.analyses.core.csv_out import write_csv

        write_csv(frame, out)
    show_frame(frame, "There are no events.", as_json)
