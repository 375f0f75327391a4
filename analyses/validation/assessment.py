"""The four checks of a network in one run, and what each allows one to claim."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from pathloom.analyses.memory.order_test import OrderTest, run_order_test
from pathloom.analyses.network.model import BaseNetwork, Network
from pathloom.analyses.options.memory import OrderOptions
from pathloom.analyses.options.validation import (
    AssessOptions,
    CasedropOptions,
    ReliabilityOptions,
    StabilityOptions,
)
from pathloom.analyses.result import Result, verb
from pathloom.analyses.validation.dropping import (
    Casedrop,
    CentralityStability,
    drop_for_edges,
    drop_for_states,
)
from pathloom.analyses.validation.reliability import Reliability, split_half
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.plots.drawing import Drawing

R = TypeVar("R", bound=Result)

RELIABLE_CORRELATION = 0.95
STABLE_CS = 0.5


@dataclass(frozen=True, slots=True)
class Verdict:
    level: str
    criterion: str
    value: float | None
    passed: bool | None
    """None where the data do not allow the check."""
    claim: str

    @property
    def word(self) -> str:
        return "not assessable" if self.passed is None else "pass" if self.passed else "fail"


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Result):
    """A check that the data do not allow is None, and its verdict says why."""

    options: AssessOptions
    reliability: Reliability
    casedrop: Casedrop | None
    stability: CentralityStability | None
    order: OrderTest | None
    verdicts: tuple[Verdict, ...]

    @property
    def passed(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts)

    def headline(self) -> str:
        count = sum(verdict.passed is True for verdict in self.verdicts)
        head = f"The network passes {count} of {len(self.verdicts)} checks (seed {self.options.seed})."
        return "\n".join([head, *(verdict.claim for verdict in self.verdicts)])

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (v.level, v.criterion, np.nan if v.value is None else v.value, v.word, v.claim)
            for v in self.verdicts
        ]
        return pd.DataFrame(rows, columns=["level", "criterion", "value", "verdict", "claim"])

    def preview(self) -> pd.DataFrame:
        return self.to_frame().drop(columns="claim")

    def drawing(self) -> "Drawing":
        from pathloom.analyses.plots.validation import draw_verdicts

        return draw_verdicts(self.to_frame())


def assess_network(network: BaseNetwork, options: AssessOptions) -> Assessment:
    """Check the whole network (split-half), its edge ranks and node ranks (case-dropping), and its order."""
    reliability = split_half(network, options.only(ReliabilityOptions))
    casedrop, edges = _checked(
        "edge ranks",
        f"CS > {STABLE_CS}",
        lambda: drop_for_edges(network, options.only(CasedropOptions)),
        _edges,
    )
    stability, nodes = _checked(
        "node ranks",
        f"CS > {STABLE_CS}",
        lambda: drop_for_states(network, options.only(StabilityOptions)),
        lambda stability: _nodes(stability, network.node),
    )
    whole = Verdict("whole network", f"r > {RELIABLE_CORRELATION}", *_whole(reliability))
    order, verdicts = None, [whole, edges, nodes]
    if isinstance(network, Network):  # only sequences have an order
        order, model = _checked(
            "model",
            "order 1",
            lambda: run_order_test(network, OrderOptions(seed=options.seed, max_order=options.max_order)),
            _model,
        )
        verdicts.append(model)
    notes = [
        note for part in (reliability, casedrop, stability, order) if part is not None for note in part.notes
    ]
    return Assessment(options, reliability, casedrop, stability, order, tuple(verdicts), notes=tuple(notes))


Finding = tuple[float | None, bool | None, str]


def _checked(
    level: str, criterion: str, run: Callable[[], R], judge: Callable[[R], Finding]
) -> tuple[R | None, Verdict]:
    try:
        result = run()
    except InputError as error:
        return None, Verdict(level, criterion, None, None, f"The {level} cannot be assessed. {error}")
    return result, Verdict(level, criterion, *judge(result))


def _whole(reliability: Reliability) -> Finding:
    r = reliability.correlation.mean
    if np.isnan(r):
        return (
            None,
            None,
            "The whole network cannot be assessed: a half of the data has one weight in all its cells.",
        )
    if r > RELIABLE_CORRELATION:
        return (
            r,
            True,
            "The network as a whole may be reported: two halves of the data give the same one (r = "
            f"{r:.3f}).",
        )
    return (
        r,
        False,
        f"Treat the whole network as exploratory: two halves of the data give different ones (r = {r:.3f}).",
    )


def _edges(casedrop: Casedrop) -> Finding:
    cs = casedrop.cs
    if cs is None:
        return None, None, "Edges cannot be ranked: all have the same weight."
    if cs > STABLE_CS:
        return cs, True, f"Edges may be ranked by weight: their order survives dropping {cs:.0%} of the data."
    return (
        cs,
        False,
        f"Do not rank edges by weight: their order changes once more than {cs:.0%} of the data is dropped.",
    )


def _nodes(stability: CentralityStability, node: str) -> Finding:
    """The level passes only if every measure that has an order keeps it."""
    assessed = {name.replace("_", " "): cs for name, cs in stability.cs.items() if cs is not None}
    if not assessed:
        return None, None, f"{node.capitalize()}s cannot be ranked: no centrality differs between them."
    good, bad = (
        ", ".join(f"{name} (CS {cs:.2f})" for name, cs in assessed.items() if (cs > STABLE_CS) == stable)
        for stable in (True, False)
    )
    if good:
        claim = f"{node.capitalize()}s may be ranked by {good}" + (f", but not by {bad}." if bad else ".")
    else:
        claim = f"Do not rank {node}s by {bad}: the order depends on who is in the data."
    return min(assessed.values()), not bad, claim


def _model(order: OrderTest) -> Finding:
    found = order.optimal_order
    if np.isnan(order.p_permutation[: found + 1]).any():
        return (
            None,
            None,
            "The order cannot be assessed: too few paths branch to test how far back the past matters.",
        )
    if found == 1:
        return (
            1,
            True,
            "The network may be read as a Markov chain: no memory beyond the current state was found.",
        )
    if found == 0:
        return (
            0,
            False,
            "Do not read the arrows as influence: the next state does not depend on the current one.",
        )
    return (
        found,
        False,
        (
            "Read each arrow by itself, and do not chain them into paths: the next state depends on "
            f"{'at least ' * order.at_least}the last {found} states. A higher-order network shows how."
        ),
    )


assess = verb("assess", assess_network, AssessOptions)
