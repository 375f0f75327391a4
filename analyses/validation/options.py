"""Options of the checks of a network."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pathloom.analyses.core.options import Several, Share, refuse_unused
from pathloom.analyses.resampling.options import ResamplingOptions
from pathloom.analyses.structure.options import Measures, PathOptions

Correlation = Literal["pearson", "spearman", "kendall"]

DEFAULT_MEASURES = ("in_strength", "out_strength", "betweenness")
SIGNED_DEFAULT_MEASURES = ("strength", "expected_influence")
_MEASURES_HELP = (
    "The centralities to check, or all. Default: in_strength, betweenness, and out_strength unless each "
    "state's outgoing weights sum to 1. For a survey's network: strength and expected_influence."
)


class CheckOptions(ResamplingOptions):
    """Options that every check has."""

    min_units: int = Field(
        default=10,
        ge=2,
        description="The fewest resampled units, such as actors, that allow a verdict. With fewer, the "
        "result is not assessable. The R packages accept 2.",
    )


class BootstrapOptions(CheckOptions):
    alpha: Share = Field(
        default=0.05,
        description="The error rate: 0.05 gives 95% intervals. An edge is stable if its instability, the "
        "share of resamples in which it changes too much, is below this.",
    )
    ci_method: Literal["percentile", "expanded", "basic"] = Field(
        default="expanded",
        description="The kind of interval. percentile takes quantiles of the resamples, as the R packages "
        "do. expanded widens that interval for few units, unequal activity and rare edges. basic reflects "
        "it in the estimate.",
    )
    inference: Literal["stability", "threshold"] = Field(
        default="stability",
        description="What counts against an edge in a resample: that its weight leaves the consistency "
        "range (stability), or that it falls below the edge threshold (threshold).",
    )
    consistency_range: tuple[float, float] = Field(
        default=(0.75, 1.25),
        description="How far an edge's weight may move in a resample and still count as unchanged, as "
        "multiples of that weight.",
    )
    edge_threshold: float | None = Field(
        default=None,
        ge=0,
        description="The weight that an edge must keep in a resample, if inference is threshold. Default: "
        "the 0.1 quantile of the edge weights.",
    )

    @model_validator(mode="after")
    def _options_suit_the_inference(self) -> Self:
        refuse_unused(self, "inference", {"consistency_range": "stability", "edge_threshold": "threshold"})
        if not 0 <= self.consistency_range[0] < 1 < self.consistency_range[1]:
            raise ValueError(f"consistency_range must lie either side of 1; got {self.consistency_range}.")
        return self


class CentralityIntervalOptions(CheckOptions, PathOptions):
    measures: Measures = Field(
        default=(),
        description="The centralities, or all. Default: in_strength, betweenness, and out_strength unless "
        "each state's outgoing weights sum to 1.",
    )
    alpha: Share = Field(default=0.05, description="The error rate: 0.05 gives 95% intervals.")
    ci_method: Literal["percentile", "expanded"] = Field(
        default="expanded",
        description="The kind of interval. percentile takes quantiles of the resamples. expanded widens that "
        "interval for few units, and for the bias that a centrality has where data are sparse.",
    )


class AgreementOptions(CheckOptions):
    """Options of the checks that correlate subsamples."""

    undefined: Literal["fail", "omit"] = Field(
        default="fail",
        description="What to do with a subsample that gives no correlation, as when all its weights are "
        "equal: count it as no agreement (fail), or leave it out as the R packages do (omit).",
    )


class EdgeAgreementOptions(AgreementOptions):
    """Options of the checks that correlate the edge weights of subsamples."""

    cells: Literal["present", "all"] = Field(
        default="present",
        description="Which weights are compared: those of the edges that the full network has (present), "
        "or those of all pairs of states, as in the R packages (all). Pairs without an edge always agree, "
        "which raises the correlation.",
    )


class ReliabilityOptions(EdgeAgreementOptions):
    split: Share = Field(
        default=0.5,
        description="The share of the units, such as actors, that goes into the first part of each random "
        "split.",
    )


class DropOptions(AgreementOptions):
    """Options of case-dropping, whether it follows edges or centralities."""

    drop: Annotated[tuple[Share, ...], Several, Field(min_length=1, max_length=99)] = Field(
        default=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
        description="The shares of the units, such as actors, to drop. 0.3 leaves subsamples with 70% of "
        "them.",
    )
    threshold: float = Field(
        default=0.7,
        gt=0,
        le=1,
        description="The correlation with the full data that a subsample must reach to count as unchanged.",
    )
    certainty: float = Field(
        default=0.95,
        gt=0,
        le=1,
        description="The share of the subsamples that must reach the threshold correlation for a drop to "
        "count as survived.",
    )


class CasedropOptions(DropOptions, EdgeAgreementOptions):
    correlation: Correlation = Field(
        default="spearman",
        description="The correlation that compares a subsample's edge weights with those of the full data.",
    )
    include_diagonal: bool = Field(
        default=False, description="Also compare self-loops, the edges from a state to itself."
    )


class StabilityOptions(DropOptions, PathOptions):
    correlation: Correlation = Field(
        default="pearson",
        description="The correlation that compares a subsample's centralities with those of the full data.",
    )
    measures: Measures = Field(
        default=(),
        description=_MEASURES_HELP,
    )


class AssessOptions(EdgeAgreementOptions):
    measures: Measures = Field(default=(), description=_MEASURES_HELP)
    node_correlation: Correlation = Field(
        default="spearman",
        description="The correlation that compares a subsample's centralities with those of the full data. "
        "With pearson, as in the R packages, one outstanding state can hide that the ranks of the others "
        "are unstable.",
    )
    max_order: int = Field(
        default=3,
        ge=2,
        le=10,
        description="The highest Markov order to test: how many past states the next one may depend on.",
    )
