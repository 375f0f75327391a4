"""Jobs that load contacts and fit the exponential stochastic block model to them."""

from typing import Literal

from pydantic import Field

from pathloom.analyses.options.blocks import BlockOptions
from pathloom.loaders.contacts.options import ContactOptions
from pathloom.service.catalog import Job


class LoadContactOptions(ContactOptions):
    conflicts: Literal["error", "update"] = Field(
        default="error",
        description="For a pair of a segment list that has other segments: stop, or take these.",
    )


class ExpsbmOptions(BlockOptions):
    name: str = Field(default="expsbm", description="The model's name.")


JOBS = [
    Job(
        "load-contacts", "Load contacts between actors.", LoadContactOptions, "blocks:load", "files", place=3
    ),
    Job(
        "expsbm",
        "Find blocks of actors from the lengths of their contacts.",
        ExpsbmOptions,
        "blocks:expsbm",
        "dataset",
        ("blocks:blocks",),
        70,
        title="Blocks of contacts: {}",
    ),
]
