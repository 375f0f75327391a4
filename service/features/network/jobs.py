"""The job that builds transition networks."""

from pydantic import Field

from pathloom.analyses.network.options import NetworkOptions
from pathloom.service.engine.job import DEFAULT_NETWORK, DatasetJob, Job
from pathloom.service.features import network

EXPANDED_BY_DEFAULT = 250_000
OF_COUNTS = (
    "network", "summary", "centrality", "communities", "cliques", "prune",
    "bootstrap", "reliability", "casedrop", "stability",
)  # fmt: skip
"""The analyses whose results by actor follow from a network's counts, and so stay valid while those do."""


class BuildOptions(NetworkOptions):
    name: str = Field(default=DEFAULT_NETWORK, description="The network's name. Groups are named NAME/GROUP.")
    expand: bool | None = Field(
        default=None,
        description="Also store the network's sequences, and how often each actor visits each state. By "
        f"default that is done for networks of up to {EXPANDED_BY_DEFAULT:,} events.",
    )


JOBS: list[Job] = [
    DatasetJob(
        "network",
        "Build a network from the events, or one for each group.",
        BuildOptions,
        lambda: network.build.run,
        sections=lambda: [network.build.section],
        place=10,
        builds=True,
    ),
]
