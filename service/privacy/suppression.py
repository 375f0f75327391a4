"""Secondary cell suppression: which further numbers to withhold, so that no secret one follows from sums.

A reader knows that some signed sums of terms come to known totals: the edges of a row make up its total, and
the groups make up the whole. This module knows nothing else about networks.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr

from pathloom.analyses.core.arrays import Bools, Floats, Ints

Statuses = NDArray[np.int8]

KNOWN = 0
"""The reader has it, and nothing can change that."""
OPEN = 1
"""It will be shown, unless it is needed to protect another."""
COVER = 2
"""It is not shown, and it would do no harm if it followed."""
PARTNER = 3
"""It is withheld to protect another."""
SECRET = 4
"""It is withheld, and must not follow."""
EXPOSED = 5
"""It is secret, and no choice of partners was found that keeps it from following."""

_NIL = 1e-6


@dataclass(frozen=True, slots=True, eq=False)
class System:
    """The linear equations that a reader knows, over terms that are shown or withheld."""

    sums: sparse.csr_array
    """Sums by terms, holding signs."""
    pooled: Bools
    """The sums whose withheld terms must also rest on enough people together."""
    costs: Floats
    """How much a reader loses with each term."""
    enough: Callable[[Ints], bool]
    """Whether these terms rest on enough people together."""


def suppress(system: System, statuses: Statuses) -> Statuses:
    """Turn OPEN terms into PARTNERs, until no SECRET one follows from any combination of the sums.

    A secret that follows from KNOWN terms alone becomes EXPOSED.
    """
    if not (statuses >= PARTNER).any():
        return statuses
    # A greedy heuristic in three passes: protect each sum alone, release the partners that later choices
    # made needless, and then use linear algebra to find and protect what several sums give away together.
    search = _Search(system, statuses.copy())
    search.pair_up(np.flatnonzero(abs(system.sums) @ (statuses >= PARTNER)))
    search.release_needless(np.flatnonzero((statuses == OPEN) & (search.statuses == PARTNER)))
    if 0 < system.pooled.sum() < len(system.pooled):
        # The other sums are each table's own. They give most secrets away, and are far quicker to solve.
        search.close_chains(system.sums[np.flatnonzero(~system.pooled)])
    search.statuses[search.close_chains(system.sums)] = EXPOSED
    return search.statuses


class _Search:
    """The state of the search for terms to withhold.

    It ends because statuses only move from OPEN to PARTNER to KNOWN, apart from one pass of releases.
    """

    def __init__(self, system: System, statuses: Statuses) -> None:
        self.system = system
        self.statuses = statuses
        self.by_term = system.sums.tocsc()
        self.unknowns = abs(system.sums) @ (statuses >= COVER).astype(np.int64)
        """How many withheld terms each sum has. `set` keeps it in step with `statuses`."""

    def terms_of(self, number: int) -> Ints:
        sums = self.system.sums
        return np.asarray(sums.indices[sums.indptr[number] : sums.indptr[number + 1]])

    def sums_of(self, term: int) -> Ints:
        return np.asarray(self.by_term.indices[self.by_term.indptr[term] : self.by_term.indptr[term + 1]])

    def set(self, term: int, status: int) -> None:
        self.unknowns[self.sums_of(term)] += int(status >= COVER) - int(self.statuses[term] >= COVER)
        self.statuses[term] = status

    def gives_away(self, number: int) -> bool:
        """Whether this one sum gives a withheld term, or a total of withheld terms that rests on few."""
        terms = self.terms_of(number)
        withheld = terms[self.statuses[terms] >= COVER]
        if not (self.statuses[withheld] >= PARTNER).any():
            return False
        return len(withheld) == 1 or (self.system.pooled[number] and not self.system.enough(withheld))

    def cheapest(self, terms: Ints) -> int:
        """The term whose loss costs a reader least.

        A term that would be the only unknown of a sum will need a partner there, so it costs more.
        """
        sums = self.by_term[:, terms]
        lonely = abs(sums).T @ (self.unknowns == 0)
        return int(terms[np.argmin(self.system.costs[terms] * (1 + lonely) ** 2)])

    def pair_up(self, numbers: Ints) -> None:
        """Withhold further terms until none of these sums, nor any sum that this touches, gives one away."""
        waiting = deque(numbers.tolist())
        while waiting:
            number = waiting.popleft()
            if not self.gives_away(number):
                continue
            terms = self.terms_of(number)
            if len(open_ := terms[self.statuses[terms] == OPEN]):
                term = self.cheapest(open_)
                self.set(term, PARTNER)
            elif self.unknowns[number] == 1 and len(lone := terms[self.statuses[terms] == PARTNER]):
                term = int(lone[0])
                self.set(term, KNOWN)  # it follows whatever is done, so it protects nothing
            else:
                continue
            waiting.extendleft(self.sums_of(term).tolist())

    def release_needless(self, partners: Ints) -> None:
        """Show again each partner that later choices have made needless, trying the costliest first."""
        for term in partners[np.argsort(-self.system.costs[partners], kind="stable")].tolist():
            self.set(term, OPEN)
            if any(map(self.gives_away, self.sums_of(term).tolist())):
                self.set(term, PARTNER)

    def close_chains(self, sums: sparse.csr_array) -> Ints:
        """Protect the secrets that follow from several of these sums, as a bridge between cycles does.

        Returns those that it cannot protect.
        """
        by_term = sums.tocsc()
        block = _blocks(sums)
        # What follows even if every open term is withheld would otherwise cost them all, for nothing.
        hopeless = np.zeros(len(self.statuses), dtype=bool)
        withholdable = np.flatnonzero(self.statuses >= OPEN)
        hopeless[withholdable[_determined(by_term[:, withholdable])]] = True
        while True:
            unknown = np.flatnonzero(self.statuses >= COVER)
            matrix = by_term[:, unknown]
            solved = unknown[_determined(matrix)]
            secrets = solved[(self.statuses[solved] == SECRET) & ~hopeless[solved]]
            if not len(secrets):
                # A partner that follows protects nothing, so its sums are judged again without it.
                idle = solved[self.statuses[solved] == PARTNER]
                if not len(idle):
                    return np.asarray(solved[self.statuses[solved] == SECRET])
                for term in idle.tolist():
                    self.set(term, KNOWN)
                self.pair_up(np.unique(self.by_term[:, idle].indices))
                continue
            decisive = _decisive(sums, matrix)
            while len(secrets):
                # Blocks share no sum, so one solution isolates a secret of each.
                first = np.unique(block[secrets], return_index=True)[1]
                weights = _solve(matrix.T, np.isin(unknown, secrets[first]).astype(np.float64))
                used = np.flatnonzero(np.abs(sums.T @ weights) > _NIL)
                block_of_used = block[used]
                for secret in secrets[first].tolist():
                    hopeless[secret] = not self.spoil(used[block_of_used == block[secret]], decisive)
                secrets = np.delete(secrets, first)

    def spoil(self, used: Ints, decisive: Bools) -> bool:
        """Withhold a shown term of a combination of sums that isolates a secret. False if it has none."""
        if (decisive[used] & (self.statuses[used] == OPEN)).any():
            used = used[decisive[used]]
        if np.count_nonzero(self.statuses[used] >= COVER) > 1:  # one was withheld a moment ago
            return True
        if not len(open_ := used[self.statuses[used] == OPEN]):
            return False
        term = self.cheapest(open_)
        self.set(term, PARTNER)
        self.pair_up(self.sums_of(term))
        return True


def _blocks(sums: sparse.csr_array) -> Ints:
    """A number for each term, which those share that some chain of sums joins."""
    quarters: list[list[Any]] = [[None, sums.T], [sums, None]]
    links = sparse.block_array(quarters)
    return np.asarray(connected_components(links, directed=False)[1][: sums.shape[1]])


def _decisive(sums: sparse.csr_array, unknowns: sparse.csc_array) -> Bools:
    """The terms that weigh the same in all combinations of sums that isolate a secret.

    Two such combinations differ by one in which the unknowns cancel, so a random one of those is enough to
    tell. Withholding any other term would leave the secret to follow from the next combination.
    """
    probe = np.random.default_rng(0).uniform(1, 2, unknowns.shape[0])
    cancelling = probe - _solve(unknowns.T, unknowns.T @ probe)
    return np.asarray(np.abs(sums.T @ cancelling) < _NIL)


def _solve(matrix: sparse.csr_array | sparse.csc_array, wanted: Floats) -> Floats:
    """The least-squares solution of least norm."""
    return np.asarray(lsqr(matrix, wanted, atol=1e-13, btol=1e-13, iter_lim=20 * sum(matrix.shape))[0])


def _determined(matrix: sparse.csc_array) -> Ints:
    """The unknowns that have the same value in every solution.

    Those are where every vector of the null space is zero. A random vector's projection on the null space is
    zero just there, with probability 1.
    """
    probe = np.random.default_rng(0).uniform(1, 2, matrix.shape[1])
    return np.flatnonzero(np.abs(probe - _solve(matrix, matrix @ probe)) < _NIL)
