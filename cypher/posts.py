"""The Loads of posted events. All that were posted between two runs of a job file count as one export."""

from pathloom.cypher.database import Database
from pathloom.cypher.writer import Writer

FORMAT = "posts"


def fold_posts(database: Database, dataset: str, *, close: bool = False) -> None:
    """Make one Load of those posted since the last `close`. No event changes, so nothing becomes stale."""
    given = {"dataset": dataset, "format": FORMAT}
    if database.read("service/open_posts", **given)[0]["loads"] > (0 if close else 1):
        with Writer(database, dataset) as writer:
            writer.run("service/fold_posts", close=close, **given)
