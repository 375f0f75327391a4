"""The privacy rule for the query `weekly-activity`.

The query reads the log and not a stored result, so without this rule each post would show in it at once.
"""

import json

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import narrow
from pathloom.cypher import privacy as stored
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.library.answers import ask
from pathloom.cypher.writer import Writer
from pathloom.service.privacy.footprints import keys_of, packed, unpacked
from pathloom.service.privacy.gate import WAIT_SECONDS
from pathloom.service.privacy.rows import safe_parts

_QUERY = "weekly-activity"


def weekly_activity(database: Database, dataset: str, min_actors: int, timeout: float) -> Row:
    """The weeks that may be shown.

    The last answer is repeated, marked as stale, until the events of `min_actors` actors have changed.
    """
    if answer := _last_answer(database, dataset, min_actors, _events_by_actor(database, dataset)):
        return answer
    with Writer(database, dataset, timeout=WAIT_SECONDS) as writer:
        events = _events_by_actor(database, dataset)
        if answer := _last_answer(database, dataset, min_actors, events):
            return answer
        found = ask(database, _QUERY, {"dataset": dataset}, timeout)
        weeks = [dict(zip(found.columns, row, strict=True)) for row in found.rows]
        # The weeks make up the dataset, whose totals are known.
        actors = np.array([week["actors"] for week in weeks], dtype=np.int64)
        shown = safe_parts(actors, [np.zeros(len(weeks), dtype=np.int64)], min_actors, disjoint=False)
        rows = [week | {"week": str(week["week"])} for week, kept in zip(weeks, shown, strict=True) if kept]
        answer = {"rows": rows, "left_out": len(weeks) - len(rows), "stale": False}
        data = packed(
            actors=events.index, events=narrow(events.to_numpy()), answer=np.array(json.dumps(answer))
        )
        revision = require_dataset(database, dataset)["revision"]
        record = {"kind": "answer", "name": _QUERY, "revision": revision, "data": data}
        writer.write(lambda tx: stored.store_shown(tx, dataset, min_actors, [record]))
    return answer


def _events_by_actor(database: Database, dataset: str) -> "pd.Series[int]":
    actors = stored.read_actor_events(database, dataset)
    return pd.Series(np.array(actors["events"], dtype=np.int64), index=keys_of(actors["ids"])).astype(int)


def _last_answer(database: Database, dataset: str, min_actors: int, events: "pd.Series[int]") -> Row | None:
    """The answer that was last given, or None if there is none or enough actors' events have changed."""
    records = [
        one for one in stored.read_shown(database, dataset, ["answer"]) if one["min_actors"] == min_actors
    ]
    if not records:
        return None
    last = unpacked(records[-1]["data"])
    changes = events.sub(pd.Series(last["events"].astype(np.int64), index=last["actors"]), fill_value=0)
    changed = np.count_nonzero(changes)
    answer: Row = json.loads(str(last["answer"]))
    return answer | {"stale": bool(changed)} if changed < min_actors else None
