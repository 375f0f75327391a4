"""The options of a report."""

from typing import Annotated

from pydantic import Field

from pathloom.analyses.options.base import Options, Several

MinActors = Annotated[
    int, Field(ge=1, description="Leave out any state, edge or group that rests on fewer actors than this.")
]
MIN_ACTORS = 5


class ReportOptions(Options):
    title: str | None = Field(default=None, description="The heading. Default: the dataset's name.")
    network: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="Only these networks, comparisons or models. Default: all."
    )
    min_actors: MinActors = MIN_ACTORS
