"""What stays out of a dataset however often it is loaded: forgotten actors and voided events."""

import hashlib
from collections.abc import Collection

import numpy as np

from pathloom.analyses.arrays import Bools
from pathloom.analyses.coded import Coded
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import tombstones
from pathloom.errors import InputError
from pathloom.loaders.pseudonyms import KeySource, actor_tombstone, fingerprint


def require_same_key(dataset: Row | None, key_fingerprint: str) -> None:
    if dataset and dataset.get("key_fingerprint", key_fingerprint) != key_fingerprint:
        raise InputError(
            f"{dataset['name']!r} was stored under another pseudonym key. With this one, everyone would "
            "count twice and forgotten people would return. Set PATHLOOM_KEY to that key, or restore "
            "pseudonym.key."
        )


def forgotten(database: Database, name: str, dataset: Row | None, actors: Coded, key: KeySource) -> Bools:
    """Which of these values name an actor who has been forgotten."""
    digests = tombstones(database, name, "actor")
    if not digests:
        return np.zeros(len(actors), dtype=bool)
    secret = key()
    require_same_key(dataset, fingerprint(secret))
    return actors.lookup(
        np.array([actor_tombstone(secret, id_) in digests for id_ in actors.names], dtype=bool), False
    )


def void_digest(event_id: str) -> str:
    return hashlib.sha256(event_id.encode()).hexdigest()


def voided(ids: Coded | None, digests: Collection[str], length: int) -> Bools:
    if ids is None or not digests:
        return np.zeros(length, dtype=bool)
    return ids.lookup(np.array([void_digest(id_) in digests for id_ in ids.names], dtype=bool), False)
