"""xAPI statements, versions 1.0 and 2.0."""

import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Events
from pathloom.loaders.common.roles import Roles, resolve_roles
from pathloom.loaders.events.draft import Draft, Request
from pathloom.loaders.events.formats.json_log import derive, mostly
from pathloom.loaders.events.formats.long import long_events, name_course
from pathloom.loaders.tables.cells import among, filled
from pathloom.loaders.tables.options import lower_case
from pathloom.loaders.tables.records import Record, at
from pathloom.loaders.tables.table import Table

_ADL = "http://adlnet.gov/expapi/verbs/"
_VOIDED = (f"{_ADL}voided", "https://adlnet.gov/expapi/verbs/voided")
_UNNAMED = "(no id)"
_ACTIVITIES = "(activities)"
_SHAREABLE = (
    "course",
    "object.definition.type",
    "context.registration",
    "result.success",
    "result.completion",
)
_account = at("actor", "account", "name")
_verb = at("verb", "id")
_display = at("verb", "display")
_activities = at("context", "contextActivities")
_type = at("definition", "type")
_target = at("object", "id")


def _actor(statement: Record) -> Any:
    """The one identifier of an agent or a group. An anonymous group has none, and a name is not one."""
    actor = statement.get("actor")
    if not isinstance(actor, dict):
        return None
    if isinstance(mailbox := actor.get("mbox"), str) and mailbox:
        return mailbox.strip().lower().removeprefix("mailto:")
    return lower_case(actor.get("mbox_sha1sum")) or actor.get("openid") or _account(statement)


def _english(statement: Record) -> Any:
    display = _display(statement)
    if not isinstance(display, dict):
        return None
    if text := display.get("en-US"):
        return text
    return next(
        (text for tag, text in sorted(display.items()) if tag.lower().partition("-")[0] == "en"), None
    )


def _course(statement: Record) -> Any:
    """The first activity of a course type among the parents, the groupings and the object."""
    context = _activities(statement)
    context = context if isinstance(context, dict) else {}
    for listed in (context.get("parent"), context.get("grouping"), statement.get("object")):
        activities: list[Any] = listed if isinstance(listed, list) else [listed]
        for activity in activities:
            if isinstance(kind := _type(activity), str) and kind.endswith("/course"):
                return activity.get("id")
    return None


def _activity_ids(statement: Record) -> str:
    """The ids of the activities that may be a statement's course, likeliest first, one on each line."""
    context = _activities(statement)
    context = context if isinstance(context, dict) else {}
    places = [context.get("parent"), context.get("grouping"), statement.get("object")]
    places += [context.get("category"), context.get("other")]
    activities = chain.from_iterable(place if isinstance(place, list) else [place] for place in places)
    return "\n".join(str(activity.get("id")) for activity in activities if isinstance(activity, dict))


def _voids(statement: Record) -> Any:
    """The id of the statement that this one voids, or its own where the store has marked it as voided."""
    verb = statement.get("verb")
    if isinstance(verb, dict) and verb.get("id") in _VOIDED:
        return lower_case(_target(statement))
    return (lower_case(statement.get("id")) or _UNNAMED) if statement.get("voided") is True else None


_FIELDS = {
    "actor": _actor,
    "actor.account.homePage": at("actor", "account", "homePage"),
    "verb": _verb,
    "verb.display": _english,
    "time": lambda statement: statement.get("timestamp") or statement.get("stored"),
    "stored": at("stored"),
    "course": _course,
    "id": lambda statement: lower_case(statement.get("id")),
    "voids": _voids,
}


def is_xapi(table: Table) -> bool:
    return mostly(table, lambda record: isinstance(record.get("actor"), dict) and bool(_verb(record)))


def read_xapi(table: Table, request: Request) -> Events:
    derive(table, "xAPI", _FIELDS)
    roles = resolve_roles(table, request.options, Roles(("actor",), "verb", "time", None, "course", (), "id"))
    draft = Draft("xapi", table, roles, request, needs=list(_FIELDS), shareable=_SHAREABLE, names_people=True)
    if roles.course == "course" and not request.first_rules:
        _find_courses_by_id(draft)
        draft.share_courses("course")
    name_course(draft)
    if roles.actor == ("actor",):
        _keep_sites_apart(draft)
    verbs = table.text("verb")
    draft.row_account.unreadable(verbs.codes < 0, "no verb", lambda _: "the statement has no verb id.")
    draft.row_account.set_aside(among(verbs, _VOIDED), "voiding statement")
    draft.row_account.set_aside(among(table.text("voids"), [_UNNAMED]), "voided")
    draft.voided = tuple(id_ for id_ in table.text("voids").names if id_ != _UNNAMED)
    if draft.voided:
        draft.row_account.set_aside(among(table.text("id"), draft.voided), "voided")
    action = None
    if roles.action == "verb":
        kept = draft.row_account.kept
        labels = _labels(verbs.take(kept), table.text("verb.display").take(kept), request.options.verb_ids)
        draft.facts["vocabulary"] = vocabulary = _extended(request.vocabulary, labels)
        action = verbs.rename([vocabulary.get(verb) for verb in verbs.names])
    # A store lists statements by falling `stored`, which it writes in one spelling.
    stored = table.column("stored")
    falls, rises = (pc.any(test(stored[1:], stored[:-1])).as_py() for test in (pc.less, pc.greater))
    return long_events(draft, action, newest_first=bool(falls and not rises))


def _find_courses_by_id(draft: Draft) -> None:
    """Find the course of statements that name it without its type.

    An activity's type need be stated only once. After that, statements may name it by its id alone.
    """
    typed = draft.keys["course"]
    courses = {*draft.request.previous.get("courses", ()), *typed.names}
    draft.facts["courses"] = sorted(courses)
    if not courses or typed.codes.min(initial=0) >= 0:
        return
    derive(draft.table, "xAPI", {_ACTIVITIES: _activity_ids})
    listed = draft.table.text(_ACTIVITIES)
    by_id = listed.rename(
        [next((id_ for id_ in ids.split("\n") if id_ in courses), None) for ids in listed.names]
    )
    typed, by_id = (column.on(draft.facts["courses"]) for column in (typed, by_id))
    draft.keys["course"] = Coded(np.where(typed.codes < 0, by_id.codes, typed.codes), typed.labels)


def _keep_sites_apart(draft: Draft) -> None:
    """Keep apart accounts that have the same name at different sites.

    An account is a name at a site. Those of the dataset's first site go by their name alone.
    """
    sites = draft.table.text("actor.account.homePage")
    sites = sites.rename([site.rstrip("/") for site in sites.names])
    home = draft.request.previous.get("home_page")
    if home is None and len(sites.labels):
        home = sites.names[np.bincount(sites.codes[sites.codes >= 0]).argmax()]
    if home is not None:
        draft.facts["home_page"] = home
    away = (sites.codes >= 0) & ~among(sites, [home or ""]) & (draft.actor.codes >= 0)
    if away.any():
        both = Coded.concat([draft.actor, Coded.tuples([draft.actor.take(away), sites.take(away)])])
        codes = both.codes[: len(away)]
        codes[away] = both.codes[len(away) :]
        draft.actor = Coded(codes, both.labels)


def _labels(verbs: Coded, displays: Coded, whole_ids: bool) -> dict[str, str]:
    """For each verb its commonest English display, or else the last part of its id."""
    if whole_ids:
        return {verb: verb for verb in verbs.compact().names}
    pairs = pd.DataFrame({"verb": verbs.codes, "display": filled(displays, " ").to_pandas()})
    counts = pairs.groupby(["verb", "display"], observed=True).size().reset_index(name="count")
    names = verbs.names
    labels = dict[str, str]()
    ranked = sorted(counts.to_numpy().tolist(), key=lambda row: (row[1] == " ", -row[2], row[1]))
    for code, display, _ in ranked:
        verb = names[code]
        labels.setdefault(verb, display.strip() or re.split("[/#:]", verb.rstrip("/#:"))[-1] or verb)
    return labels


def _extended(vocabulary: Mapping[str, str], labels: Mapping[str, str]) -> dict[str, str]:
    """The vocabulary with the new verbs. A verb whose label is taken gets its id after it; ADL's go first."""
    names = dict(vocabulary)
    taken = set(vocabulary.values())
    for verb in sorted(labels.keys() - names.keys(), key=lambda verb: (verb != _ADL + labels[verb], verb)):
        name = labels[verb]
        while name in taken:
            name = f"{name} ({verb})"
        names[verb] = name
        taken.add(name)
    return names
