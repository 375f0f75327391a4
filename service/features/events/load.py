"""The jobs that load event logs and tables of facts about actors."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pathloom.analyses.core.csv_out import write_csv
from pathloom.loaders.actors.load import ActorTable, load_actor_tables
from pathloom.loaders.common.account import LoadReport, joined
from pathloom.loaders.sources.address import STANDARD_INPUT, Address, is_address
from pathloom.loaders.sources.downloads import standard_input
from pathloom.loaders.sources.opening import open_source, refuse_options
from pathloom.loaders.sources.options import AddressOptions
from pathloom.loaders.tables.options import SavedOptions, SourceOptions
from pathloom.service.database.home import home, pseudonym_key
from pathloom.service.engine.context import Context
from pathloom.service.engine.progress import progress
from pathloom.service.features.events.following import follow
from pathloom.service.features.events.jobs import ActorOptions, LoadOptions
from pathloom.service.features.events.reading import LogReader, store_events


def load(context: Context, sources: Sequence[Any], options: LoadOptions) -> LoadReport:
    """Load event logs: all the files and frames at once, and then what is new at each address."""
    files = [source for source in sources if not is_address(source)]
    addresses = [Address.parse(source) for source in sources if is_address(source)]
    if not addresses:
        refuse_options(options, tuple(AddressOptions.model_fields), "a source with an address, not for files")
    reading = LogReader(context, options).options if addresses else options
    opened = [
        open_source(address, options, reading, set_aside_folder(context.dataset)) for address in addresses
    ]
    reports = [_load_files(context, files, options)] if files else []
    reports += [follow(context, source, options) for source in opened]
    return with_set_aside_file(joined(reports))


def _load_files(context: Context, sources: Sequence[Any], options: LoadOptions) -> LoadReport:
    """Every source is read before anything is stored, so a fault in one stores none."""
    reader = LogReader(context, options)
    files = []
    with progress("Reading", len(sources)) as advance:
        for source in sources:
            if isinstance(source, str) and source == STANDARD_INPUT:
                with standard_input(set_aside_folder(context.dataset)) as path:
                    files.append(reader.read(path))
            else:
                files.append(reader.read(source))
            advance(1)
    return store_events(context, files, options)


def load_actors(context: Context, sources: Sequence[Any], options: ActorOptions) -> LoadReport:
    """Store the columns of these tables as attributes of the dataset's actors."""
    tables = read_actors(sources, options)
    return with_set_aside_file(load_actor_tables(context.database, context.dataset, tables, pseudonym_key))


def read_actors(sources: Sequence[Any], options: ActorOptions) -> list[ActorTable]:
    from pathloom.loaders.actors.read import read_actor_table

    saved = options.only(SavedOptions).only(SourceOptions)
    return [
        ActorTable(
            _name(source),
            *read_actor_table(source, actor=options.actor, columns=options.columns, options=saved),
        )
        for source in sources
    ]


def _name(source: Any) -> str:
    return Path(source).name if isinstance(source, str | Path) else "frame"


def set_aside_folder(dataset: str) -> Path:
    return home() / "set-aside" / hashlib.sha256(dataset.encode()).hexdigest()[:16]


def with_set_aside_file(report: LoadReport) -> LoadReport:
    """List the rows that were set aside in a file, named for the load so that a rerun makes no second one."""
    if not report.rejected:
        return report
    folder = set_aside_folder(report.dataset)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{report.files[0].digest[:12]}.csv"
    write_csv(report.set_aside, path)
    return replace(report, set_aside_file=str(path))
