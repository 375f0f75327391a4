"""Read a job file and check all of it, before any work starts."""

import glob
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field

from pathloom.analyses.core.options import Options, Several
from pathloom.errors import InputError, unknown
from pathloom.loaders.events.options import ReadOptions
from pathloom.service.engine.job import DEFAULT_NETWORK, Job
from pathloom.service.engine.spellings import TABLE_OPTIONS, spelled_out
from pathloom.service.features.catalog import job_named, jobs
from pathloom.service.report.options import ReportOptions

MAX_BYTES = 1 << 20


def _path(text: str) -> Path:
    """Unlike `Path.expanduser`, this takes ~reports for a name if there is no such user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def root_of(network: str) -> str:
    """The name of a network, or of the split that it is a group of."""
    return network.partition("/")[0]


def _cron(text: str) -> str:
    try:
        next(CronSim(text, datetime.now()))
    except (CronSimError, StopIteration) as error:
        raise ValueError(f"schedule is not a cron line such as '0 6 * * MON': {text!r}. {error}") from None
    if len(text.split()) != 5:
        raise ValueError(f"schedule has five fields: minute, hour, day, month and weekday; got {text!r}.")
    return text


class _Header(Options):
    """The keys at the top of a job file, before its first table."""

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
    """One job of a job file, with its checked options. `label` names its table in messages."""

    label: str
    job: Job
    options: Options
    network: str = DEFAULT_NETWORK
    patterns: tuple[str, ...] = ()

    @property
    def networks(self) -> tuple[str, ...]:
        """The names of the networks that the step reads."""
        named = self.network if self.job.takes == "network" else dict(self.options).get("network", ())
        return (named,) if isinstance(named, str) else tuple(named)

    @property
    def built(self) -> str:
        """The name of the network that it builds, or NAME/* for groups."""
        options = dict(self.options)
        has_groups = any(map(options.get, ("by", "split_at", "phases")))
        return f"{options['name']}/*" if has_groups else str(options["name"])

    def files(self, folder: Path) -> list[Path]:
        """Each pattern's files in order of name. They are looked for anew at every run."""
        found: list[Path] = []
        for pattern in self.patterns:
            exact = folder / _path(pattern)
            names = glob.glob(str(_path(pattern)), root_dir=folder, recursive=True)  # noqa: PTH207
            candidates = [exact] if exact.is_file() else sorted(folder / name for name in names)
            matches = [path for path in candidates if path.is_file()]
            if not matches:
                raise InputError(f"{self.label} files: nothing matches {pattern!r} in {folder}.")
            found += matches
        return list(dict.fromkeys(found))


@dataclass(frozen=True, slots=True)
class Plan:
    """A job file that has been read and checked, with its steps in the order in which they run."""

    path: Path
    dataset: str
    schedule: str | None
    timezone: str | None
    """The time zone of the schedule. None is the machine's."""
    steps: tuple[Step, ...]
    out: Path | None
    report: ReportOptions


@contextmanager
def errors_located_in(place: str) -> Iterator[None]:
    """Put the name of a file or a table before the message of any `InputError` from this block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_job_file(path: Path) -> Plan:
    """Read and check a job file. Paths in it are relative to its folder."""
    path = path.resolve()
    with errors_located_in(path.name):
        tables = _parse(path)
        plain = {key: tables.pop(key) for key in list(tables) if not isinstance(tables[key], dict | list)}
        _refuse_late_header(tables)
        header = _Header(**plain)
        timezone = header.timezone and ReadOptions(timezone=header.timezone).timezone
        out = None
        report = ReportOptions()
        if "report" in tables:
            for label, table in _tables("report", tables.pop("report"), single=True):
                with errors_located_in(label):
                    out = path.parent / _path(_Places(out=table.pop("out", "report")).out)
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
    """The table with its keys in lower case and with underscores, as they may be written like flags."""
    keys: dict[str, str] = {}
    for key in table:
        if (same := keys.setdefault(key.replace("-", "_").lower(), key)) != key:
            raise InputError(f"{same} and {key} mean the same. Keep one.")
    return {plain: table[key] for plain, key in keys.items()}


def _refuse_late_header(tables: dict[str, Any]) -> None:
    """In TOML, a key belongs to the table above it, however many blank lines lie between."""
    for name, value in tables.items():
        for label, table in _tables(name, value):
            for key in table.keys() & {"dataset", "schedule"}:
                raise InputError(f"{label}: {key} belongs at the top of the file, before the first table.")


def _tables(name: str, value: Any, *, single: bool = False) -> list[tuple[str, dict[str, Any]]]:
    if isinstance(value, dict):
        return [(f"[{name}]", _underscored(value))]
    if single or not all(isinstance(table, dict) for table in value):
        raise InputError(f"{name} must be a table, written [{name}].")
    return [(f"[[{name}]] number {number}", _underscored(table)) for number, table in enumerate(value, 1)]


def _steps(tables: dict[str, Any], folder: Path, *, reported: bool) -> tuple[Step, ...]:
    """Loads come first, then networks, then their analyses, and last the analyses of derived networks."""
    for name in tables:
        if name.replace("_", "-") not in jobs():
            raise unknown("table", name, [*jobs(), "report"])
    if "load" in tables and "network" not in tables:
        tables["network"] = {}
    if reported and "network" in tables and "changes" not in tables:
        tables["changes"] = {}
    steps: list[Step] = []
    for job in sorted(
        map(job_named, tables), key=lambda job: (job.takes != "files", not job.builds, job.place)
    ):
        for label, table in _tables(job.name, tables[job.name.replace("-", "_")]):
            with errors_located_in(label):
                steps += _steps_of_table(label, job, table, folder, steps)
    first = {DEFAULT_NETWORK, *(root_of(step.built) for step in steps if step.job.builds)}

    def phase(step: Step) -> int:
        if first.issuperset(map(root_of, step.networks)):
            return 0
        # It reads a derived network. If it derives another in turn, it goes before those that do not.
        return 1 if step.job.derives else 2

    return tuple(sorted(steps, key=phase))


def _default_networks(steps: list[Step]) -> list[str]:
    """What an analysis that names no network runs on: those of the log, or else those of the survey."""
    building = [step for step in steps if step.job.builds]
    return [step.built for step in [step for step in building if step.job.name == "network"] or building]


def _steps_of_table(
    label: str, job: Job, table: dict[str, Any], folder: Path, earlier: list[Step]
) -> list[Step]:
    """The steps of one table: one, or one for each network that an analysis runs on."""
    built = _default_networks(earlier)
    place_key = {"files": "files", "network": "network"}.get(job.takes)
    places = _Places(**{place_key: table.pop(place_key)}) if place_key in table else _Places()
    for name in TABLE_OPTIONS:
        if isinstance(table.get(name), str):
            table[name] = folder / _path(table[name])
    if job.takes == "dataset" and "network" in job.options.model_fields and built:
        table.setdefault("network", built[0].removesuffix("/*"))
    options = job.options(**spelled_out(table))
    if job.takes == "files" and not places.files:
        raise InputError('The key files is required, as in files = ["exports/*.csv"].')
    if job.takes != "network":
        step = Step(label, job, options, patterns=places.files)
        if job.builds and step.built in [other.built for other in earlier if other.job.builds]:
            raise InputError(f"name: an earlier table builds {step.built!r} too. Give each its own name.")
        return [step]
    networks = places.network or built or [DEFAULT_NETWORK]
    return [
        Step(f"{label} on {name}" if len(networks) > 1 else label, job, options, name) for name in networks
    ]
