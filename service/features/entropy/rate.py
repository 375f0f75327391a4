"""The entropy rate of a stored network: how it is stored, and how a report shows it."""

import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name
from pathloom.analyses.entropy.chain import unit_of
from pathloom.analyses.entropy.options import EntropyOptions
from pathloom.analyses.entropy.rate import Entropy, describe_rate, measure_entropy
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import only_counted, students

_FEWEST_STEPS = 100
_WIDTHS = {
    "stationary": "Its thickness is the state's share of a walk through the network that never stops. That "
    "is not its share of the events, since sessions do stop, and begin in some states more than in others.",
    "occupancy": "Its thickness is the share of the transitions that start from that state.",
}


def run(target: Target, options: EntropyOptions) -> Outcome[Entropy]:
    result = measure_entropy(target.weights_only(), options)
    states = result.to_frame().rename(columns={"row_entropy": "entropy", "row_entropy_norm": "entropy_norm"})
    return Outcome(result, [findings_of("entropy", result, options, values=result.facts(), states=states)])


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("entropy")) is None:
        return None
    from pathloom.analyses.entropy import plots

    base = stored_run["option_base"]
    weighting = view["entropy_weighting"]
    states = columns(view.states, "state", "stationary", "entropy", "entropy_norm")
    drawing = plots.draw_state_entropy(
        states.rename(columns={"entropy": "row_entropy"}),
        view["entropy_rate"],
        view["max_entropy"],
        unit_of(base),
        weighting,
    )
    parts: list[Part] = [
        describe_rate(view["entropy_rate"], view["max_entropy"], view["redundancy_norm"], base),
        Figure(drawing, f"A long bar is a state whose next step is hard to foresee. {_WIDTHS[weighting]}"),
        Table(
            "entropy",
            states.sort_values("stationary", ascending=False),
            title="How hard the next step is to foresee after each state",
        ),
    ]
    weights = "stationary probability" if weighting == "stationary" else "share of the transitions"
    method = (
        f"The entropy rate weighted the entropy of each state's next step, in {unit_of(base)}, by its "
        f"{weights}."
    )
    return Section("Predictability", parts, view.notes("entropy"), method, _found(view, states))


def _found(view: View, states: pd.DataFrame) -> list[Candidate]:
    """Only states with many steps out of them count, since few steps always look predictable."""
    known = states[columns(view.states, "count_out")["count_out"] >= _FEWEST_STEPS].dropna(subset="entropy")
    if known["entropy"].nunique() < 2:
        return []
    ordered = known.sort_values("entropy")["state"]
    text = (
        f"The next step is easiest to foresee after {activity_name(ordered.iloc[0])}, and hardest after "
        f"{activity_name(ordered.iloc[-1])}."
    )
    trust = f"{only_counted(students(view['actors']))} Rare activities are not counted."
    return [Candidate(Rank.DESCRIPTION, "entropy", text, trust)]
