"""Contacts in the graph: one CONTACT for each ordered pair of actors, which holds its records as lists."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.people import require_written

LISTS = {"intervals": ("starts_us", "ends_us"), "segments": ("interacting", "lengths")}
"""The two lists of a CONTACT, by the dataset's `contact_layout`."""


def senders(database: Database, dataset: str) -> Row:
    """`ids` of all actors, and from how many `pairs` each is the source."""
    return database.read("contacts/senders", dataset=dataset)[0]


def pull_contacts(database: Database, dataset: str, layout: str, ids: Sequence[str]) -> Row:
    first, second = LISTS[layout]
    return database.read("contacts/pull", dataset=dataset, ids=list(ids), first=first, second=second)[0]


def create_contacts(tx: Transaction, batch: Row) -> None:
    require_written(tx.run("contacts/create", **batch), len(batch["source"]))


def delete_contacts(tx: Transaction, dataset: str, pairs: Iterable[tuple[str, str]]) -> None:
    targets: defaultdict[str, Row] = defaultdict(dict)
    for source, target in pairs:
        targets[source][target] = True
    tx.run("contacts/delete", dataset=dataset, targets=dict(targets))
