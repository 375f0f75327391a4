"""What a network says in plain words: what students do most, and their commonest step."""

import json

from pathloom.analyses.alerts.phrases import activity_name, followed_by
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.wording import only_counted, share_text, states_of, students


def weights_are_shares(view: View) -> bool:
    """Whether each weight is the share of the steps out of a state, and so can be read as a percentage."""
    estimator = json.loads(view["estimator"] or "{}")
    changed = estimator.get("scaling") or estimator.get("weighted") or (estimator.get("window") or 1) > 1
    return estimator.get("method") == "relative" and not changed


def habits(view: View) -> list[Candidate]:
    """The step is left out where a check has found that edges cannot be ranked."""
    return [*_commonest_activities(view), *(_commonest_step(view) if _may_rank_edges(view) else ())]


def _may_rank_edges(view: View) -> bool:
    verdicts = view.nodes("Verdict")
    return verdicts.empty or not (verdicts["level"].eq("edge ranks") & verdicts["verdict"].eq("fail")).any()


def _commonest_activities(view: View) -> list[Candidate]:
    states = view.states[~view.states["state"].isin(("Start", "End"))]
    states = states[states["count"] > 0] if len(states) else states
    if len(states) < 2:
        return []
    shares = states.set_index("state")["count"] / states["count"].sum()
    first, second = (
        f"{activity_name(str(state))} ({share_text(share)}" for state, share in shares.nlargest(2).items()
    )
    of = "the events that can be shown" if view.left_out["states"] else "all events"
    text = f"The commonest activities are {first} of {of}) and {second})."
    return [Candidate(Rank.DESCRIPTION, "activities", text, only_counted(students(view["actors"])))]


def _commonest_step(view: View) -> list[Candidate]:
    edges = view.edges
    ends = edges[["source", "target"]]
    moves = edges[(edges["source"] != edges["target"]) & ~ends.isin(("Start", "End")).any(axis=1)]
    if moves.empty or not weights_are_shares(view):
        return []
    top = moves.nlargest(1, "count").iloc[0]
    shown = " that can be shown" if view.left_out["edges"] else ""
    text = (
        f"The commonest move between two activities{shown}: "
        f"{followed_by(top['source'], top['target'], top['weight'])}."
    )
    trust = only_counted(students(view["actors"]))
    if "ci_lower" in top and 0 <= top["ci_lower"] <= top["ci_upper"] <= 1:
        lower, upper = f"{top['ci_lower']:.0%}", f"{top['ci_upper']:.0%}"
        span = f"close to {lower}" if lower == upper else f"between {lower} and {upper}"
        trust = f"Among other students like these {view['actors']:,}, the share is likely to be {span}."
    return [Candidate(Rank.DESCRIPTION, "network", text, trust, states_of(top))]
