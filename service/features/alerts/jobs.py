"""The job that raises alerts."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from pathloom.analyses.alerts.options import AlertOptions
from pathloom.service.engine.calendar import day_of
from pathloom.service.engine.job import DEFAULT_NETWORK, Job, UpkeepJob
from pathloom.service.features import alerts


class WatchOptions(AlertOptions):
    network: str = Field(
        default=DEFAULT_NETWORK,
        description="The network whose state map, filters and gap the alerts take. It need not be split.",
    )
    as_of: Annotated[str, BeforeValidator(lambda value: str(day_of(value)))] | None = Field(
        default=None,
        description="The date that stands in for today, such as 2026-10-26. Later weeks are not looked at.",
    )


JOBS: list[Job] = [
    UpkeepJob(
        "alerts",
        "Look at each course's new weeks for a change of behaviour, a new state, a fall in activity and "
        "missing data.",
        WatchOptions,
        lambda: alerts.watch.run,
        place=98,
    ),
]
