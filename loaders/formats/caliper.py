"""IMS Caliper events, versions 1.0 to 1.2, bare or in envelopes."""

from typing import Any

from pathloom.analyses.events import Events
from pathloom.loaders.draft import Draft, Request
from pathloom.loaders.formats.json_log import derive
from pathloom.loaders.formats.long import long_events, name_course
from pathloom.loaders.roles import Roles, resolve_roles
from pathloom.loaders.tables.cells import among
from pathloom.loaders.tables.records import Record, RecordTable
from pathloom.loaders.tables.table import Table

_ANONYMOUS = "http://purl.imsglobal.org/caliper/Person"


def _id(entity: Any) -> Any:
    """An entity is an object or just its IRI. Version 1.0 writes `@id` and `@type`."""
    return entity.get("id") or entity.get("@id") if isinstance(entity, dict) else entity


def _term(iri: Any) -> str | None:
    """Version 1.0 writes types and actions as whole IRIs, and later versions as their last part."""
    return iri.rpartition("#")[2].rpartition("/")[2] if isinstance(iri, str) else None


def _type(entity: Any) -> str | None:
    return _term(entity.get("type") or entity.get("@type")) if isinstance(entity, dict) else None


def _actor(event: Record) -> Any:
    actor = _id(event.get("actor"))
    return None if actor == _ANONYMOUS else actor


def _course(event: Record) -> Any:
    group: Any = event.get("group")
    while _type(group) == "Group" and group.get("subOrganizationOf"):
        group = group["subOrganizationOf"]
    return _id(group)


def _kind(item: Record) -> str:
    if "action" not in item and not (_type(item) or "").endswith("Event"):
        return "entity"
    actor = item.get("actor")
    software = _type(actor) == "SoftwareApplication" or (
        isinstance(actor, str) and actor == _id(item.get("edApp"))
    )
    return "software" if software else "person"


_FIELDS = {
    "actor": _actor,
    "action": lambda event: _term(event.get("action")),
    "time": lambda event: event.get("eventTime") or event.get("startedAtTime"),
    "course": _course,
    "id": _id,
    "type": _type,
    "object.type": lambda event: _type(event.get("object")),
    "kind": _kind,
}


def is_caliper(table: Table) -> bool:
    return isinstance(table, RecordTable) and any(
        "imsglobal.org/ctx/caliper" in str(item.get("@context"))
        or ({"actor", "action", "eventTime"} <= item.keys() and (_type(item) or "").endswith("Event"))
        for item in table.top
    )


def read_caliper(table: Table, request: Request) -> Events:
    derive(table, "Caliper", _FIELDS)
    usual = Roles(("actor",), "action", "time", course="course", event_id="id")
    roles = resolve_roles(table, request.options, usual)
    draft = Draft(
        "caliper",
        table,
        roles,
        request,
        needs=["kind"],
        shareable=["course", "type", "object.type"],
        names_people=True,
    )
    name_course(draft)
    draft.ledger.set_aside(among(table.text("kind"), ["entity"]), "not an event")
    if not request.options.keep_system:
        draft.ledger.set_aside(among(table.text("kind"), ["software"]), "software as actor")
    return long_events(draft, utc=True)
