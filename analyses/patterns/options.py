"""Options of the search for patterns, and of the lag test."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pathloom.analyses.core.options import (
    Adjustment,
    ErrorRate,
    Iterations,
    Options,
    RandomOptions,
    Several,
    Share,
    Unit,
    comma_separated,
    in_turn,
    refuse_unused,
    several,
)
from pathloom.analyses.network.grouping_options import GroupingOptions

WILDCARD = "*"
LONGEST = 20
"""The most positions that a pattern spans."""
_LENGTHS = (2, 3, 4)
_GAPS = (1, 2, 3)

_Commas = BeforeValidator(comma_separated)
_Ascending = AfterValidator(lambda numbers: tuple(sorted(set(numbers))))
States = Annotated[tuple[str, ...], Several]


class PatternChoice(Options):
    """Which patterns are counted and kept. None of this looks at any groups, which keeps their test valid."""

    kind: Literal["runs", "gapped", "template"] = Field(
        default="runs",
        description="What a pattern is: neighbouring states (runs), two states with any others between them "
        "(gapped), or each way of filling a template. A template chooses its kind, and so do gaps other than "
        "the default.",
    )
    lengths: Annotated[tuple[Annotated[int, Field(ge=2, le=LONGEST)], ...], _Commas, _Ascending] = Field(
        default=_LENGTHS, description="For runs: how many states they have."
    )
    gaps: Annotated[tuple[Annotated[int, Field(ge=1, le=LONGEST - 2)], ...], _Commas, _Ascending] = Field(
        default=_GAPS, description="For gapped patterns: how many events lie between their two states."
    )
    template: Annotated[tuple[str, ...], BeforeValidator(in_turn)] = Field(
        default=(),
        description="States in order, where * stands for any one event, as in 'Quiz -> * -> Quiz'.",
    )
    starts: States = Field(default=(), description="Keep the patterns that start with one of these states.")
    ends: States = Field(default=(), description="Keep the patterns that end with one of these states.")
    contains: States = Field(default=(), description="Keep the patterns that have one of these states.")
    min_actors: int = Field(
        default=5, ge=1, description="Keep the patterns that this many actors have, over all groups together."
    )
    limit: int = Field(
        default=2000, ge=1, le=20_000, description="Keep at most this many patterns, the most frequent."
    )

    @model_validator(mode="before")
    @classmethod
    def _implied_kind(cls, given: dict[str, Any]) -> dict[str, Any]:
        if "kind" in given:
            return given
        given = given | {name: tuple(several(given[name])) for name in ("template", "gaps") if name in given}
        if any(given.get("template", ())):
            return {**given, "kind": "template"}
        if given.get("gaps", _GAPS) != _GAPS:
            return {**given, "kind": "gapped"}
        return given

    @model_validator(mode="after")
    def _options_suit_the_kind(self) -> Self:
        refuse_unused(self, "kind", {"lengths": "runs", "gaps": "gapped", "template": "template"})
        if self.kind == "template" and not 2 <= len(self.template) <= LONGEST:
            raise ValueError(
                f"A template has 2 to {LONGEST} states or wildcards, as in 'Quiz -> * -> Quiz'; "
                f"got {list(self.template)}."
            )
        return self


class PatternOptions(RandomOptions, PatternChoice, GroupingOptions):
    rank: Literal["times", "ratio"] = Field(
        default="times",
        description="The order of one network's patterns: by how often they occur (times), or for runs by "
        "how much more often than the network's edges alone would make them (ratio).",
    )
    unit: Unit = "actor"
    iterations: Iterations = Field(
        default=1000,
        description="How many resamples give a ratio's interval (2,000 at most), or how many replicates the "
        "test of groups starts with. It draws more for a pattern that needs them to pass the adjustment.",
    )
    adjust: Adjustment = "bh"
    alpha: ErrorRate = 0.05

    @model_validator(mode="after")
    def _only_runs_have_a_ratio(self) -> Self:
        if self.rank == "ratio" and self.kind == "gapped":
            raise ValueError("Gapped patterns have no ratio, so rank them by times.")
        return self


class LagOptions(GroupingOptions):
    lag: Annotated[tuple[Annotated[int, Field(ge=1, le=LONGEST)], ...], _Commas, _Ascending] = Field(
        default=(1,),
        description="How many positions after the source the target comes: 1 is the next event. Several "
        "lags are tested and adjusted together.",
    )
    unit: Unit = Field(
        default="actor",
        description="The unit that is taken as independent: actor, sequence, or the name of a column, such "
        "as team.",
    )
    repeats: bool = Field(
        default=True,
        description="Whether a state can follow itself. Turn it off where repeats were merged, or the coding "
        "forbids them: only the classic test, under quasi-independence, is then given.",
    )
    adjust: Adjustment = "bh"
    alpha: Share = Field(default=0.05, description="An adjusted p-value below this is significant.")

    @model_validator(mode="after")
    def _one_lag_without_repeats(self) -> Self:
        if not self.repeats and self.lag != (1,):
            raise ValueError(f"Without repeats only lag 1 can be tested; got {list(self.lag)}.")
        return self
