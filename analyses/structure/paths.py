"""Shortest paths in dense networks, compiled, for a whole stack of replicates at once."""

import numpy as np
from numba import njit

from pathloom.analyses.arrays import Floats


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def distances(lengths: Floats) -> Floats:
    """Floyd-Warshall on each matrix of edge lengths, where infinity means no edge."""
    result = lengths.copy()
    size = result.shape[1]
    onward = np.empty(size)
    for network in range(len(result)):
        distance = result[network]
        for i in range(size):
            distance[i, i] = 0.0
        for via in range(size):
            for j in range(size):
                onward[j] = distance[via, j]
            for i in range(size):
                first = distance[i, via]
                if first < np.inf:
                    for j in range(size):
                        through, direct = first + onward[j], distance[i, j]
                        distance[i, j] = through if through < direct else direct
    return result


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def betweenness(lengths: Floats, distance: Floats, tolerance: float) -> Floats:
    """Brandes' accumulation over ordered pairs, with lengths within a relative `tolerance` held equal.

    Only an edge that is itself a shortest path can lie on one, and in a dense network few are.
    """
    count, size, _ = lengths.shape
    scores = np.zeros((count, size))
    heads, first_edge = np.empty(size * size, dtype=np.int32), np.zeros(size + 1, dtype=np.int64)
    used_tails, used_heads = np.empty(size * size, dtype=np.int32), np.empty(size * size, dtype=np.int32)
    paths, dependency = np.empty(size), np.empty(size)
    waiting, queue = np.empty(size, dtype=np.int32), np.empty(size, dtype=np.int32)
    on_path = np.empty(size * size, dtype=np.bool_)
    for network in range(count):
        length = lengths[network]
        for u in range(size):
            first_edge[u + 1] = first_edge[u]
            for v in range(size):
                if length[u, v] < np.inf and length[u, v] <= distance[network, u, v] * (1 + tolerance):
                    heads[first_edge[u + 1]] = v
                    first_edge[u + 1] += 1
        for source in range(size):
            far = distance[network, source]
            for v in range(size):
                paths[v], dependency[v], waiting[v] = 0.0, 0.0, 0
            for u in range(size):
                for edge in range(first_edge[u], first_edge[u + 1]):
                    v = heads[edge]
                    on_path[edge] = far[u] < far[v] and far[u] + length[u, v] <= far[v] * (1 + tolerance)
                    waiting[v] += on_path[edge]
            # Those edges form no cycle, so a state can wait its turn until all of its own have been seen.
            paths[source], queue[0], served, queued, used = 1.0, source, 0, 1, 0
            while served < queued:
                u = queue[served]
                served += 1
                for edge in range(first_edge[u], first_edge[u + 1]):
                    if on_path[edge]:
                        v = heads[edge]
                        paths[v] += paths[u]
                        used_tails[used], used_heads[used] = u, v
                        used += 1
                        waiting[v] -= 1
                        if waiting[v] == 0:
                            queue[queued] = v
                            queued += 1
            for step in range(used - 1, -1, -1):
                u, v = used_tails[step], used_heads[step]
                dependency[u] += paths[u] / paths[v] * (1 + dependency[v])
            for v in range(size):
                if v != source:
                    scores[network, v] += dependency[v]
    return scores
