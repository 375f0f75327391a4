"""Jobs about memory beyond one step."""

from pydantic import Field

from pathloom.analyses.options.base import Options
from pathloom.analyses.options.memory import HonOptions, MogenOptions, OrderOptions
from pathloom.service.catalog import Job


class DerivedOptions(Options):
    name: str | None = Field(
        default=None, description="The new network's name. Default: its parent's, then this command's."
    )


class StoredMogenOptions(DerivedOptions, MogenOptions):
    pass


class StoredHonOptions(DerivedOptions, HonOptions):
    pass


JOBS = [
    Job(
        "markov-order",
        "Test how many past states the next one depends on.",
        OrderOptions,
        "memory:markov_order",
        sections=("memory:order_test",),
        place=19,
    ),
    Job(
        "mogen",
        "Fit a multi-order model, and store its network.",
        StoredMogenOptions,
        "multi_order:mogen",
        sections=("memory:multi_order",),
        place=20,
        derives=".+ mogen",
        title="Multi-order network: {}",
    ),
    Job(
        "hon",
        "Build a higher-order network, which remembers where that matters.",
        StoredHonOptions,
        "memory:hon",
        sections=("memory:higher_order",),
        place=21,
        derives=".+ hon",
        title="Higher-order network: {}",
    ),
]
