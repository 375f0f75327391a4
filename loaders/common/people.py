"""The checks that the people of every file pass before anything of theirs is merged or stored."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.events import Origin
from pathloom.cypher import datasets, people
from pathloom.cypher.database import Database, Row
from pathloom.cypher.sessions import find_actors
from pathloom.cypher.sources import Bookmark
from pathloom.errors import InputError, listing
from pathloom.loaders.common.forgotten import UNNAMED, Forgotten, require_same_key
from pathloom.loaders.common.ids import EVIDENCE, RESAVED_FIX, is_pseudonym, plain_id
from pathloom.loaders.common.pseudonyms import KeySource, fingerprint, pseudonym
from pathloom.loaders.tables.options import option

MAX_ACTORS = 500_000
"""One transaction publishes a load, and this keeps it within the managed server's heap."""
_PSEUDONYM_FLAGS = ("pseudonyms", "pseudonymous", "pseudonymous_tables", "tie_pseudonyms")
"""Every load of pseudonyms sets the first on its dataset. Older datasets have only one of the others."""


def holds_pseudonyms(dataset: Row | None) -> bool:
    return any((dataset or {}).get(flag) for flag in _PSEUDONYM_FLAGS)


@dataclass(slots=True, eq=False)
class Target:
    """The dataset that a load goes into, as it stands while the load holds its lock."""

    database: Database
    name: str
    dataset: Row | None
    """Its properties, or None before its first load."""
    settings: Row = field(default_factory=dict)
    """The properties that it gets when the load is published."""
    notes: list[str] = field(default_factory=list)
    actors: dict[str, Row] = field(default_factory=dict)
    """By id, the stored actors whom the checked files name."""
    bookmark: Bookmark | None = None
    """Set where the files are one batch from a source, such as a database."""

    def look_up(self, ids: Iterable[str]) -> None:
        """Add those of these actors who are stored to `actors`."""
        if self.dataset and (wanted := [id_ for id_ in ids if id_ not in self.actors]):
            self.actors |= {row["id"]: row for row in find_actors(self.database, self.name, wanted)}


@dataclass(frozen=True, slots=True, eq=False)
class People:
    """Everyone whom a file names."""

    origin: Origin
    """Its `names` hold what the file calls each id that is not stored as it was read."""
    ids: Sequence[str]
    """As they would be stored."""
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By id, the names under which another load might have stored the same person."""
    anonymous: bool = False
    """Whether the ids are made up, because the file names nobody."""

    def name_of(self, id_: str) -> str:
        # A pseudonym without its name is a KeyError, since a forgotten person could pass behind it.
        names = self.origin.names
        return names[id_] if self.origin.key_fingerprint else names.get(id_, id_)


class _Spelled(NamedTuple):
    id: str
    name: str
    """As a file has it. Of a stored pseudonym, only the pseudonym is known."""


class PeopleCheck:
    """Checks the people of one load, file by file: their pseudonyms, their ids, and who is forgotten."""

    def __init__(self, target: Target, key: KeySource) -> None:
        self._target = target
        self._key = key
        self._forgotten: Forgotten | None = None
        if tombstones := people.read_tombstones(target.database, target.name):
            secret = key()
            require_same_key(target.name, [target.dataset or {}, *tombstones], fingerprint(secret))
            self._forgotten = Forgotten(tombstones, secret)
        self._has_clear_file = False
        self._unnamed_files: set[str] = set()
        self._newcomers: list[tuple[People, list[str]]] = []
        self.plain_ids: dict[str, str] = {}
        """The `plain_id` to set on pseudonymous actors: the pseudonym of their name's plain form."""

    def check_file(self, named: People, *, already_loaded: bool) -> Bools:
        """Check a file's people, and mark the ids of those who are forgotten.

        A file that is `already_loaded` brings nobody, so its people need not be looked up.
        """
        _require_storable(named)
        if not already_loaded:
            self._target.look_up(named.ids)
        self._require_same_naming(named, already_loaded=already_loaded)
        forgotten = self._find_forgotten(named)
        if not already_loaded and not named.anonymous:
            allowed = [id_ for id_, out in zip(named.ids, forgotten.tolist(), strict=True) if not out]
            self._newcomers.append((named, [id_ for id_ in allowed if id_ not in self._target.actors]))
            if named.origin.key_fingerprint:
                self._note_plain_ids(named, allowed)
        return forgotten

    def file_name(self, origin: Origin) -> str:
        """A file's name as it may be recorded."""
        if self._forgotten and self._forgotten.mentioned_in(origin.name):
            self._unnamed_files.add(origin.name)
            return UNNAMED
        return origin.name

    def without_unnamed_files(self, note: str) -> str:
        """The note with each file's name as `file_name` has given it."""
        for name in sorted(self._unnamed_files, key=len, reverse=True):
            note = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", UNNAMED, note)
        return note

    def _require_same_naming(self, named: People, *, already_loaded: bool) -> None:
        """A dataset's people are all pseudonyms under one key, or none is."""
        target = self._target
        origin = named.origin
        if not named.ids:
            return
        hidden = holds_pseudonyms(target.dataset) or holds_pseudonyms(target.settings)
        if origin.key_fingerprint:
            require_same_key(target.name, [target.dataset or {}, target.settings], origin.key_fingerprint)
            if not hidden and (self._has_clear_file or people.has_named_actors(target.database, target.name)):
                raise InputError(
                    f"{origin.name} has pseudonyms for actors and {target.name!r} has not, so everyone would "
                    f"count twice. Load it with {option('pseudonymise', False)}, or into another dataset."
                )
            target.settings |= {"key_fingerprint": origin.key_fingerprint, "pseudonyms": True}
        elif not named.anonymous and not already_loaded and not all(map(is_pseudonym, named.ids)):
            if hidden and not self._is_mixed(named):
                raise InputError(
                    f"{target.name!r} holds pseudonyms and {origin.name} has none, so names would be stored "
                    f"and everyone would count twice. Read it with {option('pseudonymise', True)}, or load "
                    "it into another dataset."
                )
            self._has_clear_file = True

    def _is_mixed(self, named: People) -> bool:
        """Whether this is an older dataset with both pseudonyms and real ids, which may take more of both."""
        clear_log = (self._target.dataset or {}).get("pseudonymous") is False
        return clear_log or any(id_ in self._target.actors and not is_pseudonym(id_) for id_ in named.ids)

    def _find_forgotten(self, named: People) -> Bools:
        """Mark the forgotten ids.

        A new id that is a forgotten one in another spelling is marked too. A stored id is not, since that
        actor was stored beside the forgotten one and so is someone else.
        """
        target = self._target
        forgotten = self._forgotten
        if forgotten is None:
            return np.zeros(len(named.ids), dtype=bool)
        certain = set()
        alike: set[str] = set()
        for id_ in named.ids:
            name = named.name_of(id_)
            if id_ in target.actors:
                if forgotten.has_id(id_) or (name != id_ and forgotten.has_id(name)):
                    certain.add(id_)
            elif forgotten.like(name, named.aliases.get(id_, ())) or forgotten.has_id(id_):
                if forgotten.digests_of(name) or forgotten.has_id(id_):
                    certain.add(id_)
                else:
                    alike.add(id_)
        target.look_up(alike)
        alike -= target.actors.keys()
        if alike:
            target.notes.append(
                f"In {named.origin.name}, {counted(len(alike), 'id is', 'ids are')} a forgotten "
                "one in another spelling, and left out too. If that is another person, give them another id."
            )
        return np.array([id_ in certain or id_ in alike for id_ in named.ids], dtype=bool)

    def _note_plain_ids(self, named: People, ids: Iterable[str]) -> None:
        key = self._key()
        for id_ in ids:
            name = named.name_of(id_)
            if "plain_id" in self._target.actors.get(id_, {}) or is_pseudonym(name):
                continue
            if (plain := pseudonym(key, plain_id(name))) != id_:
                self.plain_ids[id_] = plain

    def compare_new_ids(self) -> None:
        """Refuse or point out new ids that are known ones but for their spelling."""
        target = self._target
        if not target.dataset and len(self._newcomers) < 2:
            return
        files = [{id_: self._plain(named, id_) for id_ in ids} for named, ids in self._newcomers]
        known: dict[str, _Spelled] = {}
        if target.dataset and (wanted := {plain for file in files for plain in file.values()}):
            for actor in people.actors_like(target.database, target.name, wanted):
                known[actor["plain_id"] or plain_id(actor["id"])] = _Spelled(actor["id"], actor["id"])
        seen: set[str] = set()
        for (named, _), file in zip(self._newcomers, files, strict=True):
            pairs = [
                (_Spelled(id_, named.name_of(id_)), known[plain])
                for id_, plain in file.items()
                if plain in known and id_ not in seen
            ]
            if pairs:
                others = "those of another file" if pairs[0][1].id in seen else "stored ones"
                target.notes.append(_note_or_refuse(sorted(pairs), others, exact=named.origin.exact_labels))
            if file is not files[-1]:
                known |= {plain: _Spelled(id_, named.name_of(id_)) for id_, plain in file.items()}
                seen |= file.keys()

    def _plain(self, named: People, id_: str) -> str:
        return self.plain_ids.get(id_, id_) if named.origin.key_fingerprint else plain_id(id_)


def _require_storable(named: People) -> None:
    if len(named.ids) > MAX_ACTORS:
        raise InputError(
            f"{named.origin.name} has {len(named.ids):,} actors, and one load takes at most {MAX_ACTORS:,}. "
            "Split it by actor, and load the parts one after another."
        )
    if (longest := max(map(len, named.ids), default=0)) > datasets.MAX_NAME:
        raise InputError(f"An actor's id has {longest:,} characters; the limit is {datasets.MAX_NAME:,}.")


def _note_or_refuse(pairs: Sequence[tuple[_Spelled, _Spelled]], others: str, *, exact: bool) -> str:
    """A note on new actors whose ids resemble `others`. Raises where they may be the same people.

    The error names people, but the note has only their stored ids, because notes are kept.
    """

    def described(shown: Iterable[tuple[str, str]]) -> str:
        return (
            f"{counted(len(pairs), 'new id differs', 'new ids differ')} from {others} only in leading "
            f"zeros, letter case or spacing ({listing([' and '.join(pair) for pair in shown], 3)})"
        )

    names = [(new.name, known.name) for new, known in pairs]
    if len(pairs) >= EVIDENCE:
        raise InputError(f"{described(names)}, so each person would count twice. {RESAVED_FIX}")
    if not exact and not all(_only_zeros_differ(*pair) for pair in names):
        raise InputError(
            f"{described(names)}, and may be one or two. Spell them alike, or set "
            f"{option('exact_labels', True)} to keep them apart."
        )
    return f"{described((new.id, known.id) for new, known in pairs)}. They count as different actors."


def _only_zeros_differ(new: str, known: str) -> bool:
    return new.isdigit() if is_pseudonym(known) else new.lstrip("0") == known.lstrip("0")
