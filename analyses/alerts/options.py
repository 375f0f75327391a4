"""Options of the alerts."""

from pydantic import Field

from pathloom.analyses.core.options import ErrorRate, Options


class AlertOptions(Options):
    alpha: ErrorRate = Field(
        default=0.05,
        description="The error budget: the chance of a false alert of change in any course, in any week of a "
        "term.",
    )
    looks: int = Field(
        default=12,
        ge=1,
        le=520,
        description="How many weekly looks a term has, which share the error budget.",
    )
    min_move: float = Field(
        default=0.05,
        ge=0,
        lt=1,
        description="A change counts only if an edge's probability moves by this much: 0.05 is five "
        "percentage points.",
    )
    min_actors: int = Field(
        default=5,
        ge=1,
        description="The fewest learners who must use a new state, or be active in a usual week, for an "
        "alert of a new state or of a fall in activity.",
    )
