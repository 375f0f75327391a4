"""The `pathloom` command. It exits with 0 when done, 2 on bad input or usage, and 1 on anything else."""

import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable

import click

from pathloom.cypher.commits import last_stored
from pathloom.errors import InputError, PathloomError, PathloomWarning, unknown
from pathloom.service import cli
from pathloom.service.cli.output import say

# The commands that are no jobs, in the order of --help. A command's module is imported when its lambda runs.
_BEFORE_JOBS: dict[str, Callable[[], click.Command]] = {
    "demo": lambda: cli.demo.demo,
    "app": lambda: cli.app.app,
    "inspect": lambda: cli.graph.inspect,
}
_AFTER_JOBS: dict[str, Callable[[], click.Command]] = {
    "report": lambda: cli.reporting.report,
    "run": lambda: cli.reporting.run,
    "history": lambda: cli.history.history,
    "query": lambda: cli.library.query,
    "queries": lambda: cli.library.queries,
    "export": lambda: cli.export.export,
    "serve": lambda: cli.serve.serve,
    "token": lambda: cli.token.token,
    "states": lambda: cli.graph.states,
    "list": lambda: cli.graph.list_,
    "drop": lambda: cli.graph.drop,
    "trim": lambda: cli.graph.trim,
    "forget": lambda: cli.db.forget,
    "db": lambda: cli.db.db,
}


class _Commands(click.Group):
    """The group of all commands. Each is imported only when it is needed, for a quick start."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            if (stored := last_stored()) is None:
                raise
            say(f"\nInterrupted. {stored}", err=True)
            ctx.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        from pathloom.service.features.catalog import jobs

        return [*_BEFORE_JOBS, *jobs(), *_AFTER_JOBS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if import_command := (_BEFORE_JOBS | _AFTER_JOBS).get(cmd_name):
            return import_command()
        from pathloom.service.cli.jobs import job_command
        from pathloom.service.features.catalog import jobs

        if cmd_name in jobs():
            return job_command(jobs()[cmd_name])
        raise click.UsageError(str(unknown("command", cmd_name, self.list_commands(ctx))), ctx)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="pathloom")
def pathloom() -> None:
    """Transition network analysis of event logs, stored in Neo4j. Start with `pathloom demo`."""


def _run() -> None:
    try:
        pathloom()
    except UnicodeEncodeError as error:
        if error.reason != "surrogates not allowed":  # which is how Python holds bytes that are no text
            raise
        raise InputError("An argument or a file's name is not UTF-8 text. Retype or rename it.") from error


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        disk = f"The disk that holds {error.filename}" if error.filename else "A disk"
        return f"{disk} is full. Free some space and try again."
    return str(error) or type(error).__name__


def main() -> None:
    # Importing the numerical libraries makes many lasting objects, which the collector would scan in vain.
    gc.set_threshold(200_000, 20, 20)
    warnings.simplefilter("ignore", PathloomWarning)  # a result's summary has its notes
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a console that lacks a label's letters
    try:
        _run()
    except (PathloomError, OSError, MemoryError) as error:
        if os.environ.get("PATHLOOM_DEBUG"):
            raise
        say(f"Error: {_message(error)}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()
