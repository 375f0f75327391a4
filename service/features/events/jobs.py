"""Jobs that bring event logs and facts about actors into a dataset."""

from typing import Annotated, Literal

from pydantic import Field

from pathloom.analyses.core.options import Several
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.sources.options import AddressOptions
from pathloom.loaders.tables.options import SavedOptions
from pathloom.service.engine.job import Job, LoadJob
from pathloom.service.features import events


class LoadOptions(AddressOptions, ReadOptions):
    conflicts: Literal["error", "update", "add"] = Field(
        default="error",
        description="For a row that matches a stored event in all but a kept column: stop (error), "
        "take the new value (update), or store it as another event (add).",
    )


class ActorOptions(SavedOptions):
    actor: str | None = Field(
        default=None, description="The column of actor ids, as in the log. 'First name+Last name' joins two."
    )
    columns: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="The columns to store. Default: all but names, addresses and free text."
    )


JOBS: list[Job] = [
    LoadJob(
        "load",
        "Load event logs into a dataset: from files, a URL or env:NAME, or - for a pipe.",
        LoadOptions,
        lambda: events.load.load,
        place=0,
    ),
    LoadJob(
        "load-actors",
        "Add a table of facts about actors, such as grades.",
        ActorOptions,
        lambda: events.load.load_actors,
        place=5,
    ),
]
