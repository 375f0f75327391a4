"""Clusters in plain words: what marks each one out, and whether they are kinds."""

import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name
from pathloom.analyses.core.wording import counted, units_of
from pathloom.cypher.database import Row
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import columns
from pathloom.service.report.wording import joined, share_text, students

_NOTABLE_EXCESS = 0.03
_NOUNS = {"actor": "student", "sequence": "session"}


def portraits(view: View, run: Row) -> list[str]:
    """A sentence for each cluster that is shown, on the activities that it has most in excess."""
    clusters = columns(view.nodes("Cluster", run["analysis"]), "cluster", "size", "share", "own_network")
    unit = run["option_unit"]
    sentences = []
    for _, cluster in clusters.dropna(subset="own_network").sort_values("cluster").iterrows():
        size = counted(cluster["size"], _NOUNS[unit]) if unit in _NOUNS else units_of(cluster["size"], unit)
        sentence = f"Cluster {cluster['cluster']} has {size} ({share_text(cluster['share'])})"
        own = view.peer(cluster["own_network"])
        sentences.append(f"{sentence}{_marks(own, view) if own else ''}.")
    return sentences


def _marks(own: View, whole: View) -> str:
    """Shares are of the states that both networks show, so that no withheld count follows from them."""
    if own.states.empty:
        return ""
    counts = pd.concat(
        [view.states.set_index("state")["count"] for view in (own, whole)], axis=1, join="inner"
    )
    inside, overall = (counts.iloc[:, side] / counts.iloc[:, side].sum() for side in (0, 1))
    used = inside[inside > 0]
    if len(used) == 1:
        return f", and its only activity that can be shown is {activity_name(str(used.index[0]))}"
    excess = (inside - overall).nlargest(2)
    marks = [
        f"{activity_name(state)} ({share_text(inside[state])} of its events, against "
        f"{share_text(overall[state])} overall)"
        for state in excess.index[excess >= _NOTABLE_EXCESS]
    ]
    return f", and stands out for {joined(marks)}" if marks else ", and no activity stands out in it"


def kinds_found(view: View, run: Row) -> list[Candidate]:
    job = run["analysis"]
    noun = _NOUNS.get(run["option_unit"], "unit")
    basis = students(view["actors"])
    if run.get("verdict") == "kinds":
        text = (
            f"There are {view[f'{job}_kinds']} distinct kinds of {noun}, by how they move between activities."
        )
        trust = f"A test found real gaps between the kinds. It rests on {basis}, and labels no one for good."
        return [Candidate(Rank.STRUCTURE, job, text, trust, "kinds")]
    reasons = {
        "continuum": f"{noun}s differ, but by degrees",
        "alike": f"the {noun}s move between activities in much the same way",
    }
    if run.get("verdict") not in reasons:
        return []
    text = f"No distinct kinds of {noun} were found: {reasons[run['verdict']]}."
    trust = f"It rests on {basis}. Kinds that overlap a lot could be missed. Any clusters are only slices."
    return [Candidate(Rank.NOTHING_CLEAR, job, text, trust, "kinds")]
