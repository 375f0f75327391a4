"""What the commands that compare take, beside the options of the test."""

from typing import Annotated, Literal

from pydantic import Field

from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.core.options import Several
from pathloom.analyses.network.options import SplitOptions
from pathloom.service.engine.job import DEFAULT_NETWORK


class SideOptions(SplitOptions):
    """What is compared."""

    groups: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Compare only these groups, in this order. A difference is the first less the second.",
    )
    network: Annotated[tuple[str, ...], Several] = Field(
        default=(DEFAULT_NETWORK,),
        description="With by, split_at or phases, the network whose options the groups are built with. "
        "Otherwise what to compare: the name of stored groups, or two or more networks.",
    )
    name: str | None = Field(
        default=None,
        description="The name to store the comparison under, such as 'compare by cohort' by default.",
    )


class CompareOptions(SideOptions, PermutationOptions):
    pass


class ChangeOptions(PermutationOptions):
    scheme: Literal["auto", "between", "within"] = Field(
        default="auto",
        description="The question. auto and within ask whether those who were active in both periods "
        "changed. between asks whether the networks differ, which they also do if only the people differ.",
    )
    period: Literal["export", "day", "week", "month"] = Field(
        default="export",
        description="What a period is. export compares the events that the newest export added with those "
        "that the one before added, or takes weeks if the exports do not follow one another in time. day, "
        "week and month compare the last two complete periods with events.",
    )
    network: str = Field(
        default=DEFAULT_NETWORK,
        description="The network whose options the two periods are built with. Name a split, as in "
        "'courses/*' or 'default/*', to compare each of its groups with itself.",
    )
