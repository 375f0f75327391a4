"""A command for each job of the catalog."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from pathloom.analyses.core.plot_options import PREFIX, PlotOptions, check_plot_file, take_plot_options
from pathloom.service.cli.connecting import cluster_options, connected
from pathloom.service.cli.flags import DataFile, flags, given
from pathloom.service.cli.output import check_csv_file, json_option, say, show_result
from pathloom.service.engine.announcing import announcing
from pathloom.service.engine.job import DEFAULT_NETWORK, Job
from pathloom.service.engine.spellings import spelled_out


def job_command(job: Job) -> click.Command:
    def run(
        dataset: str,
        as_json: bool,
        files: tuple[Path | str, ...] = (),
        scheduler: str | None = None,
        workers: int | None = None,
        plot: Path | None = None,
        csv: Path | None = None,
        **values: Any,
    ) -> None:
        values = given(values)
        plot_options = take_plot_options(values, saved=plot is not None)
        options = spelled_out(values)
        job.check_options(options)  # a mistake is refused before the database is waited for
        if plot:
            check_plot_file(plot)
        if csv:
            check_csv_file(csv)
        with connected(scheduler, workers) as connection, announcing(partial(say, err=True)):
            result = connection.dataset(dataset).run(job.name, *files, **options)
        show_result(result, as_json)
        if csv:
            result.to_csv(csv)
        if plot:
            result.save_plot(plot, plot_options)

    parameters: list[Callable[[Any], Any]] = [click.argument("dataset")]
    if job.takes == "files":
        parameters = [
            click.argument("files", nargs=-1, required=True, type=DataFile(or_source=job.name == "load")),
            click.option(
                "--dataset", required=True, help="The dataset to load into. It is created if need be."
            ),
        ]
    if job.takes == "network":
        text = (
            f"The stored network to analyse, or NAME/* for each of its groups.  [default: {DEFAULT_NETWORK}]"
        )
        parameters.append(click.option("--network", help=text))
    parameters.append(flags(job.options))
    if job.takes != "files":
        file = click.Path(dir_okay=False, path_type=Path)
        parameters += [
            click.option("--csv", type=file, help="Also save the result's table in this CSV file."),
            click.option(
                "--plot", type=file, help="Also save the result's plot in this PNG, SVG or PDF file."
            ),
            flags(PlotOptions, prefix=PREFIX),
            cluster_options,
        ]
    command: Any = run
    for decorate in reversed([*parameters, json_option]):
        command = decorate(command)
    return click.command(job.name, help=job.summary)(command)
