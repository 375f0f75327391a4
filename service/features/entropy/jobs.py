"""Jobs about entropy and passage times."""

from pathloom.analyses.entropy.options import (
    BayesOptions,
    EntropyNetworkOptions,
    EntropyOptions,
    PassageOptions,
    TrajectoryOptions,
)
from pathloom.service.engine.job import SPLIT_NAMES, DatasetJob, Job, NetworkJob
from pathloom.service.features import entropy
from pathloom.service.features.entropy.options import EntropyCompareOptions

JOBS: list[Job] = [
    NetworkJob(
        "entropy",
        "Measure how predictable the next state is.",
        EntropyOptions,
        lambda: entropy.rate.run,
        sections=lambda: [entropy.rate.section],
        place=22,
    ),
    NetworkJob(
        "entropy-network",
        "Measure how much each edge adds to the entropy rate.",
        EntropyNetworkOptions,
        lambda: entropy.network.run,
        sections=lambda: [entropy.network.section],
        place=23,
    ),
    NetworkJob(
        "entropy-bayes",
        "Estimate the entropy with intervals, corrected for the size of the sample.",
        BayesOptions,
        lambda: entropy.bayes.run,
        sections=lambda: [entropy.bayes.section],
        place=24,
    ),
    NetworkJob(
        "entropy-trajectory",
        "Measure how the predictability of the next state changes over time.",
        TrajectoryOptions,
        lambda: entropy.trajectory.run,
        sections=lambda: [entropy.trajectory.section],
        together=lambda: entropy.trajectory.together,
        place=25,
    ),
    NetworkJob(
        "passage-times",
        "Compute the mean number of steps from each state to every other state.",
        PassageOptions,
        lambda: entropy.passage.run,
        sections=lambda: [entropy.passage.section],
        place=26,
    ),
    DatasetJob(
        "entropy-compare",
        "Estimate how the entropy differs between groups or periods.",
        EntropyCompareOptions,
        lambda: entropy.compare.run,
        sections=lambda: [entropy.compare.section],
        place=31,
        derives=SPLIT_NAMES,
    ),
]
