"""The options of the service. The command line imports this, so it imports nothing heavy."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from pathloom.analyses.core.options import Options, Several
from pathloom.service.database.home import home
from pathloom.service.report.options import MIN_ACTORS, MinActors


class ServeOptions(Options):
    host: str = Field(default="127.0.0.1", min_length=1, description="The address to listen on.")
    port: int = Field(
        default=8765, ge=0, le=65_535, description="The port to listen on. With 0, any free port is used."
    )
    allow_host: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="A host name by which clients reach the service, besides the loopback ones."
    )
    min_actors: MinActors = MIN_ACTORS
    max_body: int = Field(
        default=16, ge=1, le=512, description="The largest request body that is accepted, in MiB."
    )
    max_jobs: int = Field(
        default=8, ge=1, le=64, description="How many datasets may have a job running at once."
    )
    max_queue: int = Field(
        default=32,
        ge=1,
        description="How many jobs may wait in the queue. Further ones are refused with 429.",
    )
    max_rate: int = Field(default=500, ge=1, description="How many requests a second each token may make.")
    patience: float = Field(
        default=30,
        gt=0,
        description="How many seconds a post of events may wait to be stored, as during a load or a dump, "
        "before it is answered with 503.",
    )
    state: Path | None = Field(
        default=None,
        description="The folder that holds the tokens and the record of jobs. Default: the folder 'service' "
        "in PATHLOOM_HOME.",
    )

    @property
    def state_folder(self) -> Path:
        return self.state or home() / "service"
