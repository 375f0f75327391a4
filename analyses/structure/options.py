"""Options of the analyses that read only a network's weights."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from pathloom.analyses.core.options import Options, RandomOptions, Share, comma_separated, refuse_unused
from pathloom.errors import unknown

Measure = Literal[
    "in_strength",
    "out_strength",
    "closeness_in",
    "closeness_out",
    "closeness",
    "betweenness",
    "betweenness_rsp",
    "diffusion",
    "clustering",
    "pagerank",
]
MEASURES: tuple[str, ...] = get_args(Measure)
SIGNED_MEASURES = ("strength", "expected_influence", "closeness", "betweenness", "predictability")
"""The centralities of a survey's network, whose weights may be negative."""
EDGE_BETWEENNESS = "edge_betweenness"
"""The one centrality of edges. It is not among "all"."""


def _measures(value: Any) -> tuple[str, ...]:
    """Accepts the R packages' spelling (InStrength), names joined by commas, and "all"."""
    by_letters = {name.replace("_", ""): name for name in (*MEASURES, *SIGNED_MEASURES, EDGE_BETWEENNESS)}
    chosen: list[str] = []
    for name in filter(None, comma_separated(value)):
        letters = name.strip().lower().replace("_", "").replace("-", "")
        if letters != "all" and letters not in by_letters:
            raise unknown("centrality", name, by_letters.values())
        chosen += MEASURES if letters == "all" else [by_letters[letters]]
    return tuple(dict.fromkeys(chosen))


Measures = Annotated[tuple[str, ...], BeforeValidator(_measures)]


class PathOptions(Options):
    """How centralities treat self-loops, the lengths of edges, and states that cannot be reached."""

    loops: bool = Field(default=False, description="Count self-loops in centralities.")
    invert: bool = Field(
        default=True,
        description="For closeness and betweenness, take 1/weight as an edge's length, so that a heavy edge "
        "is short. Otherwise its length is its weight.",
    )
    unreachable: Literal["count", "ignore"] = Field(
        default="count",
        description="How to treat a state that cannot reach all the others. count lowers its closeness for "
        "the states that it misses. ignore leaves those out, as the R package tna does: that favours states "
        "that reach few, and gives no betweenness_rsp if any state is a dead end.",
    )


class CentralityOptions(PathOptions):
    measures: Measures = Field(
        default=(),
        description=f"The centralities to compute: any of {', '.join(MEASURES)}, or all. The default is "
        "all, without out_strength if each row of the network sums to 1. A survey's network has "
        f"{', '.join(SIGNED_MEASURES)}. {EDGE_BETWEENNESS} is of the edges, and is computed only if named.",
    )
    normalize: bool = Field(default=False, description="Rescale each measure to run from 0 to 1.")


class EdgeBetweennessOptions(Options):
    invert: bool = Field(
        default=True,
        description="Take 1/weight as an edge's length, so that a heavy edge is short. Otherwise its length "
        "is its weight.",
    )


class CommunityOptions(RandomOptions):
    method: Literal["auto", "optimal", "fast_greedy", "louvain", "leiden"] = Field(
        default="auto",
        description="The algorithm that searches for communities. optimal finds the best partition, and the "
        "others a good one. auto uses optimal for up to 14 states, and fast_greedy for more.",
    )
    negative: Literal["absolute", "ignore"] = Field(
        default="absolute",
        description="How the negative edges of a survey's network count: as positive edges of the same size "
        "(absolute), or not at all (ignore).",
    )
    resolution: float = Field(
        default=1.0,
        gt=0,
        description="The resolution of the modularity. A higher resolution gives more and smaller "
        "communities.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        lt=2**63,
        description="The seed for the random order in which louvain and leiden visit the states.",
    )


class CliqueOptions(Options):
    size: int = Field(default=2, ge=2, description="How many states make a clique.")
    threshold: float = Field(
        default=0.0, ge=0, description="The least weight at which an edge links two states."
    )
    either_direction: bool = Field(
        default=False,
        description="Link two states if the edge in either direction reaches the threshold. By default both "
        "edges must.",
    )
    sum_weights: bool = Field(
        default=False, description="Link two states if the sum of their two edges reaches the threshold."
    )

    @model_validator(mode="after")
    def _one_rule_links_a_pair(self) -> Self:
        if self.either_direction and self.sum_weights:
            raise ValueError("Give either_direction or sum_weights, not both: each is a rule for a link.")
        return self


class PruneOptions(Options):
    method: Literal["threshold", "lowest", "disparity"] = Field(
        default="threshold",
        description="Which edges to remove: those below a weight (threshold), a share of the lightest "
        "(lowest), or those that carry no more of either state's weight than chance would (disparity).",
    )
    threshold: float = Field(
        default=0.1, ge=0, description="For the method threshold: the least weight of an edge that stays."
    )
    lowest: Share = Field(
        default=0.05, description="For the method lowest: the share of the edges to remove."
    )
    alpha: Share = Field(
        default=0.05,
        description="For the method disparity: the significance level that an edge must reach to stay.",
    )
    connected: bool = Field(
        default=True, description="Keep any edge whose removal would split the network into separate parts."
    )

    @model_validator(mode="after")
    def _options_suit_the_method(self) -> Self:
        refuse_unused(self, "method", {"threshold": "threshold", "lowest": "lowest", "alpha": "disparity"})
        return self


class SummaryOptions(Options):
    loops: bool = Field(
        default=False,
        description="Count self-loops in the edges, the density, the strengths and the degrees.",
    )
    invert: bool = Field(
        default=True,
        description="In the mean distance, take 1/weight as an edge's length, so that a heavy edge is short. "
        "Otherwise the weight itself is the length.",
    )
