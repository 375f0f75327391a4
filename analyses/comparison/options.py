"""Options of the comparison of networks."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pathloom.analyses.core.options import Adjustment, ErrorRate, Iterations, Unit
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.analyses.resampling.options import ResamplingOptions
from pathloom.analyses.structure.options import Measures


class PermutationOptions(ResamplingOptions):
    iterations: Iterations = Field(
        default=1000,
        description="How many replicates every edge gets. Unless shuffle is set, more are drawn for an edge "
        "that needs them to pass the adjustment.",
    )
    scheme: Literal["auto", "between", "within"] = Field(
        default="auto",
        description="The question. between asks whether the two networks differ, and within whether those "
        "on both sides changed. auto asks the first, and also the second where most are on both sides.",
    )
    paired: bool = Field(
        default=False,
        description="Ask whether there is a change within pairs: of each unit with itself, or, where the "
        "sides share no one, of the first with the first, and so on.",
    )
    shuffle: bool = Field(
        default=False,
        description="Shuffle units between the sides, as the R packages do. It gives false findings where "
        "one side is less active, so use it only to reproduce published numbers.",
    )
    adjust: Adjustment = "bh"
    alpha: ErrorRate = 0.05
    measures: Measures = Field(default=(), description="Centralities whose differences are tested too.")

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if self.shuffle and self.scheme != "auto":
            raise ValueError("With shuffle, the scheme follows from who is on both sides. Leave scheme out.")
        if self.paired and self.scheme == "between":
            raise ValueError("paired asks about changes within pairs, so the scheme cannot be between.")
        return self


class AmongOptions(GroupingOptions):
    unit: Unit = "actor"
    min_units: int = Field(
        default=5,
        ge=2,
        description="A group counts for an edge only if this many of its units leave the edge's source.",
    )
    adjust: Adjustment = "bh"
    alpha: ErrorRate = 0.05
