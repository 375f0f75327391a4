"""Jobs that bring event logs and facts about actors into a dataset."""

from typing import Annotated, Literal

from pydantic import Field

from pathloom.analyses.options.base import Several
from pathloom.loaders.options import ReadOptions
from pathloom.loaders.table_options import SavedOptions
from pathloom.service.catalog import Job


class LoadOptions(ReadOptions):
    conflicts: Literal["error", "update", "add"] = Field(
        default="error",
        description="For a row that matches a stored event in all but a kept column: stop, take its value, "
        "or add it as another event.",
    )


class ActorOptions(SavedOptions):
    actor: str | None = Field(default=None, description="The column of actors, as the log names them.")
    columns: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="The columns to keep. Default: all but names, addresses and free text."
    )


JOBS = [
    Job("load", "Load event logs into a dataset.", LoadOptions, "loading:load", "files", place=0),
    Job(
        "load-actors",
        "Join a table of facts about actors, such as grades.",
        ActorOptions,
        "loading:load_actors",
        "files",
        place=5,
    ),
]
