"""The jobs that load event logs and tables of facts about actors."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pathloom.analyses.core.csv_out import write_csv
from pathloom.analyses.data.events import Events
from pathloom.cypher.datasets import find_dataset
from pathloom.loaders.actors.load import ActorTable, load_actor_tables
from pathloom.loaders.common.account import LoadReport
from pathloom.loaders.events.ingest.load import load_events
from pathloom.loaders.events.ingest.shape import Shape, as_stored, last_reading
from pathloom.loaders.events.read import read_source
from pathloom.loaders.tables.options import SavedOptions, SourceOptions
from pathloom.service.database.home import home, pseudonym_key
from pathloom.service.engine.context import Context
from pathloom.service.engine.progress import progress
from pathloom.service.features.events.jobs import ActorOptions, LoadOptions


def load(context: Context, sources: Sequence[Any], options: LoadOptions) -> LoadReport:
    """Load event logs. Every source is read before anything is stored, so a fault in one stores none."""
    dataset = find_dataset(context.database, context.dataset)
    reading = as_stored(options, Shape.stored(dataset), context.dataset)
    previous = last_reading(dataset)
    vocabulary = previous.get("vocabulary", {})
    files = []
    with progress("Reading", len(sources)) as advance:
        for source in sources:
            if not isinstance(source, Events):
                source = read_source(
                    source,
                    reading,
                    key=pseudonym_key,
                    vocabulary=vocabulary,
                    previous=previous,
                    may_be_empty=True,
                )
            files.append(source)
            vocabulary = {**vocabulary, **source.origin.facts.get("vocabulary", {})}
            if len(source):
                previous = {**previous, **source.origin.facts}
            advance(1)
        del source
    report = load_events(
        context.database,
        context.dataset,
        files,
        key=pseudonym_key,
        conflicts=options.conflicts,
        progress=progress,
    )
    return with_set_aside_file(report)


def load_actors(context: Context, sources: Sequence[Any], options: ActorOptions) -> LoadReport:
    """Store the columns of these tables as attributes of the dataset's actors."""
    from pathloom.loaders.actors.read import read_actor_table

    saved = options.only(SavedOptions).only(SourceOptions)
    tables = [
        ActorTable(
            _name(source),
            *read_actor_table(source, actor=options.actor, columns=options.columns, options=saved),
        )
        for source in sources
    ]
    return with_set_aside_file(load_actor_tables(context.database, context.dataset, tables, pseudonym_key))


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
