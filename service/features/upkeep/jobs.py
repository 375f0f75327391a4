"""The job that brings a dataset's results up to date."""

from typing import Annotated

from pydantic import Field

from pathloom.analyses.core.options import Options, Several
from pathloom.service.engine.job import Job, UpkeepJob
from pathloom.service.features import upkeep


class RefreshOptions(Options):
    name: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Refresh only these networks, comparisons or models, and what rests on them. "
        "Default: all.",
    )


JOBS: list[Job] = [
    UpkeepJob(
        "refresh",
        "Compute every stale result again, from its recorded options and seed.",
        RefreshOptions,
        lambda: upkeep.refresh.run,
        place=99,
    ),
]
