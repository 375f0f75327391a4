"""Choose what may be exported, and write it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from pathloom.analyses.core.csv_out import write_csv
from pathloom.analyses.core.result import warn
from pathloom.analyses.core.wording import counted
from pathloom.cypher.database import Database
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.networks import StoredNetwork, list_stored_networks, named
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError, listing, unknown
from pathloom.service.export.bloom import perspective
from pathloom.service.export.graphs import tables, to_networkx, to_py2neo, write_graphml
from pathloom.service.export.long_tables import long_tables, write_tables
from pathloom.service.export.options import FILE_FORMATS, OBJECT_FORMATS, ExportOptions
from pathloom.service.privacy.explanations import left_out_of, withholding_notes
from pathloom.service.privacy.gate import admit
from pathloom.service.privacy.view import View, all_named, with_graphs
from pathloom.service.report.files import drafting, replace_together, slug

_SUFFIXES = (".bloom.json", ".graphml", ".states.csv", ".edges.csv")


@dataclass(frozen=True, repr=False)
class Exported:
    """The files or graphs of an export, and what it left out."""

    left_out: dict[str, int]
    """How many different states and edges are withheld somewhere, and how many whole networks."""
    stale: list[str]
    """The names of the exported networks whose data have changed since they were built."""
    notes: list[str]
    """What was left out or is stale, in words."""
    files: list[Path] = field(default_factory=list)
    """The files that were written."""
    graphs: dict[str, Any] = field(default_factory=dict)
    """NetworkX graphs or py2neo subgraphs, by the network's name."""

    def __repr__(self) -> str:
        made = f"Made graphs of {listing(self.graphs)}."
        if self.files:
            made = f"Wrote {listing(file.name for file in self.files)} in {self.files[0].parent}."
        return "\n".join([made, *self.notes])


def export(
    database: Database, dataset: str, formats: Sequence[str], out: Path | None, options: ExportOptions
) -> Exported:
    _check_formats(formats, out)
    require_dataset(database, dataset)
    with Writer(database, dataset) as writer:  # held only to read one whole state of the dataset
        stored_networks = list_stored_networks(database, dataset)
        views = admit(
            writer,
            _chosen(stored_networks, options.network),
            options.min_actors,
            start_over=options.start_over,
        )
        shown = [view for view in with_graphs(views) if not view.withheld and not view.states.empty]
        left_out = left_out_of(shown) | {"networks": len(views) - len(shown)}
        bloom = perspective(database, dataset, stored_networks, shown) if "bloom" in formats else None
        long = {}
        if "tables" in formats:
            long = long_tables(writer, require_dataset(database, dataset), views, options.min_actors)

    notes = []
    if set(formats) != {"bloom"}:
        _require_some(views, shown, options)
        notes += withholding_notes([view for view in views if not view.emptied])
    else:
        left_out = dict.fromkeys(left_out, 0)
    if stale := [view.stored_network.name for view in shown if view.stored_network.stale]:
        notes.append(f"Stale, as the data have changed since: {listing(stale)}.")
    if formats[0] in OBJECT_FORMATS:
        warn(notes)
        convert = to_networkx if formats[0] == "networkx" else to_py2neo
        return Exported(
            left_out, stale, notes, graphs={view.stored_network.name: convert(view) for view in shown}
        )

    out = out or Path(f"{_slug(dataset)}-export")
    files = _write(out, dataset, dict(zip(_stems(shown), shown, strict=True)), formats, bloom, long)
    if earlier := sorted(f.name for f in out.iterdir() if f.name.endswith(_SUFFIXES) and f not in files):
        notes.append(
            f"Files of an earlier export remain, and may show what this one does not: {listing(earlier)}."
        )
    if bloom:
        notes.append(
            "The perspective holds no data. Bloom shows the graph itself, with its actors and small groups."
        )
    return Exported(left_out, stale, notes, files)


def _check_formats(formats: Sequence[str], out: Path | None) -> None:
    known = (*FILE_FORMATS, *OBJECT_FORMATS)
    if not formats:
        raise InputError(f"Name a format: {listing(known)}.")
    for name in formats:
        if name not in known:
            raise unknown("format", name, known)
        if name in OBJECT_FORMATS and (len(formats) > 1 or out):
            raise InputError(f"{name} gives objects and not files. Ask for it alone, and without out.")


def _chosen(stored_networks: list[StoredNetwork], names: tuple[str, ...]) -> list[StoredNetwork]:
    """The results to export: the named ones, or else all that have states. A model has none."""
    graphs = [
        network
        for network in stored_networks
        if network.kind == "Network" or "n_states" in network.properties
    ]
    for name in names:
        if named(stored_networks, name) and not named(graphs, name):
            raise InputError(f"{name!r} has no states or edges to export. The report has its tables.")
    return all_named(graphs, names) or graphs


def _require_some(views: list[View], shown: list[View], options: ExportOptions) -> None:
    """Raise an error that gives the reason if there is nothing to export."""
    if not views:
        raise InputError(
            "There is no network to export. Build one with `pathloom network`. A model's tables come "
            "from `pathloom report`."
        )
    if shown:
        return
    if all(view.emptied for view in views):
        raise InputError("The networks were emptied when data were erased. Run `pathloom refresh`.")
    if withheld := [view for view in views if view.withheld and not view.unnamed]:
        raise InputError(" ".join(["Nothing is left to export.", *withholding_notes(withheld)]))
    raise InputError(
        f"Nothing is left to export: it all rests on fewer than {counted(options.min_actors, 'actor')} "
        "(min_actors), or is named for a person."
    )


def _slug(name: str) -> str:
    return slug(name) or "network"


def _stems(views: list[View]) -> list[str]:
    """A different file name, without its ending, for each view."""
    stems: dict[str, None] = {}
    for view in views:
        stem = _slug(view.stored_network.name)
        stems[f"{stem}.{len(stems)}" if stem in stems else stem] = None
    return list(stems)


def _write(
    out: Path,
    dataset: str,
    views: dict[str, View],
    formats: Sequence[str],
    bloom: dict[str, Any] | None,
    long: dict[str, pd.DataFrame],
) -> list[Path]:
    with drafting(out) as draft:
        write_tables(long, draft)
        if bloom:
            (draft / f"{_slug(dataset)}.bloom.json").write_text(json.dumps(bloom, indent=1), encoding="utf-8")
        for stem, view in views.items():
            if "graphml" in formats:
                write_graphml(view, draft / f"{stem}.graphml")
            if "csv" in formats:
                for part, table in tables(view).items():
                    write_csv(table, draft / f"{stem}.{part}.csv")
        moves = {file: out / file.name for file in sorted(draft.iterdir())}
        replace_together(draft, moves)
        return list(moves.values())
