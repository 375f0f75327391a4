"""The command that loads and analyses a simulated course."""

from pathlib import Path
from typing import Any

import click

from pathloom.service.cli.output import json_option, say, show
from pathloom.service.database.locate import launch_early

DATASET = "pathloom-demo"
ROLES: dict[str, Any] = {"actor": "student", "action": "activity", "time": "time", "attr": "group"}
_STEPS: list[tuple[str, dict[str, Any]]] = [
    ("network", {}),
    ("centrality", {}),
    ("communities", {}),
    ("bootstrap", {"seed": 1}),
    ("assess", {"seed": 1}),
    ("compare", {"by": "group", "seed": 1}),
]


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=DATASET,
    show_default=True,
    help="The folder for the log and the report.",
)
@json_option
def demo(out: Path, as_json: bool) -> None:
    """Load and analyse a simulated course, and write its report."""
    launch_early()
    from pathloom.analyses.core.csv_out import write_csv
    from pathloom.analyses.simulation import simulate_course
    from pathloom.client import connect

    def show_step(command: str, options: dict[str, Any], outcome: str) -> None:
        if not as_json:
            say(" ".join(["$ pathloom", command, *(f"--{name} {value}" for name, value in options.items())]))
            say("".join(f"  {line}\n" for line in outcome.splitlines()))

    out.mkdir(parents=True, exist_ok=True)
    log = out / "simulated-course.csv"
    write_csv(simulate_course(), log)
    with connect() as connection:
        course = connection.load(log, dataset=DATASET, **ROLES)
        show_step(f"load {log}", {"dataset": DATASET, **ROLES}, course.last_load.headline())
        for job, options in _STEPS:
            show_step(f"{job} {DATASET}", options, course.run(job, **options).headline())
        written = course.report(out, title="A simulated course")
    show(
        f"$ pathloom report {DATASET} --out {out}\n  {written}",
        {"dataset": DATASET, **vars(written)},
        as_json,
    )
