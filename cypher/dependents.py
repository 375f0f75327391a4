"""Which stored results a change to the facts of courses or enrolments makes stale."""

import json
import re
from collections.abc import Collection

from pathloom.cypher.database import Database, Row


def depending_on(database: Database, dataset: str, columns: Collection[str], *, roles: bool) -> list[str]:
    """The names of the results that use one of these columns, and of all that rest on those.

    With `roles`, it has also changed who is staff or who is enrolled, on which a network of events depends
    unless it keeps the staff. The groups of a split are built together, so they go stale together.
    """
    results = database.read("courses/uses", dataset=dataset)
    mentioned = re.compile("|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in columns), re.IGNORECASE)

    def depends(result: Row) -> bool:
        options = json.loads(result["options"])
        if roles and result["job"] == "network" and not options.get("keep_staff"):
            return True
        chosen = [value for name, value in options.items() if name not in ("name", "states")]
        chosen += [
            value for name, value in result["run_options"] if name not in ("option_name", "option_states")
        ]
        return bool(columns and mentioned.search(json.dumps(chosen, ensure_ascii=False, default=str)))

    stale = {result["family"] for result in results if depends(result)}
    while more := {result["family"] for result in results if not stale.isdisjoint(_sources(result))} - stale:
        stale |= more
    return [result["name"] for result in results if result["family"] in stale]


def _sources(result: Row) -> set[str]:
    """The networks or splits from which a result was made: those it links to, and those its options name."""
    named = json.loads(result["options"]).get("network") or []
    if result["kind"] == "Comparison" and not named and not result["sources"]:
        named = "default"
    return {
        *result["sources"],
        *(name.partition("/")[0] for name in ([named] if isinstance(named, str) else named)),
    }
