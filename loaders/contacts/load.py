"""Load contacts into a dataset: all of them at once, or none."""

import json
from collections.abc import Sequence
from functools import partial

import numpy as np

from pathloom.analyses.arrays import Bools, Ints, run_starts, to_offsets
from pathloom.analyses.blocks.contacts import Contacts
from pathloom.analyses.coded import Coded
from pathloom.analyses.wording import counted
from pathloom.cypher import contacts as graph
from pathloom.cypher.database import Database, Transaction
from pathloom.cypher.people import actor_nodes, stage_actors
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.loaders.admission import Admission, digest_of
from pathloom.loaders.contacts.stored import Records, layout_of, packed, pull_records, shards
from pathloom.loaders.ingest.account import LoadReport
from pathloom.loaders.ingest.load import MAX_REPLACED, Progress
from pathloom.loaders.options import option
from pathloom.loaders.pseudonyms import KeySource

_MAX_REWRITTEN = 2_000_000
"""Records of pairs of actors who exist. Those cannot be staged, so one transaction writes them all."""
_STORED = -1


def load_contacts(
    database: Database,
    name: str,
    files: Sequence[Contacts],
    *,
    update: bool,
    key: KeySource,
    progress: Progress,
) -> LoadReport:
    """Intervals join those of their pair. A pair's segments replace others only by `update`."""
    with Writer(database, name) as writer:
        load = Admission(writer, key)
        layout = (load.dataset or {}).get("contact_layout", layout_of(files[0]))
        parts, shut_out, roster = [], [], []
        for contacts in files:
            if layout_of(contacts) != layout:
                raise InputError(
                    f"{contacts.origin.name} holds {layout_of(contacts)}, which cannot be joined with the "
                    f"{layout} of {name!r}. Load it into another dataset."
                )
            gone = load.shut_out(contacts.origin, Coded.each(contacts.actors))
            shut_out.append(gone[contacts.source] | gone[contacts.target])
            parts.append(Records.of(contacts).take(~shut_out[-1]))
            roster += contacts.actors.filter(~gone).to_pylist()
        parts = [*_stored(load, layout, set(roster)), *parts]
        file = np.repeat(np.arange(-len(parts), 0) + len(files), [len(part) for part in parts]).clip(_STORED)
        records = Records.joined(parts, roster)
        del parts

        rows, fresh = (
            _union(records, file) if layout == "intervals" else _latest(records, file, update=update)
        )
        added = np.bincount(file[rows[fresh]], minlength=len(files))
        for contacts, out, count in zip(files, shut_out, added.tolist(), strict=True):
            own = Records.of(contacts)
            digest = digest_of(own.source.names, own.source.codes, own.target.codes, own.first, own.second)
            load.account(contacts.origin, digest, out=out, added=count)
        if fresh.any():
            pairs = records.pairs()
            changed = records.take(rows[np.isin(pairs[rows], pairs[rows[fresh]])])
            reading = json.dumps({**files[-1].origin.facts, "timezone": files[-1].timezone})
            load.settings |= {"contact_layout": layout, "contact_reading": reading}
            del records, pairs, rows
            _write(load, changed, layout, progress)
        return load.report()


def _stored(load: Admission, layout: str, ids: set[str]) -> list[Records]:
    """The stored contacts from these actors."""
    if "contact_layout" not in (load.dataset or {}):
        return []
    known = graph.senders(load.database, load.name)
    pairs = [count * (id_ in ids) for id_, count in zip(known["ids"], known["pairs"], strict=True)]
    return [pull_records(load.database, load.name, layout, shard) for shard in shards(known["ids"], pairs)]


def _union(records: Records, file: Ints) -> tuple[Ints, Bools]:
    """The distinct intervals by pair and time, and which of them are not yet stored."""
    pairs = records.pairs()
    rows = np.lexsort((records.second, records.first, pairs))
    rows = rows[run_starts(pairs[rows], records.first[rows], records.second[rows])]
    return rows, file[rows] != _STORED


def _latest(records: Records, file: Ints, *, update: bool) -> tuple[Ints, Bools]:
    """Each pair's last list of segments that differs from the one before, and whether it is new."""
    pairs = records.pairs()
    rows = np.argsort(pairs, kind="stable")
    offsets = to_offsets(run_starts(pairs[rows], file[rows]))
    sizes = np.diff(offsets)
    listing = np.repeat(np.arange(len(sizes)), sizes)
    again = ~run_starts(pairs[rows[offsets[:-1]]])
    earlier = rows[(np.arange(len(rows)) - sizes[listing]).clip(0)]
    differing = (records.first[rows] != records.first[earlier]) | (
        records.second[rows] != records.second[earlier]
    )
    differs = again & ((sizes != np.roll(sizes, 1)) | (np.bincount(listing, differing, len(sizes)) > 0))
    if differs.any() and not update:
        example = records.take(rows[offsets[:-1][differs][:1]])
        raise InputError(
            f"{counted(differs.sum(), 'pair already has', 'pairs already have')} other segments, "
            f"such as {example.source.to_list()[0]!r} "
            f"and {example.target.to_list()[0]!r}. To replace theirs, set {option('conflicts', 'update')}."
        )
    versions = np.flatnonzero(~again | differs)
    last = versions[np.roll(run_starts(pairs[rows[offsets[versions]]]), -1)]
    rows = rows[np.isin(listing, last)]
    return rows, file[rows] != _STORED


def _write(load: Admission, records: Records, layout: str, progress: Progress) -> None:
    """A pair with a new actor is staged with them. The others are swapped when the load is published."""
    ids = records.source.names
    existing = actor_nodes(load.database, load.name, ids)
    exists = np.array([id_ in existing for id_ in ids])
    visible = exists[records.source.codes] & exists[records.target.codes]
    swapped = records.take(visible)
    pairs = swapped.take(run_starts(swapped.pairs()))
    if len(pairs) > MAX_REPLACED or len(swapped) > _MAX_REWRITTEN:
        raise InputError(
            f"This load writes {len(swapped):,} records of {len(pairs):,} pairs of actors who are already "
            f"stored, and one load takes at most {_MAX_REWRITTEN:,} of {MAX_REPLACED:,}. Split it by source "
            "and load the parts, or load everything into a new dataset."
        )
    new = stage_actors(load.writer, [id_ for id_ in ids if id_ not in existing])
    nodes = np.array([existing.get(id_) or new[id_] for id_ in ids], dtype=object)
    staged = records.take(~visible)
    with progress("Writing contacts", int(run_starts(staged.pairs()).sum())) as advance:
        for batch in packed(staged, layout, nodes):
            load.writer.write(partial(graph.create_contacts, batch=batch))
            advance(len(batch["source"]))

    def swap(tx: Transaction) -> None:
        graph.delete_contacts(tx, load.name, zip(pairs.source.to_list(), pairs.target.to_list(), strict=True))
        for batch in packed(swapped, layout, nodes):
            graph.create_contacts(tx, batch)

    load.publish(new, {}, swap)
