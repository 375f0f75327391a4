"""The funnel of a stored network: how it is stored, and how a report shows it."""

import json

import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name
from pathloom.analyses.core.wording import counted
from pathloom.analyses.flows.funnel import Funnel, run_funnel
from pathloom.analyses.flows.options import FunnelOptions
from pathloom.analyses.flows.wording import outcome_sentence, rules, step_name
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.paths import rounding_sentence
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table
from pathloom.service.report.wording import only_counted, share_text, students


def run(target: Target, options: FunnelOptions) -> Outcome[Funnel]:
    result = run_funnel(target.network(), options)
    nodes = [Nodes("FunnelStep", result.table)]
    details = {"case": result.case, "cases": result.n_cases}
    return Outcome(result, [findings_of("funnel", result, result.options, nodes=nodes, details=details)])


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("funnel")) is None:
        return None
    from pathloom.analyses.flows.plots import draw_funnel

    title = "Where students stop"
    options = FunnelOptions(**json.loads(stored_run["options"]))
    steps = view.nodes("FunnelStep")
    if steps.empty:
        why = "The funnel is withheld. Its first step rests on few actors or on a withheld state"
        if options.per == "sequence":
            why += ", or its counts could be subtracted from those of a network that shares its events"
        return Section(title, [f"{why}."])
    case = stored_run["case"]
    summary = [
        f"{counted(steps['reached'].iloc[0], case)} are followed from the first step.",
        outcome_sentence(steps),
    ]
    if hidden := len(options.steps) - len(steps):
        summary.append(
            f"{counted(hidden, 'step is', 'steps are')} left out: fewer than {view.min_actors} actors "
            "reach it or stop before it, or it rests on a withheld state or edge."
        )
    if steps["rounded"].any():
        summary.append(rounding_sentence(view.min_actors))
    table = steps.drop(columns="rounded").assign(states=steps["states"].map(step_name))
    parts: list[Part] = [
        " ".join(filter(None, summary)),
        Figure(draw_funnel(steps.assign(pending=0), case, options), f"How many {case}s reach each step."),
        Table("funnel", table.dropna(axis=1, how="all"), title="How many reach each step"),
    ]
    method = f"The funnel followed each {case} from every occurrence of its first step. {rules(options)}"
    if options.within:
        method += " Those that began too late to have had that time were left out."
    return Section(title, parts, view.notes("funnel"), method, _found(view, steps, case))


def _found(view: View, steps: pd.DataFrame, case: str) -> list[Candidate]:
    if len(steps) < 2 or pd.isna(share := steps["share_of_first"].iloc[-1]):
        return []
    first, last = (" or ".join(map(activity_name, steps["states"].iloc[at])) for at in (0, -1))
    noun = {"actor": "student", "sequence": "session"}.get(case, case)
    text = f"Of the {noun}s that reach {first}, {share_text(share)} go on through the steps to {last}."
    # Somebody asked for this very path, so it comes before the counts that every report has.
    return [Candidate(Rank.STRUCTURE, "funnel", text, only_counted(students(view["actors"])))]
