"""The commands that end in a report."""

from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import click

from pathloom.service.cli.connecting import cluster_options, connected
from pathloom.service.cli.flags import flags, given
from pathloom.service.cli.output import json_option, say, show
from pathloom.service.engine.announcing import announcing
from pathloom.service.report.options import ReportOptions


@click.command()
@click.argument("job_file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Only check the file, and list its steps.")
@click.option(
    "--as-of",
    metavar="DATE",
    help="The date that stands in for today, to replay a term. Events after it are not loaded yet.",
)
@click.option(
    "--dry-run",
    is_flag=True,
    help="Send no mail and call no webhook, but save each message beside the report. All else is done.",
)
@click.option(
    "--send-to",
    metavar="ADDRESS",
    help="As a trial, send all mail to this address, call no webhook, and record nothing as sent.",
)
@click.option(
    "--resend",
    type=click.Choice(["unconfirmed", "reports"]),
    help="Send again the messages that a server never confirmed, or the latest reports.",
)
@cluster_options
@json_option
def run(
    job_file: Path,
    check: bool,
    as_of: str | None,
    scheduler: str | None,
    workers: int | None,
    as_json: bool,
    **sending: Any,
) -> None:
    """Run a job file: load new data, update the results, write and send the report."""
    from pathloom.service.delivery.failures import telling_of_failure
    from pathloom.service.engine.calendar import day_of
    from pathloom.service.jobfile.plan import read_job_file

    ended: list[str] = []
    try:
        plan = read_job_file(job_file)
        day = day_of(as_of)
        plan = replace(plan, delivery=plan.delivery.for_run(**sending))
        if check:
            steps = [step.label for step in plan.steps]
            if plan.out:
                steps.append("[report]")
            steps += plan.delivery.labels
            show(f"{job_file} is valid. Its steps: {', '.join(steps)}.", {"steps": steps}, as_json)
            return
        if not as_json:
            say(f"Running {job_file} on {plan.dataset}{f', as of {day}' if day else ''}.")
        with (
            announcing(ended.append if as_json else say),
            telling_of_failure(plan),
            connected(scheduler, workers) as connection,
        ):
            done = connection.run(plan, as_of=day, **sending)
    except Exception as error:
        if as_json:
            show("", {"error": str(error) or type(error).__name__, "steps_done": ended}, as_json)
        raise
    show(done.headline(), done, as_json)


@click.command()
@click.argument("dataset")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The folder to write in."
)
@flags(ReportOptions)
@json_option
def report(dataset: str, out: Path, as_json: bool, **values: Any) -> None:
    """Write a dataset's results as one HTML file, with CSV tables."""
    with connected() as connection:
        written = connection.dataset(dataset).report(out, **given(values))
    told = {field.name: getattr(written, field.name) for field in fields(written) if field.repr}
    told |= {name: list(map(asdict, told[name])) for name in ("findings", "pages") if name in told}
    show(str(written), told, as_json)
