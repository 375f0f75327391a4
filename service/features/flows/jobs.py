"""Jobs that show where sequences go, how far they get, and how long each step takes."""

from pathloom.analyses.flows.options import FlowOptions, FunnelOptions, TimesOptions
from pathloom.service.engine.job import Job, NetworkJob
from pathloom.service.features import flows

JOBS: list[Job] = [
    NetworkJob(
        "flow",
        "Follow the sequences before and after a state, or the actors from one period to the next.",
        FlowOptions,
        lambda: flows.flow.run,
        sections=lambda: [flows.flow.section],
        place=8,
        together=lambda: flows.flow.together,
    ),
    NetworkJob(
        "funnel",
        "Count how many actors or sequences take some steps in order, and where the others stop.",
        FunnelOptions,
        lambda: flows.funnel.run,
        sections=lambda: [flows.funnel.section],
        place=8,
    ),
    NetworkJob(
        "times",
        "Describe the time that passes on each edge, and in each state.",
        TimesOptions,
        lambda: flows.times.run,
        sections=lambda: [flows.times.section],
        place=8,
    ),
]
