"""The options of `trim`. The command line imports this module, so it imports no numerics."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pathloom.analyses.core.options import Options, Several
from pathloom.analyses.network.options import Moment


class TrimOptions(Options):
    since: Moment | None = Field(default=None, description="Delete the events from this date or time on.")
    until: Moment | None = Field(
        default=None,
        description="Delete the events before this time, or up to the end of this date. Without since, it is "
        "the end of retention: later loads leave such events out.",
    )
    course: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="Delete only events of these courses, as the log names them."
    )
    load: str | None = Field(
        default=None,
        description="Take back the load of the file of this name, or with 'last' the latest load. Events "
        "that another loaded file has too are kept.",
    )
    revision: int | None = Field(
        default=None,
        ge=1,
        description="Take back the load that made this revision, as `pathloom query loads` lists them.",
    )
    reloadable: bool = Field(
        default=False,
        description="With until alone: let later loads bring these events again, also after an earlier trim.",
    )
    dry_run: bool = Field(default=False, description="Only say what would be deleted.")

    @property
    def takes_back(self) -> bool:
        return self.load is not None or self.revision is not None

    @model_validator(mode="after")
    def _one_way_to_choose(self) -> Self:
        by_span = bool(self.since or self.until or self.course)
        if not by_span and not self.takes_back:
            raise ValueError("Say which events to delete: with since, until or course, or with load.")
        if by_span and self.takes_back:
            raise ValueError("A load is taken back whole. Leave out since, until and course.")
        return self
