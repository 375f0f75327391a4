"""How a command reaches the graph. The managed server starts while the libraries load."""

from typing import TYPE_CHECKING

import click

from pathloom.service.cli.output import say_alert
from pathloom.service.database.locate import find_login, launch_early
from pathloom.service.engine.announcing import hearing_alerts

if TYPE_CHECKING:
    from pathloom.client import Connection
    from pathloom.cypher.database import Database
    from pathloom.service.cli.flags import Function


def connected(scheduler: str | None = None, workers: int | None = None) -> "Connection":
    launch_early()
    from pathloom.client import connect

    click.get_current_context().with_resource(hearing_alerts(say_alert))
    return connect(scheduler=scheduler, workers=workers)


def database_alone() -> "Database":
    """A connection to Neo4j with no workers, for a command that runs no job and so need not import any."""
    launch_early()
    from pathloom.cypher.database import Database

    return Database(find_login())


def cluster_options(function: "Function") -> "Function":
    function = click.option(
        "--workers",
        type=int,
        metavar="N",
        help="How many workers compute on this machine. Default: one for each core.",
    )(function)
    return click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="The address of a Dask scheduler, whose cluster then does the computing.",
    )(function)
