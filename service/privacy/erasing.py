"""Take actors out of a dataset in one transaction, with all that names them or was computed from them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pathloom.cypher import forget as graph
from pathloom.cypher import history, periods
from pathloom.cypher.alerts import following_deletion
from pathloom.cypher.database import Row, Transaction
from pathloom.cypher.datasets import publish
from pathloom.cypher.groups import describe_groups
from pathloom.cypher.networks import StoredNetwork, list_stored_networks
from pathloom.cypher.recipes import Recipe
from pathloom.errors import InputError
from pathloom.loaders.common.forgotten import WORD_END, WORD_START, Forgotten
from pathloom.loaders.common.pseudonyms import fingerprint
from pathloom.loaders.events.ingest import receipts
from pathloom.loaders.events.ingest.shape import last_reading
from pathloom.service.engine.recipes import RecipeBook
from pathloom.service.engine.targets import recipe
from pathloom.service.features.catalog import job_named


@dataclass(frozen=True, slots=True)
class Erased:
    """What one call of `erase` removed."""

    sessions: int
    events: int
    emptied: tuple[str, ...]
    """The results that hold only their options now."""
    deleted: int
    mentioned: bool
    """Whether other actors' events or attributes have one of the ids as a value."""


def erase(
    tx: Transaction,
    dataset: Row,
    actors: Sequence[Row],
    tombstones: Sequence[Row],
    key: bytes,
    names: Sequence[str] = (),
) -> Erased:
    """Hide the actors, for the writer's sweep to delete, and leave their tombstones.

    `names` are the names, besides their ids, by which they are known.
    """
    name = dataset["name"]
    ids = [actor["id"] for actor in actors]
    forgotten = Forgotten(tombstones, key)
    only_theirs, shared = graph.texts_of(tx, name, ids)
    names_them = _finder([*names, *ids])
    points_to_them = _finder([*names, *ids, *only_theirs])
    stored_networks = list_stored_networks(tx, name)

    def is_personal(text: str) -> object:
        return points_to_them(text) or forgotten.named_in(text)

    deleted = {network.name for network in stored_networks if any(map(is_personal, _chosen_texts(network)))}
    book = RecipeBook(tx, name, dataset["revision"], stored_networks)
    book.remove_results(deleted)
    book.remove(one for one in book.in_order() if any(map(is_personal, _texts_of_recipe(one))))
    book.clear(is_personal)
    book.save(tx)
    files = [
        file for file in graph.loaded_files(tx, name) if names_them(file) or forgotten.mentioned_in(file)
    ]
    lost = {count: sum(actor.get(count, 0) for actor in actors) for count in ("sessions", "events")}
    settings = {count: dataset[count] - less for count, less in lost.items() if count in dataset}
    settings |= {"key_fingerprint": fingerprint(key)} | _reading_without(dataset, only_theirs)

    reach = history.reach_of(tx, name, ids)
    with following_deletion(tx, name, is_personal):
        graph.remove_actors(tx, name, ids, [tombstone["digest"] for tombstone in tombstones], files)
        graph.describe_tombstones(tx, name, tombstones)
        receipts.remove_actors(tx, name, ids)
        emptied = tuple(graph.empty_results(tx, name, deleted))
        publish(tx, name, settings, [])
        periods.recount(tx, name, ids)
    history.clear(tx, name, reach)
    describe_groups(tx, name, list_stored_networks(tx, name))
    return Erased(
        lost["sessions"],
        lost["events"],
        emptied,
        len(stored_networks) - len(emptied),
        not shared.isdisjoint(ids),
    )


def _finder(texts: Iterable[str]) -> Callable[[str], object]:
    """Finds any of the texts as whole words, but not as a part of a date or a time."""
    choice = "|".join(map(re.escape, texts))
    return re.compile(f"{WORD_START}(?:{choice}){WORD_END}", re.IGNORECASE).search


def _chosen_texts(stored_network: StoredNetwork) -> Iterator[str]:
    """The texts that the user or the data gave a network, comparison or model."""
    yield from (stored_network.properties.get(name, "") for name in ("name", "group", "group_a", "group_b"))
    for value in recipe(stored_network)[1].model_dump(mode="json", exclude_defaults=True).values():
        yield from _texts_in(value)


def _texts_of_recipe(stored: Recipe) -> Iterator[str]:
    """The texts that the user gave a job. Options that no job takes any longer all count as given."""
    yield from (stored.network, stored.base)
    options = json.loads(stored.options)
    with suppress(InputError):
        options = job_named(stored.job).options(**options).model_dump(mode="json", exclude_defaults=True)
    yield from _texts_in(list(options.values()))


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _reading_without(dataset: Row, actions: set[str]) -> Row:
    """The dataset's memory of its last load, less the verbs that nobody else used."""
    reading = last_reading(dataset)
    if "vocabulary" not in reading:
        return {}
    vocabulary = {verb: action for verb, action in reading["vocabulary"].items() if action not in actions}
    return {"reading": json.dumps(reading | {"vocabulary": vocabulary})}
