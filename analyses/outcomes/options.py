"""Options of the test of an outcome, and of each learner's own network."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pathloom.analyses.core.options import (
    Adjustment,
    ErrorRate,
    Iterations,
    Options,
    RandomOptions,
    Several,
    Share,
    Unit,
)
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.analyses.network.options import Moment
from pathloom.analyses.patterns.options import PatternChoice


class OutcomeChoice(Options):
    """The outcome, and what is tested against it."""

    outcome: str = Field(
        min_length=1,
        description="The column with the outcome: a number such as a grade, or a fact with two values such "
        "as pass and fail. Each actor has one, or one in each course.",
    )
    contrast: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        max_length=2,
        description="Two values of the outcome to compare, leaving out all others: a slope is the first less "
        "the second. One value is compared with all the others.",
    )
    features: Literal["edges", "states", "patterns"] = Field(
        default="edges",
        description="What is tested: each edge's probability, each state's share of the events, or each "
        "pattern's share of the windows of its length.",
    )
    covariates: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="Columns to adjust for, such as an earlier grade or a programme."
    )
    within: str | None = Field(
        default=None,
        description="Compare learners only with others who have the same value of this column, such as "
        "course. Each of those groups is also fitted by itself, and the slopes are pooled.",
    )
    until: Moment | None = Field(
        default=None,
        description="Use only the events before this time, or up to the end of this date, and only the "
        "learners who are active after it. An outcome of dropping out needs it.",
    )
    unit: Unit = "actor"
    iterations: Iterations = Field(
        default=1000,
        description="How many replicates every feature gets. More are drawn for one that needs them to pass "
        "the adjustment.",
    )
    adjust: Adjustment = "bh"
    alpha: ErrorRate = 0.05


class OutcomeOptions(PatternChoice, GroupingOptions, OutcomeChoice, RandomOptions):
    @model_validator(mode="after")
    def _options_fit_together(self) -> Self:
        for name, field in PatternChoice.model_fields.items():
            if self.features != "patterns" and getattr(self, name) != field.default:
                raise ValueError(f"{name} chooses patterns, so it needs features='patterns'.")
        if self.outcome.casefold() in {name.casefold() for name in (*self.covariates, self.within or "")}:
            raise ValueError(f"{self.outcome} is the outcome, so it cannot also be adjusted for.")
        return self


class ActorNetworkOptions(Options):
    unit: str = Field(
        default="actor",
        description="Who gets a network: each actor, or each value of a column, such as team.",
    )
    alpha: Share = Field(default=0.05, description="The error rate of the intervals: 0.05 gives 95%.")
