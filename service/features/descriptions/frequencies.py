"""Store the frequencies of the states with their test between groups, and show them in the report."""

from collections.abc import Mapping

import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name
from pathloom.analyses.core.wording import counted
from pathloom.analyses.descriptions.frequencies import (
    StateFrequencies,
    count_states,
    describe_test,
    table_residuals,
)
from pathloom.analyses.descriptions.options import FrequencyOptions
from pathloom.cypher.findings import Links, Nodes
from pathloom.service.engine.context import Outcome
from pathloom.service.engine.targets import Target
from pathloom.service.features.descriptions.together import Shown, findings_by_group, groups_in
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.titles import with_titles
from pathloom.service.report.wording import evidence, share_text, states_of

_TEST = ["p", "p_adjusted", "significant"]
_FROM_ALL_EVENTS = ["ci_lower", "ci_upper", "mean_share"]


def run(targets: Mapping[str, Target], options: FrequencyOptions) -> Outcome[StateFrequencies]:
    result = count_states(groups_in(targets, one_hot=True), options)
    nodes = []
    for group in range(len(targets)):
        rows = result.rows_of(group)
        links = Links("OF_STATE", "state", pd.DataFrame({"node": rows.index, "end": rows["state"]}))
        own = [Nodes("Frequency", rows, [links])]
        if result.test:
            own.append(
                Nodes("FrequencyTest", pd.DataFrame([result.facts() | {"actors": rows["actors"].max()}]))
            )
        nodes.append(own)
    return Outcome(result, by_group=findings_by_group("frequencies", targets, result, options, nodes))


def section(view: View) -> Section | None:
    from pathloom.analyses.descriptions import frequency_plots as plots

    if (shown := Shown.of(view, "frequencies")) is None:
        return None
    frame = _shown_rows(shown)
    if frame.empty:
        return None
    parts: list[Part] = []
    method = "Each state's share of the events was counted."
    if "p" in frame:
        differing = frame.loc[frame["significant"], "state"].nunique()
        overall = columns(view.nodes("FrequencyTest"), "p")["p"].min()
        parts.append(describe_test(differing, len(shown.views), overall))
        method += shown.tested()
    elif not shown.complete:
        parts.append("A test between the groups is shown only where all of them are shown together.")

    caption = "Each state's share of the events"
    if "mean_share" not in frame:
        caption += " in the states that are shown"
    titled = with_titles(frame, shown.titles)
    parts.append(
        Figure(plots.draw_frequencies(titled, shown.sizes(), 1 - shown.run["option_alpha"]), f"{caption}.")
    )
    if "residual" in frame:
        caption = "Blue states are commoner in that group than in the others, and orange ones rarer."
        parts.append(Figure(plots.draw_mosaic(titled), caption))
    parts.append(
        Table("frequencies", frame, title="Each activity's count and share", group_titles=shown.titles)
    )
    return Section(
        "How often each state occurs", parts, view.notes("frequencies"), method, _found(shown, titled)
    )


def _found(shown: Shown, frame: pd.DataFrame) -> list[Candidate]:
    """The activity that one group has furthest in excess of the others, if its test supports that."""
    if "significant" not in frame or "group" not in frame:
        return []
    by_state = frame.groupby("state")["count"].transform("sum")
    by_group = frame.groupby("group")["count"].transform("sum")
    frame = frame.assign(others=(by_state - frame["count"]) / (frame["count"].sum() - by_group))
    excess = (frame["share"] - frame["others"])[frame["significant"]]
    if not (excess > 0).any():
        return []
    top = frame.loc[[excess.idxmax()]].iloc[0]
    others = [title for title in shown.titles.values() if title != top["group"]]
    text = (
        f"In “{top['group']}”, {activity_name(top['state'])} makes up {share_text(top['share'])} of what "
        f"students do, against {share_text(top['others'])} in "
        f"{f'“{others[0]}”' if len(others) == 1 else 'the other groups'}."
    )
    trust = evidence(top["p_adjusted"], counted(len(shown.views), "group"), shown.run["option_adjust"])
    return [Candidate(Rank.DIFFERENCE, "frequencies", text, trust, states_of(top), of_one_group=False)]


def _shown_rows(shown: Shown) -> pd.DataFrame:
    """The states that every group shows. Shares and residuals are worked out from their counts alone.

    A share of all the events would give their total, and so the count of a withheld state.
    """
    hidden = {state for view in shown.views.values() for state in view.hidden["states"]["state"]}
    frames = []
    for view in shown.views.values():
        rows = columns(
            view.nodes("Frequency"), "state", "count", "share", *_FROM_ALL_EVENTS, "actors", *_TEST
        )
        rows = rows[~rows["state"].isin(hidden)]
        frames.append(rows.assign(share=rows["count"] / rows["count"].sum()))
    frame = shown.stacked(frames)
    if hidden:
        frame = frame.drop(columns=_FROM_ALL_EVENTS)
    if shown.complete and frame["p"].notna().any():
        frame["significant"] = frame["significant"].astype(bool)
    else:
        frame = frame.drop(columns=_TEST)
    if "group" in frame and frame["count"].any():
        counts = frame.pivot(index="group", columns="state", values="count").fillna(0)
        residuals = table_residuals(counts.to_numpy(float))
        frame["residual"] = residuals[
            counts.index.get_indexer(pd.Index(frame["group"])),
            counts.columns.get_indexer(pd.Index(frame["state"])),
        ]
    return frame.sort_values("count", ascending=False, kind="stable") if "group" not in frame else frame
