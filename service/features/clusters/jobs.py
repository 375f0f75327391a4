"""Jobs that find the kinds of learner."""

from pathloom.analyses.clusters.options import DissimilarityOptions
from pathloom.service.engine.job import Job, NetworkJob
from pathloom.service.features import clusters, comparison, network
from pathloom.service.features.clusters.options import ClusterJobOptions, MixtureJobOptions

JOBS: list[Job] = [
    NetworkJob(
        "cluster",
        "Cluster sequences or actors, say whether the clusters are distinct kinds, and compare them.",
        ClusterJobOptions,
        lambda: clusters.cluster.run,
        sections=lambda: [
            clusters.cluster.section,
            network.build.section,
            comparison.stored.section,
        ],
        place=27,
        derives="(.+ )?clusters",
    ),
    NetworkJob(
        "mixture",
        "Find the kinds of sequence or actor, with a mixture of Markov chains.",
        MixtureJobOptions,
        lambda: clusters.mixture.run,
        sections=lambda: [
            clusters.mixture.section,
            network.build.section,
            comparison.stored.section,
        ],
        place=28,
        derives="(.+ )?mixture",
    ),
    NetworkJob(
        "distances",
        "Measure how much every two sequences or actors differ. Save the table with --csv.",
        DissimilarityOptions,
        lambda: clusters.distances.run,
        place=28,
        stores=False,
    ),
]
