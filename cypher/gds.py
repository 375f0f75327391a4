"""Graph algorithms in the server, on stored networks. Each returns a value for every state, in order."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np
import pandas as pd
from neo4j.exceptions import Neo4jError
from numpy.typing import NDArray

from pathloom.cypher.database import Database, Row, statement
from pathloom.cypher.locks import held, lock_name, lock_timeout
from pathloom.cypher.networks import StoredNetwork, in_graph
from pathloom.errors import DatabaseError

if TYPE_CHECKING:
    from graphdatascience import GraphDataScience

Floats = NDArray[np.float64]

PART_STATES = 300
"""GDS streams a row for every pair of states. Past this many, that takes far longer than the paths do."""
_LARGE = "Large"
_QUIET: dict[str, Any] = {"concurrency": 1, "log_progress": False}
"""One thread makes every run alike, and a network of states is small."""


def has_gds(database: Database) -> bool:
    """Whether the server has GDS. It is called to find out, since AuraDB lists functions that then fail."""
    with database.session() as session:
        try:
            session.run(statement("gds/version")).consume()
        except Neo4jError as error:
            if error.is_retryable():
                raise
            return False
    return True


def strengths(
    database: Database, networks: Sequence[StoredNetwork], *, loops: bool
) -> list[dict[str, Floats]]:
    """The `in_strength` and `out_strength` of each network."""
    with in_graph(database, networks) as (tx, handles):
        rows = tx.run("gds/strengths", handles=handles, loops=loops)
    return [{name: np.array(values) for name, values in row.items()} for row in rows]


class Projection:
    """Networks side by side in GDS's memory. No edge joins two, so each gets the values that it would alone.

    Paths take time for every pair of nodes that GDS is given, so they are found for a part at a time: some
    neighbouring networks with about `PART_STATES` states in all. A larger network has no paths.
    """

    def __init__(self, database: Database, name: str, sizes: Sequence[int]) -> None:
        self._database = database
        self.name = name
        self._sizes = np.array(sizes)
        self.first = np.cumsum(self._sizes) - self._sizes
        """The node id of each network's first state."""
        self.parts = [
            f"Part{first // PART_STATES}" if size <= PART_STATES else _LARGE
            for first, size in zip(self.first, sizes, strict=True)
        ]

    def _paths(self, statement_name: str, type_: str = "EDGE") -> Row:
        parts = sorted({*self.parts} - {_LARGE})
        return self._database.read(statement_name, name=self.name, parts=parts, type=type_)[0]

    def add_both_ways(self) -> None:
        """Prepare for `distances(both_ways=True)`. That is far quicker than a second projection."""
        self._database.read("gds/both_ways", name=self.name)

    def _by_network(self, found: Row) -> list[Floats]:
        scores = np.full(self._sizes.sum(), np.nan)
        scores[found["node"]] = found["score"]
        return np.split(scores, self.first[1:])

    def distances(self, *, both_ways: bool = False) -> list[Floats | None]:
        """The lengths of all shortest paths in each network, infinite where there is none."""
        found = self._paths("gds/distances", "BOTH_WAYS" if both_ways else "EDGE")
        source, target = np.array([found["source"], found["target"]], dtype=np.int64)
        order = np.argsort(source)
        lengths = np.array(found["distance"])
        paths = np.split(order, np.searchsorted(source[order], self.first[1:]))
        matrices: list[Floats | None] = []
        for first, size, own in zip(self.first, self._sizes, paths, strict=True):
            matrix = None
            if size <= PART_STATES:
                matrix = np.full((size, size), np.inf)
                own = own[np.isfinite(lengths[own])]
                matrix[source[own] - first, target[own] - first] = lengths[own]
            matrices.append(matrix)
        return matrices

    def betweenness(self) -> list[Floats]:
        """Weighted betweenness. It is right only without tied paths, as GDS compares sums exactly."""
        return self._by_network(self._paths("gds/betweenness"))

    def pagerank(self, damping: float) -> list[Floats]:
        """PageRank, scaled to sum to 1 in each network.

        GDS's default of 20 rounds leaves out 4%. The error after r rounds is at most damping ** r, which
        gives the number of rounds here.
        """
        rounds = int(np.log(1e-13) / np.log(damping)) + 2
        [found] = self._database.read("gds/pagerank", name=self.name, damping=damping, rounds=rounds)
        return [scores / scores.sum() for scores in self._by_network(found)]

    @cached_property
    def _gds(self) -> "GraphDataScience":
        from graphdatascience import GraphDataScience  # takes half a second

        database = self._database
        return GraphDataScience(
            database.driver, database=database.login.database, arrow=False, show_progress=False
        )

    @property
    def _graph(self) -> Any:
        """The projection as GDS's client takes it. Communities weigh all edges, so it is of one network."""
        assert len(self._sizes) == 1
        return self._gds.graph.get(self.name)

    def _by_state(self, frame: pd.DataFrame, column: str) -> NDArray[Any]:
        return frame.sort_values("nodeId")[column].to_numpy()

    def louvain(self) -> NDArray[np.int64]:
        found = self._gds.louvain.stream(
            self._graph, tolerance=1e-9, max_iterations=100, relationship_weight_property="weight", **_QUIET
        )
        return self._by_state(found, "communityId")

    def leiden(self, resolution: float, seed: int) -> NDArray[np.int64]:
        found = self._gds.leiden.stream(
            self._graph,
            gamma=resolution,
            random_seed=seed,
            tolerance=1e-9,
            relationship_weight_property="weight",
            **_QUIET,
        )
        return self._by_state(found, "communityId")


class Algorithms:
    """Access to GDS, for as long as a job holds the dataset's GDS lock.

    Any projection of the dataset that exists then was left by a killed job. So all are dropped on the way in
    as well as on the way out.
    """

    def __init__(self, database: Database, dataset: str) -> None:
        self._prefix = f"pathloom-{hashlib.sha256(dataset.encode()).hexdigest()[:16]}-"
        self._database = database

    def sweep(self) -> None:
        self._database.read("gds/sweep", prefix=self._prefix)

    def project(
        self,
        *networks: StoredNetwork,
        loops: bool,
        invert: bool = True,
        merge: bool = False,
        negative: bool = True,
    ) -> Projection:
        """Copy networks into GDS's memory. Negative edges get their absolute weight if `negative`, or go."""
        sizes = [network.properties["n_states"] for network in networks]
        projection = Projection(self._database, self._prefix + uuid4().hex, sizes)
        with in_graph(self._database, networks) as (tx, handles):
            tx.run(
                "gds/project",
                name=projection.name,
                handles=handles,
                first=projection.first.tolist(),
                parts=projection.parts,
                loops=loops,
                invert=invert,
                merge=merge,
                negative=negative,
            )
        return projection


@contextmanager
def algorithms(database: Database, dataset: str) -> Iterator[Algorithms]:
    # A projection lives in the memory of one member of a cluster, so every call must go to that member.
    with (
        held(database, lock_name(dataset, "gds"), lock_timeout()),
        database.on_writer() as member,
        member.explained(),
    ):
        gds = Algorithms(member, dataset)
        gds.sweep()
        try:
            yield gds
        except ValueError as error:
            raise DatabaseError(f"GDS could not run: {error}") from error
        finally:
            gds.sweep()
