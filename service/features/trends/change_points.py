"""Store change points as Change nodes, and show them in the report."""

from datetime import date

import pandas as pd

from pathloom.analyses.alerts.phrases import followed_by
from pathloom.analyses.trends.change_points import ChangePoints, find_change_points
from pathloom.analyses.trends.options import ChangePointOptions
from pathloom.analyses.trends.sentences import changes_sentence, period_name
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.trends.series import shown_series, with_lists
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import (
    NOT_PROOF_OF_NONE,
    evidence,
    full_date,
    share_text,
    states_of,
    students,
)

NAME = "change-points"


def run(target: Target, options: ChangePointOptions) -> Outcome[ChangePoints]:
    result = find_change_points(target.network(), options)
    changed = result.edges[result.edges["significant"]]
    cells = changed.groupby(["source", "target"], as_index=False)[["actors"]].max()
    nodes = [Nodes("Change", changed), Nodes("Series", with_lists(cells, result.series))]
    values = {"change_points": list(result.changes), "change_points_p": result.p}
    return Outcome(result, [findings_of(NAME, result, options, values=values, nodes=nodes)])


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get(NAME)) is None:
        return None
    from pathloom.analyses.trends.plots import draw_series

    period, alpha = stored_run["option_period"], stored_run["option_alpha"]
    shown = ("period", "source", "target", "before", "after", "diff", "z", "p_adjusted", "significant")
    changed = columns(view.nodes("Change"), *shown)
    changes = view["change_points"] or []
    parts: list[Part] = [changes_sentence(changed, period, view["change_points_p"])]
    if changes and changed.empty:
        when = " and ".join(period_name(label, period) for label in changes)
        parts = [f"Learners changed from {when}, in edges that too few of them take to be shown."]
    points = shown_series(view, NAME)[1]
    if len(changed) and len(points):
        changed = changed.sort_values("z", key=abs, ascending=False)
        drawing = draw_series({"": points}, changed, period, alpha, list(view.states["state"]), changes)
        parts += [
            Figure(drawing, f"The edges that changed, in each {period}."),
            Table(
                "change-points",
                changed.drop(columns="significant"),
                shown=10,
                title="The edges that changed, before and after",
            ),
        ]
    method = (
        f"Changes were looked for before each {period}, by the largest standardised change of any edge "
        f"within each {stored_run['option_unit']}. A change had to pass both a shuffle of sequences and a "
        f"sign-flip test, at α = {alpha:g} over all edges and periods."
    )
    return Section("Change points", parts, view.notes(NAME), method, _found(view, changed, period))


def _found(view: View, changed: pd.DataFrame, period: str) -> list[Candidate]:
    """The clearest edge of each change."""
    basis = students(view["actors"])
    if not view["change_points"]:
        text = f"In no {period} did students clearly change how they move between activities."
        return [Candidate(Rank.NOTHING_CLEAR, NAME, text, f"It rests on {basis}. {NOT_PROOF_OF_NONE}")]
    found = []
    clearest = changed.sort_values("z", key=abs, ascending=False).drop_duplicates("period")
    for _, edge in clearest.iterrows():
        label = str(edge["period"])
        when = period_name(label, period)
        monday = date.fromisoformat(label) if when.startswith("the week of") else None
        way = "up" if edge["after"] > edge["before"] else "down"
        text = (
            f"From {full_date(monday) if monday else when}, "
            f"{followed_by(edge['source'], edge['target'], edge['after'])}, {way} from "
            f"{share_text(edge['before'])}."
        )
        trust = f"{evidence(edge['p_adjusted'], basis)} It does not say why they changed."
        found.append(Candidate(Rank.CHANGE, NAME, text, trust, states_of(edge), week=monday))
    return found
