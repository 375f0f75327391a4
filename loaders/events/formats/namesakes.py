"""Moodle's download knows users by name. Its descriptions, which are never translated, show their ids."""

from collections import defaultdict

import numpy as np
import pyarrow.compute as pc

from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.streams import stream_codes
from pathloom.loaders.common.pseudonyms import pseudonym
from pathloom.loaders.events.draft import Draft
from pathloom.loaders.tables.cells import among, decoded, is_text

NOBODY = ("-", "'-")
_SHARED = ""
"""Stored in place of the user id behind a name, if several users had that name from the start."""


def tell_namesakes_apart(draft: Draft, description: str, affected: str | None) -> None:
    """Give users who share a name different ids, such as "Ann Lee (7)" and "Ann Lee (8)"."""
    texts = decoded(draft.table.column(description))
    if not is_text(texts):
        return
    found = pc.extract_regex(texts, r"^The user with (?:the )?id '(?P<id>\d+)'(?P<view> (?:has )?viewed)?")
    ids = Coded.of(pc.struct_field(found, "id"))
    # The first id is surely the actor's in a view, and in an event that affects nobody else.
    about_user = np.asarray(pc.not_equal(pc.struct_field(found, "view"), "").fill_null(False))
    if affected:
        about_user = about_user | among(draft.table.text(affected), NOBODY)
    names = draft.actor
    rows = np.flatnonzero(about_user & draft.row_account.kept & (ids.codes > -1) & (names.codes > -1))
    rows = rows[np.unique(stream_codes(names.take(rows), ids.take(rows)), return_index=True)[1]]
    users: dict[str, set[str]] = defaultdict(set)
    for name, id_ in zip(names.take(rows).to_list(), ids.take(rows).to_list(), strict=True):
        if id_ != "0":
            users[name].add(id_)

    if draft.request.first_rules:
        if shared := sum(len(own_ids) > 1 for own_ids in users.values()):
            draft.notes.append(
                f"Several Moodle users share {counted(shared, 'name')}. Each name is one actor, as in this "
                "dataset's earlier loads. To tell them apart, load the files into a new dataset."
            )
        return
    if actors := _actors_of_shared_names(draft, users):
        _rename(draft, ids, actors)


def _actors_of_shared_names(draft: Draft, users: dict[str, set[str]]) -> dict[str, dict[str, str]]:
    """For each name that is not one user's alone, the actor for each of its user ids in this file."""
    holders = dict(draft.request.previous.get("name_holders", {}))
    if not users and not holders:
        return {}
    secret = draft.request.key()

    def digest(*parts: str) -> str:
        return pseudonym(secret, "\n".join(("Moodle name", *parts)))[1:13]

    actors = {}
    for name in draft.actor.names:
        ids = users.get(name, set())
        if ids:
            holders.setdefault(digest(name), digest(name, min(ids)) if len(ids) == 1 else _SHARED)
        holder = holders.get(digest(name))
        named = {id_: name if digest(name, id_) == holder else f"{name} ({id_})" for id_ in ids}
        if holder == _SHARED or set(named.values()) - {name}:
            actors[name] = named
    draft.facts["name_holders"] = holders
    return actors


def _rename(draft: Draft, ids: Coded, actors: dict[str, dict[str, str]]) -> None:
    names = draft.actor
    rows = np.flatnonzero(among(names, [*actors]))
    pairs = zip(names.take(rows).to_list(), ids.take(rows).to_list(), strict=True)
    # Where the file shows one user of a name, the rows that show none are taken for theirs.
    only = {name: min(by_id.values()) for name, by_id in actors.items() if len(by_id) == 1}
    renamed = Coded.of([actors[name].get(id_) or only.get(name) for name, id_ in pairs])
    draft.row_account.unreadable(
        rows[renamed.codes < 0],
        "one of several namesakes",
        lambda _: (
            "several users have its user's name, and its description does not show which of them acted. "
            "An export of the table logstore_standard_log would."
        ),
    )
    both = Coded.concat([names, renamed])
    codes = both.codes[: len(names)]
    codes[rows] = both.codes[len(names) :]
    draft.actor = Coded(codes, both.labels)
    draft.notes.append(
        f"Several Moodle users share {counted(len(actors), 'name')}. The user ids in the descriptions tell "
        "them apart, and follow the name, as in 'Name (7)'."
    )
