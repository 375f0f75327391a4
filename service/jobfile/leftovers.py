"""Remove the files that earlier runs of a job file wrote, and that it no longer asks for.

Nothing would correct them after a `forget`, or at the end of their retention. The record of them is in the
home folder and not in the graph, since they outlast a drop or a restore.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pathloom.analyses.core.wording import counted
from pathloom.errors import InputError, listing
from pathloom.service.database.home import home
from pathloom.service.jobfile.faculty_report import ANALYSES, has_further_analyses
from pathloom.service.jobfile.keeping import long_table_files
from pathloom.service.jobfile.memo import fingerprint
from pathloom.service.jobfile.plan import Plan
from pathloom.service.jobfile.steps import Said
from pathloom.service.report.files import DRY_RUN, LONG_TABLES_FOLDER
from pathloom.service.report.inventory import INVENTORY, remove_report


@contextmanager
def recording_files(plan: Plan, files: Sequence[Path] | None = None) -> Iterator[None]:
    """Record which of a job file's planned files, or of these, the block writes, also if it then fails."""
    files = _planned(plan) if files is None else files
    before = _states(files)
    try:
        yield
        # The report is this job file's now, even if it was there already.
        before = {path: state for path, state in before.items() if Path(path).name != INVENTORY}
    finally:
        written = {path: state for path, state in _states(files).items() if state != before.get(path)}
        recorded = _recorded(plan)
        if not written.items() <= recorded.items():
            _save(plan, recorded | written)


def remove_leftovers(plan: Plan) -> Said | None:
    """Remove the recorded files that the plan lacks, unless someone has changed them. Says what it did."""
    recorded = _recorded(plan)
    planned = _planned(plan)
    left = [file for file in map(Path, recorded) if file not in planned]
    if not left:
        return None
    removed = []
    for file in sorted(left, key=lambda file: -len(file.parts)):  # an emptied folder can then go too
        is_as_written = _states([file]).get(str(file)) == recorded.pop(str(file))
        # Another spelling of a path, as in another letter case, may be the same file.
        if is_as_written and not any(other.exists() and other.samefile(file) for other in planned):
            removed += _remove(file)
    _save(plan, recorded)
    if not removed:
        return None
    files = counted(len(removed), "file")
    return f"Removed {files} that this job file no longer writes: {listing(sorted(removed), most=3)}.", ()


def _planned(plan: Plan) -> list[Path]:
    """The files that a job file writes. A report's inventory stands for all that it lists."""
    files = [output.file for step in plan.steps for output in step.outputs]
    if plan.out:
        files += long_table_files(plan.out)
        if plan.report.by and has_further_analyses(plan.steps):
            files.append(plan.out / ANALYSES / INVENTORY)
        files.append(plan.out / INVENTORY)
    return files


def _remove(file: Path) -> list[str]:
    if file.name == INVENTORY:
        return [*map(str, remove_report(file.parent))]
    try:
        file.unlink()
    except OSError as error:
        raise InputError(
            f"Cannot remove {file}, which this job file no longer writes: {error.strerror}. If a program "
            "such as Excel has it open, close it and run this again."
        ) from None
    if file.parent.name in (LONG_TABLES_FOLDER, DRY_RUN):
        with suppress(OSError):  # it holds another file
            file.parent.rmdir()
    return [str(file)]


def _states(files: Sequence[Path]) -> dict[str, str]:
    states = {}
    for file in files:
        with suppress(OSError):  # the step that writes it says why it cannot
            if file.is_file():
                states[str(file)] = fingerprint(files=[file])
    return states


def _record(plan: Plan) -> Path:
    """A job file that turns to another dataset leaves the files of the first alone."""
    return home() / f"written/{fingerprint(plan.path, plan.dataset)}.json"


def _recorded(plan: Plan) -> dict[str, str]:
    try:
        return dict(json.loads(_record(plan).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _save(plan: Plan, states: Mapping[str, str]) -> None:
    record = _record(plan)
    record.parent.mkdir(exist_ok=True)
    draft = record.with_suffix(".partial")
    draft.write_text(json.dumps(states), encoding="utf-8")
    draft.replace(record)
