"""What a stored comparison found, in plain words."""

from typing import Any

import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name, followed_by
from pathloom.analyses.comparison.sentences import side_name
from pathloom.analyses.core.wording import counted
from pathloom.cypher.database import Row
from pathloom.service.features.network.habits import weights_are_shares
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.titles import side_titles
from pathloom.service.report.wording import (
    NOT_PROOF_OF_NONE,
    evidence,
    path_name,
    people,
    share_text,
    states_of,
    students,
)

_MOST = 2


def differences_found(view: View, run: Row, edges: pd.DataFrame) -> list[Candidate]:
    """The largest of the shown `edges` that differ, or else what can be said without naming one."""
    if view["job"] in ("cluster", "mixture"):  # clusters were made to differ, and their own section says how
        return []
    clear = edges[edges["significant"]].sort_values("diff", key=abs, ascending=False, kind="stable")
    if clear.empty:
        return _without_an_edge(view, run)
    # The shares of the steps out of one state sum to 1, so a second of them only echoes the first.
    leading = clear.drop_duplicates("source").head(_MOST)
    withheld = view["significant_edges"] - len(clear)
    found: list[Candidate] = []
    for _, edge in leading.iterrows():
        trust = evidence(edge["p_adjusted"], _basis(view, run), run["option_adjust"])
        if withheld and not found:
            trust += (
                f" {counted(withheld, 'other step differs', 'other steps differ')} too, perhaps by more, "
                "but cannot be shown."
            )
        rank = Rank.LATEST if view["job"] == "changes" else Rank.DIFFERENCE
        found.append(Candidate(rank, view["job"], _sentence(view, edge), trust, states_of(edge)))
    return found


def _basis(view: View, run: Row) -> str:
    if view["scheme"] in ("within", "paired") and run["option_unit"] == "actor" and run.get("shared_units"):
        return f"the {students(run['shared_units'])} who are on both sides"
    count = people if view["signed"] else students
    return f"{count(view['actors_a'])} on one side and {view['actors_b']:,} on the other"


def _sides(view: View) -> tuple[str, str]:
    """Each side as it follows "in"."""
    a, b = (
        name if view["job"] == "changes" else side_name(name) if side_name(name) != name else f"“{name}”"
        for name in side_titles(view)
    )
    return a, b


def _sentence(view: View, edge: "pd.Series[Any]") -> str:
    sides = list(zip(_sides(view), (edge["weight_a"], edge["weight_b"]), strict=True))
    if view["job"] != "changes":
        sides.sort(key=lambda side: -abs(side[1]))
    (first, weight), (second, other) = sides
    source, target = states_of(edge)
    if weights_are_shares(view):
        return f"In {first}, {followed_by(source, target, weight)}, against {share_text(other)} in {second}."
    pair = f"{activity_name(source)} and {activity_name(target)}"
    if view["signed"]:
        return f"The link between {pair} is {weight:.2f} in {first}, against {other:.2f} in {second}."
    more = "more" if weight > other else "less"
    if view["directed"]:
        return f"In {first}, {path_name((source, target))} weighs {more} than in {second}."
    return f"In {first}, {pair} go together {more} than in {second}."


def _without_an_edge(view: View, run: Row) -> list[Candidate]:
    a, b = _sides(view)
    latest = view["job"] == "changes"
    what = "how the answers go together" if view["signed"] else "how students move between activities"
    basis = _basis(view, run)
    rank = Rank.LATEST if latest else Rank.DIFFERENCE
    if view["significant_edges"]:
        text = f"There is a difference between {a} and {b} in {what}, but only in steps that cannot be shown."
        return [Candidate(rank, view["job"], text, "Showing those steps could give a few students away.")]
    if view["tested_edges"] == 0:
        text = f"There are too few data to compare {a} with {b}."
        return [Candidate(Rank.NOTHING_CLEAR, view["job"], text, "This says nothing on whether they differ.")]
    # The whole network's p-value allows for no other pair of groups.
    if not view["split"] and view["total_p"] is not None and view["total_p"] < run["option_alpha"]:
        text = f"Overall, {a} and {b} seem to differ in {what}, but no single difference is clear."
        return [Candidate(rank, view["job"], text, evidence(view["total_p"], basis))]
    trust = f"It rests on {basis}. {NOT_PROOF_OF_NONE}"
    if latest:
        return [Candidate(Rank.LATEST, "quiet", f"Since {b}, nothing has clearly changed in {what}.", trust)]
    text = f"No clear difference was found between {a} and {b} in {what}."
    return [Candidate(Rank.NOTHING_CLEAR, view["job"], text, trust)]
