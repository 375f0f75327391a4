"""Merge files of ties into those that a dataset holds."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from pathloom.analyses.coded import Coded
from pathloom.analyses.wording import counted
from pathloom.cypher import datasets
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.ties import MAX_PAIRS, store_networks
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.loaders.ingest.account import FileAccount, LoadReport
from pathloom.loaders.ingest.exclusions import forgotten, require_same_key
from pathloom.loaders.options import option
from pathloom.loaders.pseudonyms import KeySource
from pathloom.loaders.ties.combine import placed
from pathloom.loaders.ties.options import TieLoadOptions
from pathloom.loaders.ties.read import ANY_NETWORK, Part
from pathloom.loaders.ties.records import VALUE, Records
from pathloom.loaders.ties.stored import actor_ids, graph_rows, stored_records


def _kind_of_ids(
    dataset: Row | None, parts: Sequence[Part], options: TieLoadOptions, notes: list[str]
) -> str:
    if stored := (dataset or {}).get("tie_ids"):
        if options.ids not in (None, stored):
            raise InputError(f"This dataset's ties were loaded with {option('ids', stored)}. Leave it out.")
        return str(stored)
    if options.ids:
        return options.ids
    members = {member for part in parts for member in part.records.actors.index if member[0] != ANY_NETWORK}
    names = {id_ for _, id_ in members}
    if len(names) == len(members) and not all(re.fullmatch(r"\d{1,3}", name) for name in names):
        return "shared"
    notes.append(
        'An id is taken to name a person within one network, and is stored as ["network", "id"]. If an id '
        f"is the same person everywhere, load a new dataset with {option('ids', 'shared')}."
    )
    return "within"


def _settings(dataset: Row | None, options: TieLoadOptions, parts: Sequence[Part], ids: str) -> Row:
    hidden = options.model_dump()["pseudonymise"]
    if dataset and dataset.get("tie_pseudonyms", hidden) != hidden:
        raise InputError(
            f"This dataset's ties were loaded with {option('pseudonymise', not hidden)}. Do the same here, "
            "or everyone would count twice."
        )
    settings = {"tie_ids": ids, "tie_pseudonyms": hidden}
    for fingerprint in filter(None, (part.origin.key_fingerprint for part in parts)):
        require_same_key(dataset, fingerprint)
        settings["key_fingerprint"] = fingerprint
    return settings


def _digest(records: Records) -> str:
    digest = hashlib.sha256()
    for frame in records:
        digest.update(json.dumps(list(frame)).encode())
        digest.update(pd.util.hash_pandas_object(frame.index).to_numpy().tobytes())
        for _, column in frame.items():
            digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return digest.hexdigest()


def _differing(stored: Records, new: Records, names: Collection[str]) -> set[str]:
    """Which of these networks the two describe differently."""
    found: set[str] = set()
    for one, other in ((stored, new), (new, stored)):
        try:
            found |= one.of_networks(names).merged(other.of_networks(names), "", "")[2]
        except InputError:
            return set(names)
    return found


def load_ties(
    database: Database, name: str, parts: Sequence[Part], options: TieLoadOptions, key: KeySource
) -> LoadReport:
    """The networks that change are written again whole, all in one transaction."""
    with Writer(database, name) as writer:
        dataset, notes, accounts = datasets.find_dataset(database, name), list[str](), []
        ids = _kind_of_ids(dataset, parts, options, notes)
        settings = _settings(dataset, options, parts, ids)
        stored = stored_records(database, name, with_actors=False)
        if options.replace and not any(len(part.records.pairs) for part in parts):
            raise InputError("A network is replaced whole, so give its ties too.")
        replaced = {network for part in parts if len(part.records.pairs) for network in part.records.names}
        records = stored.of_networks(set(stored.names) - replaced) if options.replace else stored
        changed: set[str] = set()
        for part in parts:
            origin = part.origin
            notes += origin.notes
            new = placed(part, records, notes)
            if ANY_NETWORK in new.names:
                raise InputError(f"{origin.name} names no networks. Load the ties with it, or before it.")
            members = new.actors.index
            gone = forgotten(database, name, dataset, Coded.of(actor_ids(members, ids)), key)
            if gone.any():
                notes.append(
                    f"{origin.name} has {counted(gone.sum(), 'forgotten actor')}, left out with their ties."
                )
                new = new.without_actors(members[gone])
            fix = f"To replace whole networks with what these files hold, use {option('replace', True)}."
            records, added, touched = records.merged(new, origin.name, fix)
            changed |= touched
            rows = next((len(frame) for frame in new if len(frame)), 0)
            accounts.append(
                FileAccount(
                    origin.name,
                    origin.format,
                    _digest(new),
                    origin.rows,
                    added,
                    rows - added,
                    origin.set_aside,
                )
            )
        if options.replace:
            changed = _differing(stored, records, changed | replaced)
        if changed:
            _store(writer, records.of_networks(changed), settings, accounts)
    totals = {"actors": len(set(actor_ids(records.actors.index, ids))), "networks": len(records.names)}
    totals["ties"] = int(np.count_nonzero(np.nan_to_num(records.pairs[VALUE].to_numpy(), posinf=0)))
    return TieLoadReport(name, tuple(accounts), bool(changed), totals, notes=tuple(notes))


class TieLoadReport(LoadReport):
    def _holdings(self) -> str:
        ties, actors, networks = (
            counted(self.totals[f"{kind}s"], kind) for kind in ("tie", "actor", "network")
        )
        return f"{ties} among {actors} in {networks}"


def _store(writer: Writer, records: Records, settings: Row, accounts: Sequence[FileAccount]) -> None:
    if len(records.pairs) > MAX_PAIRS:
        raise InputError(
            f"These networks list {len(records.pairs):,} pairs, and one load stores up to {MAX_PAIRS:,}. "
            "Load fewer networks at a time."
        )
    networks, actors = graph_rows(records, settings["tie_ids"])
    for text in (*records.names, *actors):
        datasets.check_name("network or an actor", text, datasets.MAX_NAME)

    def publish(tx: Transaction) -> None:
        datasets.publish(tx, writer.dataset, settings, [account.properties() for account in accounts])
        store_networks(tx, writer.dataset, networks, actors)

    writer.write(publish)
