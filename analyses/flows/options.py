"""Options of flows, funnels and the times between events."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pathloom.analyses.core.options import Share, Unit, in_turn, positive_seconds, several
from pathloom.analyses.network.grouping_options import GroupingOptions, TimeAxisOptions

START = "(start)"
END = "(end)"
MOST_STEPS = 10


class FlowOptions(TimeAxisOptions):
    anchor: str = Field(
        default=START,
        description="What the sequences are lined up on: a state, their start, or their end. Write (start) "
        "or (end) where a state has that name too.",
    )
    before: int = Field(default=3, ge=0, le=20, description="How many events before the anchor to follow.")
    after: int = Field(default=3, ge=0, le=20, description="How many events after the anchor to follow.")
    occurrence: Literal["first", "last", "all"] = Field(
        default="first", description="Which of a sequence's events in the anchor's state are followed."
    )
    unit: Unit = Field(
        default="actor",
        description="For a flow by periods: what is followed, an actor or a column such as team. In each "
        "period it has its commonest state, or is inactive.",
    )
    top: int = Field(
        default=6,
        ge=1,
        le=30,
        description="How many states of a column the diagram keeps. It pools the rest.",
    )
    min_actors: int = Field(
        default=1,
        ge=1,
        description="The diagram also pools the states that fewer actors have in a column. A report does so "
        "by its own min_actors.",
    )

    @model_validator(mode="after")
    def _one_kind_of_column(self) -> Self:
        around = (self.anchor, self.before, self.after, self.occurrence)
        if self.period and around != (START, 3, 3, "first"):
            raise ValueError(
                f"A flow by {self.period} has no anchor. Leave out anchor, before, after and occurrence."
            )
        if not self.period and self.unit != "actor":
            raise ValueError("A flow around an anchor follows sequences. unit belongs to a flow by periods.")
        return self


def _steps(value: Any) -> Any:
    steps = [
        sorted(step) if isinstance(step, set | frozenset) else list(several(step)) for step in in_turn(value)
    ]
    if not 2 <= len(steps) <= MOST_STEPS or not all(steps):
        raise ValueError(
            f"A funnel has 2 to {MOST_STEPS} steps, each a state or several, as in "
            f"'Video | Reading -> Quiz -> Feedback'; got {value!r}."
        )
    return steps


def _within(value: Any) -> float | None:
    return positive_seconds(value, "within")


class FunnelOptions(GroupingOptions):
    steps: Annotated[tuple[tuple[str, ...], ...], BeforeValidator(_steps)] = Field(
        description="2 to 10 states in order, as in 'Video -> Quiz -> Feedback'. A step may accept any of "
        "several states, as in 'Video | Reading'."
    )
    per: Literal["actor", "sequence"] = Field(
        default="actor",
        description="What goes through the funnel: an actor within a course, across sessions, or a sequence.",
    )
    within: Annotated[float | None, BeforeValidator(_within)] = Field(
        default=None,
        description="The longest time from the first step to any other, such as 600 (seconds), 30m or 7d.",
    )
    direct: bool = Field(default=False, description="Allow no other event between two steps.")
    alpha: Share = Field(default=0.05, description="The error rate: 0.05 gives 95% intervals.")


class TimesOptions(GroupingOptions):
    """The times between events take no options of their own."""
