"""Jobs about outcomes and single learners."""

from pathloom.analyses.outcomes.options import ActorNetworkOptions, OutcomeOptions
from pathloom.service.engine.job import Job, NetworkJob
from pathloom.service.features import outcomes

JOBS: list[Job] = [
    NetworkJob(
        "outcomes",
        "Test which edges, states or patterns go with a grade, or with dropping out.",
        OutcomeOptions,
        lambda: outcomes.effects.run,
        sections=lambda: [outcomes.effects.section],
        place=34,
    ),
    NetworkJob(
        "actor-networks",
        "Estimate each learner's own network. No report shows it.",
        ActorNetworkOptions,
        lambda: outcomes.actor_networks.run,
        place=35,
    ),
]
