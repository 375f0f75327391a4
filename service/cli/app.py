"""The command that opens the explorer for the owner of the data."""

from typing import Any

import click

from pathloom.service.app.options import AppOptions
from pathloom.service.cli.connecting import cluster_options, connected
from pathloom.service.cli.flags import flags, given
from pathloom.service.cli.output import say
from pathloom.service.database.locate import launch_early


@click.command()
@flags(AppOptions)
@cluster_options
def app(scheduler: str | None, workers: int | None, **values: Any) -> None:
    """Load data, analyse them and save figures in your browser, with no code."""
    options = AppOptions(**given(values))
    launch_early()
    from pathloom.service.app.server import run_app

    run_app(lambda: connected(scheduler, workers), options, say)
