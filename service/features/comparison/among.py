"""Store how each group stands among the others on its own edges, and show that in its chapter."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from pathloom.analyses.alerts.phrases import followed_by
from pathloom.analyses.comparison.among import AmongGroups, compare_among
from pathloom.analyses.comparison.options import AmongOptions
from pathloom.analyses.core.result import Grouped
from pathloom.analyses.core.wording import counted
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.courses.titles import OUTSIDE, course_titles, with_titled_lists
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Part, Section, Table, columns
from pathloom.service.report.wording import capitalised, evidence, share_text, states_of, students

NAME = "among"
_STORED = {
    "source": "source",
    "target": "target",
    "shrunk": "shrunk",
    "ci_lower": "shrunk_lower",
    "ci_upper": "shrunk_upper",
    "typical": "typical",
    "expected_lower": "expected_lower",
    "expected_upper": "expected_upper",
    "p": "unusual_p",
    "p_adjusted": "unusual_p_adjusted",
    "significant": "unusual",
}
"""Each column of the result, and the edge's property that holds it."""


def run(targets: Mapping[str, Target], options: AmongOptions) -> Outcome[AmongGroups]:
    networks = {group: target.counted() for group, target in targets.items()}
    titles = course_titles(targets)
    # Moodle's logins make a group without a step, which is not to be counted as a course that is too small.
    networks = {
        group: network
        for group, network in networks.items()
        if titles.get(group) != OUTSIDE or network.weights.any()
    }
    result = compare_among(Grouped(networks, titles=titles), options)
    rows_of = result.standings.groupby("group").indices
    found = {}
    for group, network in networks.items():
        own = result.standings.iloc[rows_of.get(group, [])]
        ends = tuple(pd.Index(network.states).get_indexer(pd.Index(own[end])) for end in ("source", "target"))
        is_edge = network.weights[ends] > 0
        stored = own[list(_STORED)].rename(columns=_STORED)
        values = {"among_groups": len(result.groups), "unusual_edges": int(own["significant"].sum())}
        absent = Nodes("Absence", stored[~is_edge & own["significant"]])
        found[group] = [
            findings_of(NAME, result, options, values=values, edges=stored[is_edge], nodes=[absent])
        ]
    notes = tuple(with_titled_lists(note, titles) for note in result.notes)
    return Outcome(replace(result, notes=notes), by_group=found)


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get(NAME)) is None:
        return None
    shown = ("source", "target", "weight", "shrunk", "typical", "expected_lower", "expected_upper", "unusual")
    edges = columns(view.edges, *shown).dropna(subset="typical")
    unusual = view.edges.loc[edges.index[edges["unusual"].astype(bool)]]
    among = f"Among {counted(view['among_groups'], 'group')}"
    parts: list[Part] = [f"{among}, this one differs from the others no more than groups usually do."]
    if edges.empty:
        parts = [f"{among}, this one is too small to be compared."]
    elif len(unusual):
        places = [
            f"{followed_by(edge['source'], edge['target'], edge['weight'])}, against "
            f"{edge['typical']:.0%} in a typical group"
            for _, edge in unusual.head(3).iterrows()
        ]
        parts = [f"{among}, this one stands out in {counted(len(unusual), 'edge')}: {'; '.join(places)}."]
    elif view["unusual_edges"]:
        parts = [f"{among}, this one stands out only in edges that it rarely or never takes."]
    if len(edges):
        distance = (edges["shrunk"] - edges["typical"]).abs() + edges["unusual"].astype(float)
        parts.append(
            Table(
                "among-groups",
                edges.loc[distance.sort_values(ascending=False).index],
                shown=5,
                title="Each edge beside that of a typical group",
            )
        )
    method = (
        "Each edge's log odds were pooled over the groups by a random-effects model (REML). A group was "
        f"called unusual against a fit without it, with p-values adjusted ({stored_run['option_adjust']}) at "
        f"α = {stored_run['option_alpha']:g}."
    )
    return Section(
        "Among the other groups", parts, view.notes(NAME), method, _found(view, unusual, stored_run)
    )


def _found(view: View, unusual: pd.DataFrame, run: Row) -> list[Candidate]:
    if unusual.empty:
        return []
    top = unusual.iloc[int((unusual["shrunk"] - unusual["typical"]).abs().argmax())]
    step = followed_by(top["source"], top["target"], top["weight"])
    text = f"{capitalised(step)}, against {share_text(top['typical'])} in a typical group."
    basis = f"{students(view['actors'])}, among {counted(view['among_groups'], 'group')}"
    trust = f"{evidence(top['unusual_p_adjusted'], basis, run['option_adjust'])} Unusual need not mean worse."
    return [Candidate(Rank.DIFFERENCE, NAME, text, trust, states_of(top), tested_by_group=False)]
