"""Options of the descriptions of a log."""

from typing import Annotated

from pydantic import Field

from pathloom.analyses.core.options import Adjustment, ErrorRate, Iterations, Several, Unit
from pathloom.analyses.network.grouping_options import GroupingOptions, TimeAxisOptions
from pathloom.analyses.resampling.options import ResamplingOptions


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
    adjust: Adjustment = "bh"
    alpha: ErrorRate = 0.05


class FrequencyOptions(GroupTestOptions, GroupingOptions):
    pass


class DistributionOptions(TimeAxisOptions):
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


class SequenceTableOptions(GroupTestOptions, DistributionOptions):
    favourable: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="The states that count as a good outcome. With them each sequence also gets its "
        "integration, which is high if it settles in those states.",
    )
