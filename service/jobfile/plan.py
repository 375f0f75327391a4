"""Read a job file and check all of it, before any work starts."""

import glob
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field

from pathloom.analyses.options.base import Options, Several
from pathloom.errors import InputError, unknown
from pathloom.loaders.options import ReadOptions
from pathloom.service.catalog import Job, job_named, jobs
from pathloom.service.catalog.networks import DEFAULT_NETWORK
from pathloom.service.report.options import ReportOptions
from pathloom.service.spellings import TABLE_OPTIONS, spelled_out

MAX_BYTES = 1 << 20


def _cron(text: str) -> str:
    try:
        next(CronSim(text, datetime.now()))
    except (CronSimError, StopIteration) as error:
        raise ValueError(f"schedule is not a cron line such as '0 6 * * MON': {text!r}. {error}") from None
    if len(text.split()) != 5:
        raise ValueError(f"schedule has five fields: minute, hour, day, month and weekday; got {text!r}.")
    return text


class _Header(Options):
    dataset: str = Field(min_length=1)
    schedule: Annotated[str, AfterValidator(_cron)] | None = None
    timezone: str | None = None


class _Places(Options):
    """The keys of a table that are not the job's own options."""

    files: Annotated[tuple[str, ...], Several] = ()
    network: Annotated[tuple[str, ...], Several] = ()
    out: str = ""


@dataclass(frozen=True, slots=True)
class Step:
    label: str
    job: Job
    options: Options
    network: str = DEFAULT_NETWORK
    patterns: tuple[str, ...] = ()

    def files(self, folder: Path) -> list[Path]:
        """Each pattern's files in order of name. They are looked for anew at every run."""
        found: list[Path] = []
        for pattern in self.patterns:
            exact = folder / Path(pattern).expanduser()
            names = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
            matches = (
                [exact]
                if exact.is_file()
                else sorted(folder / name for name in names if (folder / name).is_file())
            )
            if not matches:
                raise InputError(f"{self.label} files: nothing matches {pattern!r} in {folder}.")
            found += matches
        return list(dict.fromkeys(found))


@dataclass(frozen=True, slots=True)
class Plan:
    path: Path
    dataset: str
    schedule: str | None
    timezone: str | None
    """Of the schedule. None is the machine's."""
    steps: tuple[Step, ...]
    out: Path | None
    report: ReportOptions


@contextmanager
def blaming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_job_file(path: Path) -> Plan:
    """Paths in the file are relative to its folder."""
    path = path.resolve()
    with blaming(path.name):
        tables = _parse(path)
        plain = {key: tables.pop(key) for key in list(tables) if not isinstance(tables[key], dict | list)}
        header = _Header(**plain)
        timezone = header.timezone and ReadOptions(timezone=header.timezone).timezone
        out, report = None, ReportOptions()
        if "report" in tables:
            for label, table in _tables("report", tables.pop("report"), single=True):
                with blaming(label):
                    out = path.parent / Path(_Places(out=table.pop("out", "report")).out).expanduser()
                    report = ReportOptions(**table)
        steps = _steps(tables, path.parent, reported=out is not None)
        if not steps and out is None:
            raise InputError("It has nothing to do. Add a table such as [load], [network] or [report].")
    return Plan(path, header.dataset, header.schedule, timezone, steps, out, report)


def _parse(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"A job file holds at most {MAX_BYTES:,} bytes.")
    try:
        return _underscored(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"This is not TOML in UTF-8: {error}") from None


def _underscored(table: dict[str, Any]) -> dict[str, Any]:
    """Keys may be written as the command line has them."""
    return {key.replace("-", "_").lower(): value for key, value in table.items()}


def _tables(name: str, value: Any, *, single: bool = False) -> list[tuple[str, dict[str, Any]]]:
    if isinstance(value, dict):
        return [(f"[{name}]", _underscored(value))]
    if single or not all(isinstance(table, dict) for table in value):
        raise InputError(f"{name} must be a table, written [{name}].")
    return [(f"[[{name}]] number {number}", _underscored(table)) for number, table in enumerate(value, 1)]


def _steps(tables: dict[str, Any], folder: Path, *, reported: bool) -> tuple[Step, ...]:
    """Loads come first, then networks, then analyses. An analysis that names no network runs on each."""
    for name in tables:
        if name.replace("_", "-") not in jobs():
            raise unknown("table", name, [*jobs(), "report"])
    if "load" in tables and "network" not in tables:
        tables["network"] = {}
    if reported and "network" in tables and "changes" not in tables:
        tables["changes"] = {}
    steps: list[Step] = []
    for job in sorted(
        map(job_named, tables), key=lambda job: (job.takes != "files", job.name != "network", job.place)
    ):
        for label, table in _tables(job.name, tables[job.name.replace("-", "_")]):
            with blaming(label):
                steps += _expanded(label, job, table, folder, _built(steps))
    return tuple(steps)


def _built(steps: list[Step]) -> list[str]:
    """The names of the networks that these steps build."""
    built = [dict(step.options) for step in steps if step.job.name == "network"]
    return [own["name"] + "/*" * bool(own["by"] or own["split_at"]) for own in built]


def _expanded(label: str, job: Job, table: dict[str, Any], folder: Path, built: list[str]) -> list[Step]:
    own = {"files": "files", "network": "network"}.get(job.takes)
    places = _Places(**{own: table.pop(own)}) if own in table else _Places()
    for name in TABLE_OPTIONS:
        if isinstance(table.get(name), str):
            table[name] = folder / Path(table[name]).expanduser()
    if job.takes == "dataset" and "network" in job.options.model_fields and built:
        table.setdefault("network", built[0].removesuffix("/*"))
    options = job.options(**spelled_out(table))
    if job.takes == "files" and not places.files:
        raise InputError('The key files is required, as in files = ["exports/*.csv"].')
    if job.takes != "network":
        step = Step(label, job, options, patterns=places.files)
        if job.name == "network" and _built([step])[0] in built:
            raise InputError(
                f"name: an earlier table builds {_built([step])[0]!r} too. Give each its own name."
            )
        return [step]
    networks = places.network or built or [DEFAULT_NETWORK]
    return [
        Step(f"{label} on {name}" if len(networks) > 1 else label, job, options, name) for name in networks
    ]
