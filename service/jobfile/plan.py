"""Read a job file and check all of it, before any work starts."""

import glob
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BeforeValidator, Field

from pathloom.analyses.core.options import Options, Several
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.errors import InputError, unknown
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.sources.address import STANDARD_INPUT, is_address
from pathloom.service.delivery.options import Delivery, MailOptions, WebhookOptions, with_paths_from
from pathloom.service.engine.job import DEFAULT_NETWORK, Job, UpkeepJob, root_of
from pathloom.service.engine.spellings import TABLE_OPTIONS, spelled_out
from pathloom.service.features.catalog import job_named, jobs
from pathloom.service.jobfile.plots import Output, take_outputs
from pathloom.service.report.options import ReportOptions

MAX_BYTES = 1 << 20
_UNITS = {"days": 36_500, "weeks": 5_200, "months": 1_200, "years": 100}
"""The units of a retention period, with the most of each."""


def _path(text: str) -> Path:
    """Unlike `Path.expanduser`, this takes ~reports for a name if there is no such user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def _cron(text: str) -> str:
    try:
        next(CronSim(text, datetime.now()))
    except (CronSimError, StopIteration) as error:
        raise ValueError(f"schedule is not a cron line such as '0 6 * * MON': {text!r}. {error}") from None
    if len(text.split()) != 5:
        raise ValueError(f"schedule has five fields: minute, hour, day, month and weekday; got {text!r}.")
    return text


def _period(value: object) -> tuple[int, str]:
    match = re.fullmatch(r"(\d{1,9})\s*(d|days?|w|weeks?|months?|y|years?)", str(value).strip().lower())
    if match:
        unit = next(unit for unit in _UNITS if unit.startswith(match[2]))
        if 1 <= int(match[1]) <= _UNITS[unit]:
            return int(match[1]), unit
    raise ValueError(
        f"retention is a number of days, weeks, months or years, such as '18 months', and at most 100 years; "
        f"got {value!r}."
    )


class _Header(Options):
    """The keys at the top of a job file, before its first table."""

    dataset: str = Field(min_length=1)
    schedule: Annotated[str, AfterValidator(_cron)] | None = None
    timezone: str | None = None
    retention: Annotated[tuple[int, str], BeforeValidator(_period)] | None = None


class _Places(Options):
    """The keys of a table that are not the job's own options."""

    files: Annotated[tuple[str, ...], Several] = ()
    source: Annotated[tuple[str, ...], Several] = ()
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
    sources: tuple[str, ...] = field(default=(), repr=False)
    """Addresses of databases and stores. One may hold a password, so none is ever printed."""
    outputs: tuple[Output, ...] = ()
    optional: bool = False
    """Whether the run goes on if the data do not allow it. Only a step that nobody wrote is optional."""

    @property
    def networks(self) -> tuple[str, ...]:
        """The names of the networks that the step reads."""
        return self.job.networks_read(self.options, self.network)

    @property
    def grouping(self) -> tuple[str, ...]:
        """The columns by which an analysis splits its network."""
        return self.options.grouping() if isinstance(self.options, GroupingOptions) else ()

    @property
    def built(self) -> str:
        """The name of the network that it builds, or NAME/* for groups."""
        options = dict(self.options)
        has_groups = any(map(options.get, ("by", "split_at", "phases")))
        return f"{options['name']}/*" if has_groups else str(options["name"])

    def as_of(self, day: date | None) -> "Step":
        """The same step on a day that stands in for today, if its job reads the clock."""
        if day is None or "as_of" not in self.job.options.model_fields:
            return self
        return replace(self, options=self.options.but(as_of=day))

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
    """The time zone of the schedule, and of the days of `retention` and `as_of`."""
    steps: tuple[Step, ...]
    out: Path | None
    report: ReportOptions
    retention: tuple[int, str] | None = None
    """For how long events are kept: a number, and days, weeks, months or years."""
    as_of: date | None = None
    """The date that stands in for today."""
    delivery: Delivery = field(default_factory=Delivery)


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
        plain = {key: tables.pop(key) for key in list(tables) if _is_of_header(key, tables[key])}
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
        delivery = _delivery(tables, path.parent, report if out else None)
        steps = _steps(tables, path.parent, report if out else None)
        if not steps and out is None and not header.retention:
            raise InputError("It has nothing to do. Add a table such as [load], [network] or [report].")
    return Plan(
        path,
        header.dataset,
        header.schedule,
        timezone,
        steps,
        out,
        report,
        header.retention,
        delivery=delivery,
    )


def _is_of_header(key: str, value: Any) -> bool:
    return key in _Header.model_fields or not isinstance(value, dict | list)


def _delivery(tables: dict[str, Any], folder: Path, report: ReportOptions | None) -> Delivery:
    """Take the tables that send something out of `tables`."""
    mail, webhooks = None, []
    for label, table in _tables("mail", tables.pop("mail"), single=True) if "mail" in tables else ():
        with errors_located_in(label):
            mail = MailOptions(**with_paths_from(folder, table))
            if mail.courses and not (report and report.by):
                raise InputError('courses needs a report for each course. Add [report] with by = "course".')
            if mail.report and not report:
                raise InputError("report needs a report to send. Add a [report] table.")
    for label, table in _tables("webhook", tables.pop("webhook", [])):
        with errors_located_in(label):
            webhooks.append((label, WebhookOptions(**with_paths_from(folder, table))))
    return Delivery(mail, tuple(webhooks))


def _parse(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no such job file in {path.parent}.")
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
            for key in table.keys() & {"dataset", "schedule", "retention"}:
                raise InputError(f"{label}: {key} belongs at the top of the file, before the first table.")


def _tables(name: str, value: Any, *, single: bool = False) -> list[tuple[str, dict[str, Any]]]:
    if isinstance(value, dict):
        return [(f"[{name}]", _underscored(value))]
    if single or not all(isinstance(table, dict) for table in value):
        raise InputError(f"{name} must be a table, written [{name}].")
    return [(f"[[{name}]] number {number}", _underscored(table)) for number, table in enumerate(value, 1)]


def _steps(tables: dict[str, Any], folder: Path, report: ReportOptions | None) -> tuple[Step, ...]:
    """Loads come first, then networks, then their analyses, and last the analyses of derived networks."""
    for name in tables:
        if name.replace("_", "-") not in jobs():
            raise unknown("table", name, [*jobs(), "report", "mail", "webhook"])
    if "load" in tables and "network" not in tables:
        tables["network"] = {"by": report.by} if report and report.by else {}
    if report and not report.by and "network" in tables and "changes" not in tables:
        tables["changes"] = {}
    steps: list[Step] = []
    for job in sorted(
        map(job_named, tables), key=lambda job: (job.takes != "files", not job.builds, job.place)
    ):
        for label, table in _tables(job.name, tables[job.name.replace("-", "_")]):
            with errors_located_in(label):
                steps += _steps_of_table(label, job, table, folder, steps)
    files = [output.file for step in steps for output in step.outputs]
    for file in files:
        if files.count(file) > 1:
            things = "tables" if file.suffix.lower() == ".csv" else "plots"
            raise InputError(f"two {things} would be saved as {file.name}. Give each its own file.")
    _refuse_lost_results(steps, reported=report is not None)
    first = {DEFAULT_NETWORK, *(root_of(step.built) for step in steps if step.job.builds)}

    def phase(step: Step) -> int:
        if isinstance(step.job, UpkeepJob):
            return 3
        if "cluster" in step.grouping:
            return 2
        if first.issuperset(map(root_of, step.networks)):
            return 0
        # It reads a derived network. If it derives another in turn, it goes before those that do not.
        return 1 if step.job.derives else 2

    return tuple(sorted(steps, key=phase))


def _refuse_lost_results(steps: list[Step], *, reported: bool) -> None:
    """A network keeps one result of each analysis, so a second table of it takes the place of the first.

    That loses nothing if the first saves its own files, and no report is to show it.
    """
    earlier: dict[object, Step] = {}
    for step in steps:
        if not isinstance(step.options, GroupingOptions):
            continue
        network = root_of(step.network) if step.grouping else step.network
        place = (step.job.name, network, step.grouping, step.options.cuts)
        if (first := earlier.get(place)) and (reported or not first.outputs):
            saving = "" if reported else " Or give the first a plot or a csv, which saves it."
            raise InputError(
                f"{step.label} would replace the result of {first.label}, as a network keeps one of each "
                'analysis. To keep both, build another network, as in [[network]] name = "second", and '
                f"give each table its own with the key network.{saving}"
            )
        earlier[place] = step


def _default_networks(steps: list[Step]) -> list[str]:
    """What an analysis that names no network runs on: those of the log, or else those of the survey."""
    building = [step for step in steps if step.job.builds]
    return [step.built for step in [step for step in building if step.job.name == "network"] or building]


def _steps_of_table(
    label: str, job: Job, table: dict[str, Any], folder: Path, earlier: list[Step]
) -> list[Step]:
    """The steps of one table: one, or one for each network that an analysis runs on."""
    built = _default_networks(earlier)
    place_keys = {"files": ["files", "source"], "network": ["network"]}.get(job.takes, [])
    places = _Places(**{key: table.pop(key) for key in place_keys if key in table})
    sources = (*places.source, *filter(is_address, places.files))
    if not all(is_address(source) or source == STANDARD_INPUT for source in places.source):
        raise InputError(
            'source is a URL, or "env:NAME" for a variable that holds one. A path goes in files.'
        )
    for name in TABLE_OPTIONS:
        if isinstance(table.get(name), str):
            table[name] = folder / _path(table[name])
    if job.takes == "dataset" and "network" in job.options.model_fields and built:
        table.setdefault("network", built[0].removesuffix("/*"))
    outputs = () if job.takes == "files" else take_outputs(table, folder)
    options = job.options(**spelled_out(table))
    if job.takes == "files" and not (places.files or sources):
        raise InputError('The key files is required, as in files = ["exports/*.csv"], or source.')
    if job.takes != "network":
        patterns = tuple(pattern for pattern in places.files if pattern not in sources)
        step = Step(label, job, options, patterns=patterns, sources=sources, outputs=outputs)
        if job.builds and step.built in [other.built for other in earlier if other.job.builds]:
            raise InputError(f"name: an earlier table builds {step.built!r} too. Give each its own name.")
        return [step]
    networks = places.network or built or [DEFAULT_NETWORK]
    if len(networks) == 1:
        return [Step(label, job, options, networks[0], outputs=outputs)]
    return [
        Step(f"{label} on {name}", job, options, name, outputs=tuple(one.of_network(name) for one in outputs))
        for name in networks
    ]
