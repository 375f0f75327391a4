"""Find the actors whom a table of facts names among those of a dataset."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pathloom.analyses.data.coded import Coded
from pathloom.cypher.database import Row
from pathloom.errors import listing
from pathloom.loaders.common.ids import plain_id
from pathloom.loaders.common.lookalikes import spelled_like
from pathloom.loaders.common.pseudonyms import pseudonym, spellings


@dataclass(frozen=True)
class StoredIds:
    actors: Mapping[str, Row]
    """The properties of the dataset's actors, by id."""
    secret: bytes | None
    """The key of their pseudonyms, if they have any."""

    def of(self, names: Sequence[str]) -> list[str]:
        """For each name, the id that the dataset has for that person, or would have."""
        return [self._id_of(name) for name in spelled_like(Coded.of(names), self.actors).to_list("")]

    def mismatch(self, names: Iterable[str]) -> str:
        """A sentence that sets some of a table's names beside the dataset's ids."""
        stored = "pseudonyms of the names in its log" if self.secret else listing(self.actors, 3)
        return f"The file has {listing(names, 3)}, and the dataset {stored}."

    def _id_of(self, name: str) -> str:
        """The id itself, or the pseudonym of a name or of a mailbox, or of one other spelling."""
        if self.secret is None or name in self.actors:
            return name
        hidden = [pseudonym(self.secret, text) for text in (name, *sorted(spellings(name) - {name}))]
        if found := [id_ for id_ in hidden if id_ in self.actors]:
            return found[0]
        alike = self._by_plain_id.get(pseudonym(self.secret, plain_id(name)), [])
        return alike[0] if len(alike) == 1 and not name.isdigit() else hidden[0]  # 007 is not 7

    @cached_property
    def _by_plain_id(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for id_, actor in self.actors.items():
            ids[actor.get("plain_id", id_)].append(id_)
        return ids
