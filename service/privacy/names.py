"""Labels that name a person. Many may visit `/u/alicejones`, so its count of actors does not hide it."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from pathloom.cypher.courses import read_courses
from pathloom.cypher.database import Database
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.networks import StoredNetwork
from pathloom.cypher.privacy import read_actor_events
from pathloom.loaders.common.pseudonyms import pseudonym, spellings
from pathloom.service.database.home import pseudonym_key

_MAILBOX = re.compile(
    r"[\w.+-]+(?:@|%40)(?![\w.-]*\.(?:png|jpe?g|gif|svg)\b)[\w-]+\.[^\W\d_]{2,}", re.IGNORECASE
)
_PERSONAL_PATH = re.compile(
    r"(?:/user/(?:view|profile)\.php\?id="
    r"|/(?:u|users?|profiles?|people|students?|learners?|accounts|members?)/"
    r"|/~"
    r"|[?&;](?:user|student|learner|profile)_?(?:id|name)?=)"
    r"(?P<who>[\w.%+-]+)",
    re.IGNORECASE,
)
_PAGE = re.compile(r".+\.(?:php|html?|aspx?|jsp)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_NOBODY = {
    "admin", "anonymous", "cron", "dashboard", "edit", "guest", "home", "index", "learner", "list",
    "login", "logout", "me", "new", "preferences", "profile", "search", "self", "settings", "staff",
    "student", "system", "teacher", "tutor", "unknown", "user", "view",
}  # fmt: skip
"""Accounts and pages that are no one's own."""
_MOST_WORDS = 6
_SHORTEST_NAME = 4
_SHORTEST_NUMBER = 5


@dataclass(frozen=True, slots=True)
class People:
    """The actors of a dataset."""

    ids: Collection[str]
    pseudonyms: Callable[[str], Collection[str]] = lambda _: ()
    """The ids under which someone of this name may be stored."""

    def named_in(self, label: str) -> bool:
        """Whether a label holds a mailbox, the address of a personal page, or the id of one of the actors."""
        if _MAILBOX.search(label):
            return True
        for found in _PERSONAL_PATH.finditer(label):
            if found["who"].lower() not in _NOBODY and not _PAGE.fullmatch(found["who"]):
                return True
        return any(self.ids_in(label))

    def ids_in(self, label: str) -> Iterator[str]:
        """The ids of the actors whom a label names."""
        for phrase in _phrases(label):
            yield from (id_ for id_ in (phrase, *self.pseudonyms(phrase)) if id_ in self.ids)


def people_of(database: Database, dataset: str) -> People:
    actors = read_actor_events(database, dataset)
    ids = {*actors["ids"], *actors["aliases"]}
    if "key_fingerprint" not in require_dataset(database, dataset):
        return People(ids)
    key = pseudonym_key()
    return People(ids, lambda name: [pseudonym(key, text) for text in {name.lower(), *spellings(name)}])


def shown_course_names(database: Database, dataset: str) -> dict[str, str]:
    """By id, the name under which a reader sees each course. It is the id if the name holds a person's.

    A course whose very id names a person is left out. A number names nobody: courses have their own.
    """
    courses = read_courses(database, dataset)
    people = people_of(database, dataset) if courses else People(())
    return {
        course["id"]: course["id"] if people.named_in(course["name"]) else course["name"]
        for course in courses
        if course["id"].isdecimal() or not people.named_in(course["id"])
    }


def is_by_actor(stored_network: StoredNetwork) -> bool:
    """Whether a result is of groups that are single people, whatever their names."""
    by = json.loads(stored_network.properties.get("options", "{}")).get("by") or ()
    return "actor" in map(str.casefold, by)


def _phrases(label: str) -> Iterator[str]:
    """The runs of words that could be an id. `Week 3` does not name the actor 3, nor `A` the actor A."""
    words = list(_WORD.finditer(label))
    for at, first in enumerate(words):
        for last in words[at : at + _MOST_WORDS]:
            phrase = label[first.start() : last.end()]
            shortest = _SHORTEST_NUMBER if phrase.isdigit() else _SHORTEST_NAME
            if len(phrase) >= shortest and phrase.lower() not in _NOBODY:
                yield phrase
