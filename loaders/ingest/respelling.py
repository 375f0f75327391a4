"""A later file may spell a stored id or label in another way."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from pathloom.analyses.coded import Coded
from pathloom.analyses.events import Events
from pathloom.analyses.wording import counted
from pathloom.cypher.database import Database
from pathloom.cypher.sessions import ids_like, stored_labels
from pathloom.errors import InputError, listing
from pathloom.loaders.ingest.resaved import EVIDENCE, RESAVED_FIX
from pathloom.loaders.lookalikes import spelled_like

_SAMPLE_SESSIONS = 500


def _plain(id_: str) -> str:
    return id_.lstrip("0").lower()


def stored_twins(database: Database, dataset: str, new: Collection[str]) -> list[str]:
    """The stored ids that are one of these but for leading zeros or letter case."""
    return ids_like(database, dataset, set(map(_plain, new))) if new else []


def with_known_actors(events: Events, known: Iterable[str]) -> Events:
    return events if events.origin.exact_labels else replace(events, actor=spelled_like(events.actor, known))


def with_stored_labels(database: Database, dataset: str, events: Events) -> Events:
    """With states and courses spelled as the dataset has them. Most often a few sessions show them all."""
    if events.origin.exact_labels or events.indicators:
        return events

    def respelled(values: Coded, name: str) -> Coded:
        if set(values.names) <= set(stored_labels(database, dataset, name, _SAMPLE_SESSIONS)):
            return values
        return spelled_like(values, stored_labels(database, dataset, name))

    # With no gap, keys mostly name sessions. All of an actor's are then pulled, for `with_known_labels`.
    keys = (
        {name: respelled(key, f"key_{name}") for name, key in events.keys.items()}
        if events.gap
        else events.keys
    )
    return replace(events, action=respelled(events.action, "actions"), keys=keys)


def with_known_labels(events: Events, known: Events) -> Events:
    """With states and keys spelled as the `known` events have them, so that a repeated event is seen."""
    if events.origin.exact_labels or events.indicators or not len(known):
        return events
    keys = {name: spelled_like(key, known.keys[name].names) for name, key in events.keys.items()}
    return replace(events, action=spelled_like(events.action, known.action.names), keys=keys)


def doubt_new_ids(new: Iterable[str], twins: Iterable[str]) -> list[str]:
    """New ids that stay apart from their stored `twins`: a note for a few, and else a refusal."""
    by_plain = {_plain(id_): id_ for id_ in new}
    pairs = [f"{by_plain[_plain(id_)]} and {id_}" for id_ in twins if _plain(id_) in by_plain]
    what = (
        f"{counted(len(pairs), 'new id differs', 'new ids differ')} from stored ones only in leading zeros "
        f"or letter case ({listing(pairs, 3)})"
    )
    if len(pairs) >= EVIDENCE:
        raise InputError(f"{what}, so each person would count twice. {RESAVED_FIX}")
    return [f"{what}. They count as different actors."] if pairs else []
