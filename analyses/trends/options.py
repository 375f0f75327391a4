"""Options of trends and change points."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pathloom.analyses.core.edge_names import ARROW, arrowed
from pathloom.analyses.core.options import MAX_ITERATIONS, Adjustment, ErrorRate, Iterations, Several, several
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.analyses.resampling.options import ResamplingOptions

REPLICATES_IN_TAIL = 10
"""The test of a change draws enough replicates to expect this many beyond its error rate."""


def _edges(value: Any) -> list[str]:
    """One edge or several, each as text with an arrow or as a pair of states."""
    items = list(several(value))
    if len(items) == 2 and all(isinstance(item, str) and ARROW not in arrowed(item) for item in items):
        items = [items]
    return [
        arrowed(item) if isinstance(item, str) else f" {ARROW} ".join(map(str, several(item)))
        for item in items
    ]


class PeriodOptions(ResamplingOptions, GroupingOptions):
    period: str = Field(
        default="week",
        description="What time is counted in: day, week, month, year, or a column whose values are the "
        "periods, such as a session's number.",
    )
    alpha: ErrorRate = 0.05

    @model_validator(mode="after")
    def _groups_span_periods(self) -> Self:
        if self.period.casefold() in map(str.casefold, self.by):
            raise ValueError(
                f"by makes groups, and a group of one {self.period} cannot change over time. Leave it out: "
                f"period={self.period!r} already follows each {self.period}."
            )
        return self


class TrendOptions(PeriodOptions):
    iterations: Iterations = Field(
        default=1000,
        description="How many replicates every test gets. More are drawn for one that needs them to pass "
        "the adjustment.",
    )
    features: Literal["auto", "edges", "states"] = Field(
        default="auto",
        description="What is followed: each edge's probability, or each state's share of the events. auto "
        "follows the edges, unless state is given.",
    )
    state: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="Follow and test only these states."
    )
    edge: Annotated[tuple[str, ...], BeforeValidator(_edges)] = Field(
        default=(), description="Follow and test only these edges, each written as 'Quiz -> Review'."
    )
    scheme: Literal["auto", "within", "between"] = Field(
        default="auto",
        description="The question. within asks whether learners changed. between asks whether the periods "
        "differ, which they also do when some learners leave. auto asks the first, unless nobody is seen in "
        "two periods.",
    )
    adjust: Adjustment = "bh"

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.state or self.features == "states") and (self.edge or self.features == "edges"):
            raise ValueError("A trend follows either states or edges. Run it once for each.")
        return self

    @property
    def of_states(self) -> bool:
        return bool(self.state) or self.features == "states"


class ChangePointOptions(PeriodOptions):
    min_units: int = Field(
        default=10,
        ge=2,
        description="An edge is tested at a point in time only if this many units take it, and are seen "
        "both before and after.",
    )
    max_changes: int = Field(default=5, ge=1, le=50, description="At most this many changes are looked for.")

    @model_validator(mode="after")
    def _alpha_can_be_reached(self) -> Self:
        if self.alpha < (least := REPLICATES_IN_TAIL / MAX_ITERATIONS):
            raise ValueError(
                f"alpha must be at least {least:g}, as a change is tested on at most {MAX_ITERATIONS:,} "
                f"shuffles; got {self.alpha:g}."
            )
        return self
