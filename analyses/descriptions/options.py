"""Options of the descriptions of a log."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pathloom.analyses.comparison.options import Adjustment
from pathloom.analyses.core.options import Iterations, Options, Several, Share, Unit
from pathloom.analyses.resampling.options import ResamplingOptions

CALENDAR = ("day", "week", "month", "year")


class GroupingOptions(Options):
    by: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Describe each of the groups that these columns make. day, week, month and year make "
        "periods.",
    )

    def grouping(self) -> tuple[str, ...]:
        """The columns that split the network into groups."""
        return self.by


class DescribeOptions(GroupingOptions):
    facts: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Facts about the actors to describe too, such as a grade. A number gets its spread, and "
        "any other fact a count of the actors with each value. Reports leave them out.",
    )


class GroupTestOptions(ResamplingOptions):
    """Options of the test of each group against the others."""

    iterations: Iterations = Field(
        default=1000,
        description="How many replicates every test gets. More are drawn for one that needs them to pass "
        "the adjustment.",
    )
    unit: Unit = Field(
        default="actor",
        description="What the test takes as independent, and whose own means are averaged: actor, sequence, "
        "or the name of a column, such as team.",
    )
    adjust: Adjustment = Field(
        default="bh", description="How p-values allow for many tests; bh is Benjamini-Hochberg."
    )
    alpha: Share = Field(
        default=0.05,
        description="The error rate: an adjusted p-value below it is significant, and 0.05 gives 95% "
        "intervals.",
    )


class FrequencyOptions(GroupTestOptions, GroupingOptions):
    pass


class DistributionOptions(GroupingOptions):
    by: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Describe each of the groups that these columns make. day, week, month or year makes no "
        "groups: it puts time in place of the position, along the axis of the plots.",
    )
    per: str = Field(
        default="sequence",
        description="What a row is: a sequence, an actor with all of their sequences, or the name of a "
        "column, such as team. Over time, the plot's rows are actors unless a column is named.",
    )
    sort: str = Field(
        default="start",
        description="The order of the index plot's rows: by their states from the start or from the end, by "
        "length, by an index such as turbulence, or by a column such as grade.",
    )
    length_quantile: float = Field(
        default=0.95,
        gt=0,
        le=1,
        description="The plots end at this quantile of the lengths, so that a few long sequences do not "
        "squeeze the rest.",
    )

    def grouping(self) -> tuple[str, ...]:
        return tuple(name for name in self.by if name.casefold() not in CALENDAR)

    def periods(self) -> tuple[str, ...]:
        """The period that the plots run over, or nothing if they run over positions."""
        return tuple(name.casefold() for name in self.by if name.casefold() in CALENDAR)

    @model_validator(mode="after")
    def _one_time_axis(self) -> Self:
        if len(self.periods()) > 1:
            raise ValueError(f"The plots have one axis of time; got {' and '.join(self.periods())} in by.")
        return self


class SequenceTableOptions(GroupTestOptions, DistributionOptions):
    favourable: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="The states that count as a good outcome. With them each sequence also gets its "
        "integration, which is high if it settles in those states.",
    )
