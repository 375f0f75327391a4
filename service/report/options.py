"""The options of a report."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pathloom.analyses.core.options import Options, Several

MinActors = Annotated[
    int,
    Field(
        ge=1,
        description="The fewest actors that a shown number may describe. A state, edge or group "
        "with fewer is left out, to protect them.",
    ),
]
MIN_ACTORS = 5
StartOver = Annotated[
    bool,
    Field(
        description="Clear the record of what earlier reports, exports and answers of the service showed, "
        "so that nothing is withheld because of them. Use it only if none of those has been shared."
    ),
]


class ReportOptions(Options):
    title: str | None = Field(default=None, description="The report's heading. Default: the dataset's name.")
    network: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="The networks, comparisons or models to report on, by name. Default: all."
    )
    by: Literal["course"] | None = Field(
        default=None,
        description="With course: write one page for the faculty, and courses/ID/report.html for each course "
        "with only its own data. The networks by course and the alerts are computed first, if need be.",
    )
    min_actors: MinActors = MIN_ACTORS
    start_over: StartOver = False

    @model_validator(mode="after")
    def _chooses_once(self) -> Self:
        if self.by and self.network:
            raise ValueError("A report by course shows every course, so it takes no network. Leave one out.")
        return self
