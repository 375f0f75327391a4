"""Shortest paths in dense networks, compiled, for a whole stack of replicates at once."""

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.compilation import njit


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def distances(lengths: Floats) -> Floats:
    """Floyd-Warshall on each matrix of edge lengths, where infinity means no edge.

    A pass over the matrix serves four intermediate states, once their own rows allow for each other.
    """
    result = lengths.copy()
    size = result.shape[1]
    onward = np.empty((4, size))
    for network in range(len(result)):
        distance = result[network]
        for i in range(size):
            distance[i, i] = 0.0
        for first in range(0, size, 4):
            via = first, min(first + 1, size - 1), min(first + 2, size - 1), min(first + 3, size - 1)
            for k in range(4):
                for j in range(size):
                    onward[k, j] = distance[via[k], j]
            for k in range(4):
                for i in range(4):
                    if i != k:
                        lead = onward[i, via[k]]
                        for j in range(size):
                            onward[i, j] = min(onward[i, j], lead + onward[k, j])
            for i in range(size):
                a = distance[i, via[0]]
                b = distance[i, via[1]]
                c = distance[i, via[2]]
                d = distance[i, via[3]]
                # In another order, LLVM makes this a masked store, which is twice as slow.
                for j in range(size):
                    distance[i, j] = min(
                        distance[i, j], a + onward[0, j], b + onward[1, j], c + onward[2, j], d + onward[3, j]
                    )
    return result


@njit(cache=True, nogil=True, error_model="numpy")
def betweenness(lengths: Floats, distance: Floats, tolerance: float, of_edges: Floats) -> Floats:
    """Brandes' accumulation over ordered pairs, with lengths within a relative `tolerance` held equal.

    Only an edge that is itself a shortest path can lie on one, and only if it ends no further from the source
    than the furthest state. So each state's edges are tried from the shortest, until one reaches too far.

    The edges' betweenness is added to `of_edges`, unless that is empty.
    """
    count, size, _ = lengths.shape
    scores = np.zeros((count, size))
    slack = 1 + tolerance
    one = np.uint32(1)
    heads = np.empty((size, size), np.uint32)
    spans = np.empty((size, size))
    onward = np.empty((size, size), np.uint32)
    n_onward = np.empty(size, np.uint32)
    waiting = np.empty(size, np.uint32)
    queue = np.empty(size + 1, np.uint32)
    paths = np.empty(size)
    dependency = np.empty(size)
    for network in range(count):
        # Row u of `heads` and `spans` lists the ends and lengths of u's useful edges, shortest first.
        for u in range(size):
            spans[u, 0] = np.inf
            known = 0
            for v in range(size):
                span = lengths[network, u, v]
                if v != u and span < np.inf and span <= distance[network, u, v] * slack:
                    at = known = known + 1  # an insertion sort, which keeps the infinity last
                    while at > 0 and spans[u, at - 1] > span:
                        heads[u, at] = heads[u, at - 1]
                        spans[u, at] = spans[u, at - 1]
                        at -= 1
                    heads[u, at] = v
                    spans[u, at] = span
        for source in range(size):
            far = distance[network, source]
            furthest = 0.0
            for v in range(size):
                paths[v] = 0.0
                waiting[v] = 0
                furthest = max(furthest, far[v] * slack if far[v] < np.inf else 0.0)
            # `onward` gets the edges on shortest paths from the source, and `waiting` counts those into each
            # state. An edge is always written, and kept by advancing `found`, which avoids a branch.
            for u in range(size):
                edge = np.uint32(0)
                found = np.uint32(0)
                start = far[u]
                while start + spans[u, edge] <= furthest:
                    head = onward[u, found] = heads[u, edge]
                    on_path = (start < far[head]) & (start + spans[u, edge] <= far[head] * slack)
                    waiting[head] += on_path
                    found += np.uint32(on_path)
                    edge += one
                n_onward[u] = found
            # Count shortest paths in topological order: a state is queued once all edges into it are seen.
            paths[source] = 1.0
            queue[0] = source
            served = 0
            queued = 1
            while served < queued:
                tail = queue[served]
                served += 1
                for step in range(n_onward[tail]):
                    head = queue[queued] = onward[tail, step]
                    paths[head] += paths[tail]
                    waiting[head] -= 1
                    queued += waiting[head] == 0
            # Accumulate in reverse. A state's dependency is per path to it, and counts it as a target too.
            for turn in range(queued - 1, 0, -1):
                tail = queue[turn]
                beyond = 0.0
                for step in range(n_onward[tail]):
                    beyond += dependency[onward[tail, step]]
                scores[network, tail] += paths[tail] * beyond
                dependency[tail] = 1 / paths[tail] + beyond
            if of_edges.size:
                for turn in range(queued):
                    tail = queue[turn]
                    for step in range(n_onward[tail]):
                        head = onward[tail, step]
                        of_edges[network, tail, head] += paths[tail] * dependency[head]
    return scores


def edge_betweenness(lengths: Floats, tolerance: float, *, directed: bool) -> Floats:
    """Replicates × states × states. An undirected edge counts each pair of states once."""
    lengths = np.ascontiguousarray(lengths)
    scores = np.zeros(lengths.shape)
    betweenness(lengths, distances(lengths), tolerance, scores)
    return scores if directed else np.asarray((scores + scores.mT) / 2)
