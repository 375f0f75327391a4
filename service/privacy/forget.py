"""Erasing people from a dataset, and from the managed database's files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pathloom.analyses.core.wording import counted
from pathloom.cypher import forget as graph
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import finish_drops, read_actors, require_dataset
from pathloom.cypher.people import read_tombstones
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError, InputError, listing
from pathloom.loaders.common.forgotten import Forgotten, combined, require_same_key, tombstone_for
from pathloom.loaders.common.ids import is_personal, parts_of, plain_id, stored_forms
from pathloom.loaders.common.pseudonyms import fingerprint, pseudonym, spellings
from pathloom.service.database.backup import rewrite_store
from pathloom.service.database.dump_drafts import remove_dead_drafts
from pathloom.service.database.home import pseudonym_key
from pathloom.service.database.locate import managed_server
from pathloom.service.privacy.dropping import remove_set_aside
from pathloom.service.privacy.erasing import Erased, erase
from pathloom.service.privacy.tombstones import remember
from pathloom.service.report.wording import tally

COPIES = "Dumps, backups, reports and exports made earlier, and the files that were loaded."
OUTSIDE_FILES = (
    "The files of your Neo4j server, which keep what is deleted. Restore a new `pathloom db dump` into an "
    "empty database, and delete the old one."
)


@dataclass(frozen=True, slots=True)
class ForgetReport:
    """What was erased. It names nobody, so it can be filed."""

    dataset: str
    """The dataset's name."""
    actors: int = 0
    """How many actors were erased now, and not by an earlier run."""
    sessions: int = 0
    """How many sessions were erased."""
    events: int = 0
    """How many events were erased."""
    emptied: tuple[str, ...] = ()
    """The networks, comparisons and models that are now stale, and hold only their options."""
    deleted: int = 0
    """How many others are gone, as their names or options pointed to these people, or they were derived."""
    store_rebuilt: bool = False
    """Whether the managed database's files were rewritten, so that they hold no bytes of these people."""
    out_of_reach: tuple[str, ...] = ()
    """The places that may still hold data of these people, and that you must clear yourself."""

    def __str__(self) -> str:
        erased = tally({"actors": self.actors, "sessions": self.sessions, "events": self.events})
        if self.actors:
            lines = [f"Erased {erased} from {self.dataset}."]
        else:
            lines = [f"{self.dataset} had forgotten them already."]
        lines.append("Later loads and restores will leave them out.")
        if self.emptied:
            lines.append(f"Emptied and marked stale: {listing(self.emptied)}.")
        if self.deleted:
            lines.append(f"Deleted {counted(self.deleted, 'result')} that named them or derived from others.")
        if self.emptied:
            lines.append(
                "The options and seeds of all that did not name them are kept. `pathloom refresh`, or the "
                "next analysis, computes the results again."
            )
        if self.store_rebuilt:
            lines.append("The store was rebuilt, so the database's files hold nothing of them.")
        lines.append("Out of Pathloom's reach:")
        lines += [f"  {place}" for place in self.out_of_reach]
        return "\n".join(lines)


def forget(database: Database, dataset: str, actors: str | Iterable[str]) -> ForgetReport:
    """Erase people, named by stored id or by what is behind a pseudonym, and keep them out of later loads.

    If it is interrupted, running it again finishes it. It restarts the managed database.
    """
    names = [actors] if isinstance(actors, str) else [str(actor) for actor in actors]
    if not names:
        raise InputError("Name at least one actor to forget.")
    finish_drops(database)
    require_dataset(database, dataset)
    server = managed_server(database.login)
    if server:
        server.require_room_to_rebuild()
    with Writer(database, dataset) as writer:
        report = _erase(writer, names)
        writer.sweep()
    remove_set_aside(dataset)
    drafts = tuple(f"{folder}, which a killed dump has left. Delete it." for folder in remove_dead_drafts())
    if server is None:
        return replace(report, out_of_reach=(COPIES, OUTSIDE_FILES, *drafts, *report.out_of_reach))
    try:
        rewrite_store(server, database)
    except (DatabaseError, InputError) as error:
        raise DatabaseError(
            f"They have left the graph, but not yet the database's files: run the same command again. {error}"
        ) from error
    return replace(report, store_rebuilt=True, out_of_reach=(COPIES, *drafts, *report.out_of_reach))


def _erase(writer: Writer, names: list[str]) -> ForgetReport:
    """Find the named people, and erase them from the graph in one transaction."""
    database = writer.database
    name = writer.dataset
    key = pseudonym_key()
    dataset = require_dataset(database, name)
    buried = read_tombstones(database, name)
    require_same_key(name, [dataset, *buried], fingerprint(key))
    roster = _Roster(read_actors(database, name), key)
    known_as = _find(name, names, roster, Forgotten(buried, key))
    actors = [roster.actors[id_] for id_ in known_as if id_ in roster.actors]
    namesakes = {id_: roster.like(id_, aliases) - known_as.keys() for id_, aliases in known_as.items()}
    theirs = [
        tombstone_for(key, roster.actors.get(id_, {"id": id_}), aliases, namesakes[id_])
        for id_, aliases in known_as.items()
    ]
    digests = {tombstone["digest"] for tombstone in theirs}
    tombstones = combined([*(old for old in buried if old["digest"] in digests), *theirs])
    remember({name: tombstones})
    remaining = len(set[str]().union(*namesakes.values()))
    if not actors:
        writer.write(lambda tx: graph.describe_tombstones(tx, name, tombstones))
        return ForgetReport(name, out_of_reach=_elsewhere({}, remaining, mentioned=False))

    def erase_them(tx: Transaction) -> Erased:
        tx.completes("They have left the graph. Run the same command again, to clear the files too.")
        return erase(tx, dataset, actors, tombstones, key, names)

    beyond = graph.known_beyond(database, name, [actor["id"] for actor in actors])
    erased = writer.write(erase_them)
    return ForgetReport(
        name,
        len(actors),
        erased.sessions,
        erased.events,
        erased.emptied,
        erased.deleted,
        out_of_reach=_elsewhere(beyond, remaining, mentioned=erased.mentioned),
    )


class _Roster:
    """A dataset's actors, to be found by their names and by names like those."""

    def __init__(self, actors: Sequence[Row], key: bytes) -> None:
        self.key = key
        self.actors = {actor["id"]: actor for actor in actors}
        self._by_plain_id: defaultdict[str, set[str]] = defaultdict(set)
        self._members: defaultdict[str, set[str]] = defaultdict(set)
        """The actors whose id is a network and this id within it."""
        for id_ in self.actors:
            self._by_plain_id[self._plain(id_)].add(id_)
            if len(parts := parts_of(id_)) == 2:
                self._members[parts[1]].add(id_)

    def _plain(self, id_: str) -> str:
        return str(self.actors.get(id_, {}).get("plain_id") or plain_id(id_))

    def ids_for(self, name: str) -> set[str]:
        """The ids that a load may have given this person, whether or not it has."""
        ids = {form for text in spellings(name) for form in stored_forms(self.key, text)}
        return ids | self._members_named(ids) if is_personal(name) else ids

    def like(self, id_: str, names: Iterable[str]) -> set[str]:
        """The stored ids that are this one, or one of these names, in another spelling or in a network."""
        plain = {self._plain(id_)}
        for name in names:
            plain |= {plain_id(name), pseudonym(self.key, plain_id(name))}
        alike = {other for text in plain for other in self._by_plain_id.get(text, ())}
        return alike | self._members_named([id_])

    def _members_named(self, ids: Iterable[str]) -> set[str]:
        return {member for id_ in ids for member in self._members.get(id_, ())}


def _find(dataset: str, names: list[str], roster: _Roster, forgotten: Forgotten) -> dict[str, list[str]]:
    """The ids of these people that are stored or forgotten, each with the names that it goes by.

    A name that is neither stored nor forgotten is probably mistyped.
    """
    known_as: defaultdict[str, list[str]] = defaultdict(list)
    unknown = []
    for name in names:
        # A mailbox within a network is the same person outside it.
        aliases = [name, *(part for part in parts_of(name)[1:2] if is_personal(part))]
        ids = {id_ for text in aliases for id_ in roster.ids_for(text)}
        ids = {id_ for id_ in ids if id_ in roster.actors or forgotten.has_id(id_)}
        for id_ in sorted(ids):
            known_as[id_] += aliases
        if not ids and (roster.like(name, aliases) or not forgotten.like(name)):
            unknown.append(name)
    if unknown:
        raise InputError(
            f"{dataset!r} has no actor {listing(unknown)}, so nobody was erased. Give the stored id, "
            "or the name or mailbox exactly as the log has it."
        )
    return dict(known_as)


def _elsewhere(beyond: Row, namesakes: int, *, mentioned: bool) -> tuple[str, ...]:
    """Sentences on the places in the graph that may still refer to the erased people."""
    places = []
    if namesakes:
        places.append(
            f"{counted(namesakes, 'other actor')} with the same id in another spelling, or within a network "
            "of ties. If that is the same person, forget that id too."
        )
    if beyond.get("datasets"):
        places.append(f"Other datasets that have the same id: {listing(beyond['datasets'])}.")
    if beyond.get("linked_nodes"):
        places.append(f"{counted(beyond['linked_nodes'], 'node')} of your own, linked to them.")
    if mentioned:
        places.append("Other actors' events or attributes, where their id occurs as a value.")
    return tuple(places)
