"""What loads of contacts and of responses share: who may come in, and how the load becomes visible."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pathloom.analyses.arrays import Bools
from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Origin
from pathloom.analyses.options.base import Options
from pathloom.cypher import datasets
from pathloom.cypher.database import Row, Transaction
from pathloom.cypher.sessions import reveal_actors
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError, listing
from pathloom.loaders.ingest.account import FileAccount, LoadReport, all_set_aside, totals
from pathloom.loaders.ingest.exclusions import forgotten, require_same_key
from pathloom.loaders.ingest.load import require_storable
from pathloom.loaders.ingest.respelling import doubt_new_ids
from pathloom.loaders.pseudonyms import KeySource

Chosen = TypeVar("Chosen", bound=Options)
Read = TypeVar("Read")
Step = Callable[[Transaction], None]


def read_each(
    sources: Sequence[Any],
    kinds: tuple[type[Any], ...],
    options: Chosen,
    dataset: Row | None,
    read: Callable[[Any, Chosen], Read],
) -> list[Read]:
    """Read what is not yet of these `kinds`. By default, ids join a dataset of pseudonyms as pseudonyms."""
    hidden = dataset and (dataset.get("pseudonymous") or dataset.get("pseudonymous_tables"))
    hidden = hidden and dict(options)["pseudonymise"] is None
    for origin in (source.origin for source in sources if isinstance(source, kinds)):
        if reading := options.model_fields_set - {"conflicts"}:
            raise InputError(
                f"{origin.name} is already read, so give {listing(reading)} to its reader instead."
            )
        if hidden and not origin.key_fingerprint:
            raise InputError(f"This dataset holds pseudonyms. Read {origin.name} with pseudonymise=True.")
    options = options.but(pseudonymise=True) if hidden else options
    return [source if isinstance(source, kinds) else read(source, options) for source in sources]


def digest_of(texts: object, *arrays: NDArray[Any]) -> str:
    digest = hashlib.sha256(json.dumps(texts).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class Admission:
    """One load, while its writer holds the dataset."""

    def __init__(self, writer: Writer, key: KeySource) -> None:
        self.writer, self._key = writer, key
        self.database, self.name = writer.database, datasets.check_name("dataset", writer.dataset)
        self.dataset = datasets.find_dataset(self.database, self.name)
        self.settings: Row = {}
        self.notes: list[str] = []
        self._accounts: list[FileAccount] = []
        self._changed = False

    def shut_out(self, origin: Origin, actors: Coded) -> Bools:
        """Check that these actors can be stored, and mark the values that name a forgotten one."""
        require_storable(origin.name, actors)
        if origin.key_fingerprint:
            require_same_key(self.dataset, origin.key_fingerprint)
            self.settings |= {"key_fingerprint": origin.key_fingerprint, "pseudonymous_tables": True}
        elif self.dataset:
            self.notes += doubt_new_ids(self.database, self.name, actors.names, exact=origin.exact_labels)
        return forgotten(self.database, self.name, self.dataset, actors, self._key)

    def account(self, origin: Origin, digest: str, *, out: Bools, added: int) -> None:
        """`out` marks what was read and belongs to forgotten actors. What else is not `added` was there."""
        rows = origin.row_numbers(np.flatnonzero(out))
        set_aside = all_set_aside(origin, {"forgotten actor": rows})
        repeated = len(out) - len(rows) - added
        self._accounts.append(
            FileAccount(origin.name, origin.format, digest, origin.rows, added, repeated, set_aside)
        )
        self.notes += origin.notes

    def publish(self, new: Mapping[str, str], own: Row, finish: Step, *, first: Step | None = None) -> None:
        """In one transaction: raise the revision, do what comes `first`, make the staged nodes `new` actors
        with the properties `own`, and `finish`."""

        def publish(tx: Transaction) -> None:
            datasets.publish(tx, self.name, self.settings, [file.properties() for file in self._accounts])
            if first:
                first(tx)
            reveal_actors(tx, self.name, [{"staged": node, "properties": own} for node in new.values()])
            finish(tx)

        self.writer.write(publish)
        self._changed = True

    def report(self) -> LoadReport:
        now = totals(self.database, self.name)
        notes = tuple(dict.fromkeys(self.notes))
        return LoadReport(self.name, tuple(self._accounts), self._changed, now, notes=notes)
