"""Load uploaded files or the demo, and record how each file was read, so that a script can do it again."""

from collections.abc import Sequence

from pathloom.analyses.core.options import Options
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import describe_loads, find_dataset
from pathloom.errors import InputError
from pathloom.loaders.common.account import LoadReport
from pathloom.loaders.courses.stored import stored_courses
from pathloom.service.app.kinds import Kind
from pathloom.service.app.preview import Reading
from pathloom.service.app.states import build_first_network
from pathloom.service.app.uploads import Upload, Uploads
from pathloom.service.cli.demo import ROLES
from pathloom.service.engine.context import Context
from pathloom.service.engine.running import run_job
from pathloom.service.features.catalog import job_named


def load_uploads(
    context: Context, uploads: Uploads, files: Sequence[Upload], kind: Kind, options: Options, outcome: Row
) -> None:
    """Load the files, all or none, and then delete them. What came of it is put in `outcome`."""
    paths = [file.path for file in files]
    reading: Reading = files[0].reading or Reading(kind, paths, options, None)
    try:
        report = run_job(
            context, kind.job, options, sources=reading.sources_for(context, kind, paths, options)
        )
    except InputError as error:
        outcome["doubt"] = reading.doubt(error)
        raise
    assert isinstance(report, LoadReport)
    uploads.discard(files)
    if report.changed and "revision" in report.totals:
        digests = [account.digest for account in report.files]
        chosen = options.model_dump_json(exclude_unset=True)
        describe_loads(
            context.database, context.dataset, report.totals["revision"], digests, kind.name, chosen
        )
    unseen = [note for note in report.notes if not any(seen in note for seen in reading.notes)]
    outcome["sentence"] = report.headline()
    outcome["notes"] = [reading.doubt(note)["text"] for note in unseen]
    dataset = find_dataset(context.database, context.dataset) or {}
    if kind.name == "load" and dataset.get("events"):
        several = len(stored_courses(context.database, context.dataset)) > 1
        outcome["grades_kind"] = "load-enrolments" if several else "load-actors"
    if not report.changed:
        outcome["notes"].append(f"{context.dataset} had all of this already, so nothing was added.")


def load_demo(context: Context) -> str | None:
    """Load the simulated course of `pathloom demo`, and its grades. Returns the name of its network."""
    from pathloom.analyses.simulation import simulate_course

    log = simulate_course()
    grades = log[["student", "grade"]].drop_duplicates()
    for name, options, table in (("load", ROLES, log), ("load-actors", {"actor": "student"}, grades)):
        job = job_named(name)
        run_job(context, job, job.options(**options), sources=[table])
    return build_first_network(context, {})
