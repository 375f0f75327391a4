"""Datasets as a whole: finding, listing, publishing a change, and dropping."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.schema import FORMAT_VERSION
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError, InputError, unknown

MAX_NAME = 1_000
"""Characters in a name or an id. Neo4j's index keys end near 8 kB, and a state's key holds three names."""


def reader(source: Database | Transaction) -> Callable[..., list[Row]]:
    """Runs a named statement that only reads: in this transaction, or in one of its own."""
    return source.read if isinstance(source, Database) else source.run


def find_dataset(source: Database | Transaction, name: str) -> Row | None:
    """The properties of the Dataset node, if there is one.

    A dataset of an earlier format is migrated first, unless this is within a transaction.
    """
    dataset = _as_stored(source, name)
    if dataset and dataset["format_version"] < FORMAT_VERSION and isinstance(source, Database):
        with Writer(source, name):
            return _as_stored(source, name)
    return dataset


def _as_stored(source: Database | Transaction, name: str) -> Row | None:
    found = reader(source)("datasets/find", dataset=name)
    if not found:
        return None
    dataset: Row = found[0]["dataset"]
    if "format_version" not in dataset:
        raise InputError(
            f"This graph has a Dataset named {name!r} that Pathloom did not make. Use another name."
        )
    if dataset["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{name!r} is stored in format {dataset['format_version']}, and this Pathloom reads up to "
            f"{FORMAT_VERSION}. Upgrade Pathloom."
        )
    return dataset


def require_dataset(database: Database, name: str) -> Row:
    if (dataset := find_dataset(database, name)) is None:
        known = [row["dataset"] for row in list_datasets(database)]
        raise unknown("dataset", name, known, "" if known else "Load one with `pathloom load`.")
    return dataset


def list_datasets(database: Database) -> list[Row]:
    return database.read("datasets/list")


def check_name(kind: str, name: str, most: int = 200) -> str:
    if not name.strip() or len(name) > most or not name.isprintable():
        raise InputError(f"A {kind} needs a name of 1 to {most} printable characters; got {name[:60]!r}.")
    return name


def was_loaded(database: Database, dataset: str, digest: str) -> bool:
    """Whether a load with this digest has landed."""
    return bool(database.read("datasets/loaded", dataset=dataset, digest=digest)[0]["loaded"])


def publish(
    tx: Transaction,
    dataset: str,
    settings: Mapping[str, Any],
    loads: Sequence[Row],
    outdated: Sequence[str] | None = None,
) -> int:
    """Create the dataset or raise its revision, mark its results stale, and add a Load for each of `loads`
    (file, digest, added, repeated, rejected). `settings` are set on the Dataset node.

    `outdated` names the results that go stale, if they are not all.
    """
    given = {"dataset": dataset, "settings": dict(settings), "loads": list(loads), "outdated": outdated}
    return int(tx.run("datasets/publish", format_version=FORMAT_VERSION, **given)[0]["revision"])


def describe_loads(
    database: Database, dataset: str, revision: int, digests: Sequence[str], job: str, options: str
) -> None:
    """Record the job, and its options as JSON, by which the files of one revision were read."""
    given = {
        "dataset": dataset,
        "revision": revision,
        "digests": list(digests),
        "job": job,
        "options": options,
    }
    database.write(lambda tx: tx.run("datasets/describe_loads", **given))


def ensure_actors(tx: Transaction, dataset: str, attributes: Mapping[str, Mapping[str, str | None]]) -> None:
    """Create the actors that are new, by id, and set their attributes. Call `publish` first."""
    rows = [{"id": id_, "attributes": prefixed("attr_", values)} for id_, values in attributes.items()]
    tx.run("datasets/ensure_actors", dataset=dataset, actors=rows)


def read_actors(source: Database | Transaction, dataset: str) -> list[Row]:
    """The properties of every actor, by id."""
    return list(reader(source)("datasets/actors", dataset=dataset)[0]["actors"])


def tombstones(database: Database, dataset: str, kind: str) -> set[str]:
    return set(database.read("datasets/tombstones", dataset=dataset, kind=kind)[0]["digests"])


def drop_dataset(database: Database, dataset: str) -> None:
    """Delete a dataset, or what an interrupted drop has left of it."""
    interrupted = (
        dataset in _unswept(database) or database.read("writer/leftovers", dataset=dataset)[0]["found"]
    )
    if not interrupted and _as_stored(database, dataset) is None:
        require_dataset(database, dataset)

    def hide(tx: Transaction) -> None:
        tx.run("datasets/drop", dataset=dataset)
        tx.completes(
            f"{dataset!r} is dropped, but not all deleted yet. Run the same command again to finish."
        )

    with Writer(database, dataset, migrates=False) as writer:
        if _as_stored(database, dataset):
            writer.write(hide)
            writer.sweep()


def finish_drops(database: Database) -> None:
    """Sweep what interrupted drops have left. One that is busy, or has no room, is left for the next call."""
    for dataset in _unswept(database):
        with suppress(DatabaseError), Writer(database, dataset, timeout=0.1):
            pass


def _unswept(database: Database) -> list[str]:
    return list(database.read("datasets/unswept")[0]["datasets"])


def prefixed(prefix: str, values: Mapping[str, Any]) -> Row:
    return {prefix + name: value for name, value in values.items()}


def unprefixed(prefix: str, properties: Mapping[str, Any]) -> Row:
    return {name.removeprefix(prefix): value for name, value in properties.items() if name.startswith(prefix)}


def attribute_values(database: Database, dataset: str, name: str) -> list[str]:
    """The distinct texts that actors have for an attribute."""
    values = database.read("datasets/attribute_values", dataset=dataset, name=name)[0]["values"]
    return [value for value in values if isinstance(value, str)]
