"""The four checks of a network in one run, and what each allows one to claim."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.markov.finding import Memory, past_of
from pathloom.analyses.markov.options import OrderOptions
from pathloom.analyses.markov.order_test import OrderTest, run_order_test
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.validation.basis import (
    active_units,
    describe_basis,
    sample_of,
    tied_transitions,
    too_few_units,
)
from pathloom.analyses.validation.dropping import (
    Casedrop,
    CentralityStability,
    drop_for_edges,
    drop_for_states,
    units_dropped,
)
from pathloom.analyses.validation.options import (
    AssessOptions,
    CasedropOptions,
    ReliabilityOptions,
    StabilityOptions,
)
from pathloom.analyses.validation.reliability import Reliability, split_half
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

R = TypeVar("R", bound=Result)

RELIABLE_CORRELATION = 0.95
STABLE_CS = 0.5


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome of one check."""

    level: str
    """What was checked: the whole network, edge ranks, node ranks, or the model."""
    criterion: str
    """What it takes to pass, such as "CS > 0.5"."""
    value: float | None
    """The correlation, stability coefficient or Markov order that was found."""
    passed: bool | None
    """None where the data do not allow the check."""
    claim: str
    """What may or may not be said of the network, in a sentence."""

    @property
    def word(self) -> str:
        """The verdict as text: pass, fail or not assessable."""
        if self.passed is None:
            return "not assessable"
        return "pass" if self.passed else "fail"


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Result):
    """The results and verdicts of a network's checks.

    A check that the data do not allow is None, and its verdict says why.
    """

    options: AssessOptions
    """The options that were used, with the seed if there is one."""
    reliability: Reliability
    """The check of the whole network."""
    casedrop: Casedrop | None
    """The check of the ranks of edges."""
    stability: CentralityStability | None
    """The check of the ranks of states."""
    order: OrderTest | None
    """The check of the Markov order. A survey's network has none."""
    verdicts: tuple[Verdict, ...]
    """A verdict for each check."""
    n_units: int
    """The number of units that add something to an edge."""
    tied_share: float
    """The share of the transitions whose two events have the same time."""
    conclusion: str
    """The overall verdict, and what it rests on."""

    @property
    def passed(self) -> bool:
        """Whether every check passed."""
        return all(verdict.passed for verdict in self.verdicts)

    def headline(self) -> str:
        claims = [verdict.claim for verdict in self.verdicts if verdict.claim not in self.conclusion]
        return "\n".join([f"{self.conclusion} (Seed {self.options.seed}.)", *claims])

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (v.level, v.criterion, np.nan if v.value is None else v.value, v.word, v.claim)
            for v in self.verdicts
        ]
        return pd.DataFrame(rows, columns=["level", "criterion", "value", "verdict", "claim"])

    def preview(self) -> pd.DataFrame:
        return self.to_frame().drop(columns="claim")

    def drawing(self) -> "Drawing":
        from pathloom.analyses.validation.plots import draw_verdicts

        return draw_verdicts(self.to_frame())


def assess_network(network: BaseNetwork, options: AssessOptions) -> Assessment:
    """Check the whole network (split-half), its edge ranks and node ranks (case-dropping), and its order.

    Two findings override the rest: that the units are too few, and that the order of events plays no part.
    """
    reliability = split_half(network, options.only(ReliabilityOptions))
    casedrop, edges = _run_check(
        "edge ranks",
        f"CS > {STABLE_CS}",
        lambda: drop_for_edges(network, options.only(CasedropOptions)),
        _judge_edge_ranks,
    )
    stability, nodes = _run_check(
        "node ranks",
        f"CS > {STABLE_CS}",
        lambda: drop_for_states(
            network, options.only(StabilityOptions).but(correlation=options.node_correlation)
        ),
        lambda stability: _judge_node_ranks(stability, network.node),
    )
    whole = Verdict("whole network", f"r > {RELIABLE_CORRELATION}", *_judge_whole_network(reliability))
    order = None
    verdicts = [whole, edges, nodes]
    if isinstance(network, Network):  # only sequences have an order
        order, model = _run_check(
            "model",
            "order 1",
            lambda: run_order_test(network, OrderOptions(seed=options.seed, max_order=options.max_order)),
            _judge_order,
        )
        verdicts.append(model)
    notes = [
        note for part in (reliability, casedrop, stability, order) if part is not None for note in part.notes
    ]

    sample = sample_of(network, options.unit)
    if too_few := too_few_units(sample, options):
        overall = f"The network is not assessable: {too_few}."
        verdicts = [replace(verdict, value=None, passed=None, claim=overall) for verdict in verdicts]
    elif order and verdicts[-1].value == 0 and network.method != "co_occurrence":  # which ignores order
        verdicts = [
            verdicts[-1],
            *(_failed_for_lack_of_order(verdict, network.node) for verdict in verdicts[:-1]),
        ]
        overall = f"{verdicts[0].claim} The network passes 0 of {len(verdicts)} checks."
    else:
        passed = sum(verdict.passed is True for verdict in verdicts)
        overall = f"The network passes {passed} of {len(verdicts)} checks."
    n_units = active_units(sample)
    tied, pairs = tied_transitions(network) if isinstance(network, Network) else (0, 0)
    basis = describe_basis(network, n_units, options.unit, (tied, pairs))
    return Assessment(
        options=options,
        reliability=reliability,
        casedrop=casedrop,
        stability=stability,
        order=order,
        verdicts=tuple(verdicts),
        n_units=n_units,
        tied_share=tied / max(pairs, 1),
        conclusion=overall if too_few else f"{overall} {basis}",
        notes=tuple(notes),
    )


def _failed_for_lack_of_order(verdict: Verdict, node: str) -> Verdict:
    """The verdict as a failure: if states follow each other at random, steady weights show no pattern."""
    claims = {
        "whole network": "Do not report the network as a pattern of steps. Report how common each state is.",
        "edge ranks": "Do not rank edges by weight: that would only rank how common their states are.",
        "node ranks": f"Do not rank {node}s by centrality: it would only reflect how common they are.",
    }
    return replace(verdict, passed=False, claim=claims[verdict.level])


Finding = tuple[float | None, bool | None, str]
"""The value, the outcome and the claim of a `Verdict`."""


def _run_check(
    level: str, criterion: str, run: Callable[[], R], judge: Callable[[R], Finding]
) -> tuple[R | None, Verdict]:
    """A check's result and verdict. A check that refuses the data is not assessable, and has no result."""
    try:
        result = run()
    except InputError as error:
        return None, Verdict(level, criterion, None, None, f"The {level} cannot be assessed. {error}")
    return result, Verdict(level, criterion, *judge(result))


def _judge_whole_network(reliability: Reliability) -> Finding:
    if reliability.not_assessable:
        return None, None, f"The whole network cannot be assessed: {reliability.not_assessable}."
    r = reliability.correlation.mean
    if r > RELIABLE_CORRELATION:
        claim = "The network as a whole may be reported: two halves of the data agree on its weights"
    else:
        claim = (
            "Treat the whole network as exploratory: two halves of the data agree too little on its weights"
        )
    return r, r > RELIABLE_CORRELATION, f"{claim} (r = {r:.3f})."


def _judge_edge_ranks(casedrop: Casedrop) -> Finding:
    cs = casedrop.cs
    if cs is None:
        return None, None, f"Edges cannot be ranked: {casedrop.not_assessable}."
    share = cs or casedrop.drop[0]
    units = units_of(casedrop.n_cases, casedrop.options.unit)
    dropping = f"dropping {units_dropped(casedrop.n_cases, share):,} of the {units} (CS {cs:.2f})"
    if cs > STABLE_CS:
        return cs, True, f"Edges may be ranked by weight: their order survives {dropping}."
    if cs:
        return cs, False, f"Do not rank edges by weight: their order survives only {dropping}."
    return cs, False, f"Do not rank edges by weight: their order does not survive {dropping}."


def _judge_node_ranks(stability: CentralityStability, node: str) -> Finding:
    """The check passes only if every centrality that differs between the states keeps its ranking."""
    assessed = {name.replace("_", " "): cs for name, cs in stability.cs.items() if cs is not None}
    if not assessed:
        return None, None, f"{node.capitalize()}s cannot be ranked: no centrality differs between them."
    good = ", ".join(f"{name} (CS {cs:.2f})" for name, cs in assessed.items() if cs > STABLE_CS)
    bad = ", ".join(f"{name} (CS {cs:.2f})" for name, cs in assessed.items() if cs <= STABLE_CS)
    if good and bad:
        claim = f"{node.capitalize()}s may be ranked by {good}, but not by {bad}."
    elif good:
        claim = f"{node.capitalize()}s may be ranked by {good}."
    else:
        claim = f"Do not rank {node}s by {bad}: the order depends on who is in the data."
    return min(assessed.values()), not bad, claim


def _judge_order(order: OrderTest) -> Finding:
    value, passed, claim = _judge_model(order.memory)
    return value, passed, claim + order.close_call(2)


def _judge_model(memory: Memory) -> Finding:
    if memory.within > 1:
        past = past_of(memory.within, at_least=memory.within_at_least)
        claim = (
            "Read each arrow by itself, and do not chain them into paths: within actors, the next state "
            f"depends on {past}. A higher-order network shows how."
        )
        return memory.within, False, claim
    if memory.within_at_least:
        why = memory.describe_pooled() or "Too few paths branch to test how far back the past matters."
        return None, None, f"The order cannot be assessed. {why}"
    if memory.within == 1:
        claim = (
            "Each actor's steps may be read as a Markov chain: no memory beyond the current state was found "
            "within actors."
        )
    else:
        claim = (
            "Order plays no part that this network can show: within actors, the next state was not found to "
            "depend on the current one in any way that they share."
        )
    return memory.within, memory.within == 1, f"{claim} {memory.describe_pooled()}".strip()
