"""Stage the actors of a large load of contacts or responses."""

from collections.abc import Sequence

from pathloom.cypher.database import Database, Row
from pathloom.cypher.writer import Writer
from pathloom.errors import DatabaseError

_BATCH = 50_000


def actor_nodes(database: Database, dataset: str, ids: Sequence[str]) -> dict[str, str]:
    """The element id of each of these actors who exists."""
    return dict(database.read("people/find", dataset=dataset, ids=list(ids))[0]["found"])


def stage_actors(writer: Writer, ids: Sequence[str]) -> dict[str, str]:
    """The element id of a new staged node for each."""
    nodes: dict[str, str] = {}
    for at in range(0, len(ids), _BATCH):
        [staged] = writer.run("people/stage", dataset=writer.dataset, ids=list(ids[at : at + _BATCH]))
        nodes.update(staged["found"])
    return nodes


def require_written(rows: list[Row], sent: int) -> None:
    if rows[0]["written"] != sent:
        raise DatabaseError(
            "Some actors were deleted while this load ran, so nothing was stored. Run it again."
        )
