"""Join a table of facts about actors onto those of a dataset."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import pandas as pd

from pathloom.analyses.coded import Coded
from pathloom.analyses.wording import counted
from pathloom.cypher import datasets
from pathloom.cypher.database import Database, Transaction
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError, listing
from pathloom.loaders.ingest.account import FileAccount, LoadReport
from pathloom.loaders.ingest.exclusions import require_same_key
from pathloom.loaders.lookalikes import spelled_like
from pathloom.loaders.pseudonyms import KeySource, fingerprint, pseudonym, spellings

ActorTable = tuple[str, Coded, Mapping[str, Coded], Sequence[str]]
"""A file's name, the actor of each row, the other columns, and notes on its reading."""


def join_attributes(
    database: Database, name: str, tables: Sequence[ActorTable], key: KeySource
) -> LoadReport:
    """Set `attr_` properties. An empty cell changes nothing, and people new to the dataset stay out."""
    datasets.require_dataset(database, name)
    with Writer(database, name) as writer:
        dataset = datasets.require_dataset(database, name)
        stored = {
            actor["id"]: datasets.unprefixed("attr_", actor) for actor in datasets.read_actors(database, name)
        }
        known: defaultdict[str, list[str]] = defaultdict(list)
        for column, value in chain.from_iterable(own.items() for own in stored.values()):
            if isinstance(value, str):
                known[column].append(value)
        secret = key() if dataset.get("pseudonymous") else None
        if secret:
            require_same_key(dataset, fingerprint(secret))
        changes: dict[str, dict[str, str]] = {}
        accounts, notes = [], list[str]()
        for file, actors, columns, doubts in tables:
            notes += doubts
            given = spelled_like(actors, stored).to_list("")
            ids = [_stored_id(id_, stored, secret) for id_ in given]
            if not any(ids):
                raise InputError(
                    f"No actor of {file} is in {name!r}. The file has {listing(given, 3)}, and the dataset "
                    f"{'pseudonyms of the names in its log' if secret else listing(stored, 3)}."
                )
            values = {
                column: spelled_like(coded, known[column]).to_list() for column, coded in columns.items()
            }
            added = 0
            for row, id_ in enumerate(ids):
                facts = {column: cells[row] for column, cells in values.items() if cells[row] is not None}
                if id_ and not facts.items() <= stored[id_].items():
                    stored[id_] |= facts
                    changes[id_], added = stored[id_], added + 1
            strangers = [id_ for id_, found in zip(given, ids, strict=True) if not found]
            set_aside = pd.DataFrame({"actor": strangers, "reason": "not in the dataset"})
            digest = hashlib.sha256(json.dumps([ids, values]).encode()).hexdigest()
            accounts.append(
                FileAccount(
                    file, "actors", digest, len(ids), added, len(ids) - added - len(strangers), set_aside
                )
            )
            if lacking := len(stored.keys() - set(ids)):
                notes.append(f"{file} lacks {lacking:,} of the dataset's {counted(len(stored), 'actor')}.")

        def publish(tx: Transaction) -> None:
            datasets.publish(tx, name, {}, [account.properties() for account in accounts])
            datasets.ensure_actors(tx, name, changes)

        if changes:
            writer.write(publish)
    return LoadReport(name, tuple(accounts), bool(changes), notes=tuple(notes))


def _stored_id(given: str, stored: Mapping[str, object], secret: bytes | None) -> str | None:
    """The id itself, or the pseudonym of a name or of a mailbox."""
    hidden = [pseudonym(secret, text) for text in sorted(spellings(given))] if secret else []
    return next((id_ for id_ in (given, *hidden) if id_ in stored), None)
