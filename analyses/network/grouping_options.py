"""The options by which an analysis splits its network into groups for itself.

An analysis whose options subclass `GroupingOptions` gets `by` and `cuts` in every interface. Its function
splits the network in memory, and its job stores the groups as networks, so the analysis itself ignores both.
"""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import Field, model_validator

from pathloom.analyses.core.options import Options, Several
from pathloom.analyses.network.options import Cuts, require_column_to_cut

CALENDAR = ("day", "week", "month", "year")


def periods_in(by: Iterable[str]) -> list[str]:
    """Those of these columns that are periods of the calendar."""
    return [name.casefold() for name in by if name.casefold() in CALENDAR]


class GroupingOptions(Options):
    by: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Split the network into the groups that these columns make. grade:3 cuts a number into "
        "three ranges with about as many actors in each, and day, week, month and year make periods.",
    )
    cuts: Cuts = ()

    def grouping(self) -> tuple[str, ...]:
        """The columns that split the network into groups."""
        return self.by

    @model_validator(mode="after")
    def _has_a_column_to_cut(self) -> Self:
        require_column_to_cut(self.grouping(), self.cuts)
        return self


class TimeAxisOptions(GroupingOptions):
    """For an analysis that runs along the positions of sequences, or else along time."""

    by: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Split the network into the groups that these columns make, where grade:3 cuts a number "
        "into three ranges. day, week, month or year makes no groups: it puts time in place of the position.",
    )

    def grouping(self) -> tuple[str, ...]:
        return tuple(name for name in self.by if name.casefold() not in CALENDAR)

    @property
    def period(self) -> str | None:
        """The period that the analysis runs along, or None if it runs along positions."""
        return next(iter(periods_in(self.by)), None)

    @model_validator(mode="after")
    def _one_time_axis(self) -> Self:
        if len(periods := periods_in(self.by)) > 1:
            raise ValueError(f"The plots have one axis of time; got {' and '.join(periods)} in by.")
        return self
