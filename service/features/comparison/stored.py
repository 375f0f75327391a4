"""A Comparison in the graph: how it is written, and how a report shows it.

`compare`, `changes` and the comparison of clusters all store their pairs in this way.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pathloom.analyses.comparison.many_groups import ManyGroups
from pathloom.analyses.comparison.result import Permutation
from pathloom.analyses.comparison.sentences import edges_sentence, groups_sentence, side_name, whole_sentence
from pathloom.analyses.core.wording import counted, units_of
from pathloom.cypher.database import Row
from pathloom.cypher.networks import Graph
from pathloom.service.features.comparison.found import differences_found
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.titles import side_titles

_ADJUSTED = {
    "bh": "by Benjamini and Hochberg's method",
    "holm": "by Holm's method",
    "bonferroni": "by Bonferroni's method",
}
_SCHEMES = {
    "between": "dealt out whole between the two sides",
    "paired": "swapped in pairs",
    "within": "each with its own records shuffled between the two sides",
}
_QUESTIONS = {
    "between": "side against side",
    "within": "within those who are on both sides",
    "paired": "within pairs",
    "both": "side against side, and again within those who are on both sides",
}
_OPTIONAL = ["ci_lower", "ci_upper", "count_a", "count_b"]
_COLUMNS = [
    *["source", "target", "weight_a", "weight_b", "diff", "ci_lower", "ci_upper", "effect_size"],
    *["p", "p_adjusted", "significant", "count_a", "actors_a", "count_b", "actors_b"],
]
_BRIEF = ["source", "target", "weight_a", "weight_b", "diff", "ci_lower", "ci_upper", "p_adjusted"]
_CHANGE_COLUMNS = ["change", "change_ci_lower", "change_ci_upper", "change_p", "change_p_adjusted", "changed"]


def with_test_of_all(graph: Graph, tests: ManyGroups) -> Graph:
    """Each pair's comparison also holds the one test of all the groups."""
    values = {"groups": len(tests.groups), "groups_g": tests.g, "groups_p": tests.p}
    states = graph.states
    if tests.by_state is not None:
        by_state = tests.by_state.set_index("state").add_prefix("groups_")
        states = states.join(by_state[["groups_g", "groups_p", "groups_p_adjusted"]], on="state")
    return replace(graph, values={**graph.values, **values}, states=states)


def side_courses(sides: Iterable[Row]) -> list[str] | None:
    """The ids of two networks' courses, if both are groups of a split by course."""
    courses = [side["course"] for side in sides if side.get("group") and side.get("course")]
    return courses if len(courses) == 2 else None


def run_details(test: Permutation) -> Row:
    return {"units": test.n_units, "shared_units": test.n_shared, "replicates": test.replicates}


def comparison_graph(name: str, test: Permutation, sides: list[Graph], values: Row) -> Graph:
    """A test as it is stored, with each state's actors on each side for the privacy gate."""
    states, edges = test.state_frame(), test.to_frame()
    values = values | {
        "method": sides[0].values["method"],
        "estimator": sides[0].values.get("estimator"),
        "directed": test.directed,
        "signed": sides[0].values.get("signed"),
        "scheme": test.scheme,
        "n_states": len(states),
        "significant_edges": edges["significant"].sum(),
        "tested_edges": edges["p"].notna().sum(),
        "per_unit": test.per_unit,
        **test.whole_facts(),
    }
    if test.changed:
        values |= {
            "changed_edges": edges["changed"].sum(),
            "change_tested_edges": edges["change_p"].notna().sum(),
        }
    for side, label, graph in zip("ab", test.names, sides, strict=True):
        states[f"actors_{side}"] = _counted(states, graph.states, "actors")
        states[f"count_{side}"] = _counted(states, graph.states, "count")
        values |= {f"group_{side}": label, f"actors_{side}": graph.values["actors"]}
    return Graph(name, values, states, edges, "DIFFERS", "Comparison")


def _counted(states: pd.DataFrame, side: pd.DataFrame, column: str) -> "pd.Series[int]":
    own = side.reindex(columns=["state", column])
    return states[["state"]].merge(own, "left", "state")[column].fillna(0).astype(np.int64)


def section(view: View) -> Section | None:
    from pathloom.analyses.network.plots import draw_difference

    if view.stored_network.kind != "Comparison" or (run := view.runs.get(view["job"])) is None:
        return None
    names = side_titles(view)
    edges = columns(view.edges, *_COLUMNS)
    edges = edges.assign(significant=edges["significant"].fillna(False).astype(bool))
    edges = edges.iloc[np.lexsort((-edges["effect_size"].abs(), edges["p"], ~edges["significant"]))]
    parts: list[Part] = []
    if view["groups_p"] is not None and not view["position"]:
        parts.append(groups_sentence(view["groups"], view["groups_p"], run["option_alpha"]))
    parts.append(" ".join(_findings(view, run, edges)))
    n_found = int(edges["significant"].sum())
    if n_found:  # arrows that may be chance are not drawn, as the thickest would look like findings
        drawing = draw_difference(
            view.states,
            edges.assign(directed=view.edges["directed"]),
            [*map(side_name, names)],
            survey=bool(edges["count_a"].isna().all()),
        )
        caption = (
            f"The clear differences. {_weights(view, run)} in {side_name(names[0])}, less that in "
            f"{side_name(names[1])}."
        )
        brief = edges[edges["significant"]].filter(_BRIEF).dropna(axis="columns", how="all")
        headings = {"weight_a": side_name(names[0]), "weight_b": side_name(names[1])}
        parts += [
            Figure(drawing, caption),
            Table("clear-differences", brief, title="The clear differences", headings=headings),
        ]
        if "ci_lower" in brief:
            parts.append(
                f"The limits cover the difference with {1 - run['option_alpha']:.0%} confidence, for each "
                "edge taken alone."
            )
    if edges["p"].notna().any():
        tested = edges.drop(columns=[name for name in _OPTIONAL if edges[name].isna().all()])
        title = f"Every edge's test, where a is {side_name(names[0])} and b is {side_name(names[1])}"
        parts.append(Table("differences", tested, shown=0, title=title))
    if view["scheme"] == "both":
        parts += _changes_within(view, run)
    if measures := [f"{name}_{part}" for name in run["option_measures"] for part in ("diff", "p_adjusted")]:
        parts.append(
            Table(
                "centrality-differences",
                columns(view.states, "state", *measures),
                title="Differences in centrality",
            )
        )
    found = differences_found(view, run, edges)
    empty = not (n_found or measures or view["significant_edges"] or view["changed_edges"])
    return Section("Differences", parts, view.notes(view["job"]), _method(view, run), found, empty=empty)


def _shuffled(view: View, run: Row) -> bool:
    """A run that has no such option was made when shuffling was the only test."""
    return bool(run.get("option_shuffle", True) or view["signed"])


def _within(view: View, run: Row) -> bool:
    return view["scheme"] in ("within", "paired") and not run.get("option_shuffle", True)


def _weights(view: View, run: Row) -> str:
    weight = f"The mean count for each {run['option_unit']}" if view["per_unit"] else "The weight"
    return weight + (", among those on both sides," if _within(view, run) and not view["signed"] else "")


def _findings(view: View, run: Row, edges: pd.DataFrame) -> Iterator[str]:
    names = side_titles(view)
    within = _within(view, run)
    found = edges[edges["significant"]]
    tested = view["tested_edges"] if view["tested_edges"] is not None else len(edges) + view.left_out["edges"]
    who = units_of(run["shared_units"], run["option_unit"]) if within else None
    yield edges_sentence(view["significant_edges"], tested, names, who)
    if tested and view["total_p"] is not None:
        yield whole_sentence(view["total_p"], run["option_alpha"], view["significant_edges"], within=within)
    if withheld := view["significant_edges"] - len(found):
        yield f"Of the edges that differ, {counted(withheld, 'is', 'are')} withheld."
    if len(found):
        top = found.iloc[int(found["diff"].abs().argmax())]
        edge = ("from {} to {}" if view["directed"] else "between {} and {}").format(
            top["source"], top["target"]
        )
        which = "of those that are shown" if withheld else "difference"
        yield f"The largest {which} is {edge}: {top['weight_a']:.3g} against {top['weight_b']:.3g}."


def _changes_within(view: View, run: Row) -> list[Part]:
    """Two networks also differ when only the people do, so whether people changed is asked apart."""
    who = units_of(run["shared_units"], run["option_unit"])
    names = side_titles(view)
    text = edges_sentence(view["changed_edges"], view["change_tested_edges"], names, who)
    if view["change_tested_edges"]:
        text += " " + whole_sentence(
            view["change_total_p"], run["option_alpha"], view["changed_edges"], within=True
        )
    edges = columns(view.edges, "source", "target", *_CHANGE_COLUMNS).dropna(subset="change_p")
    shown = min(int(edges["changed"].sum()), 15)
    return [
        text,
        Table(
            "changes-within",
            edges.sort_values("change_p", kind="stable"),
            shown=shown,
            title="Changes among those on both sides",
        ),
    ]


def _method(view: View, run: Row) -> str:
    units = f"{run['units'][0]:,} and {units_of(run['units'][1], run['option_unit'])}"
    replicates = run.get("replicates", run["option_iterations"])
    text = f"The networks of {' and '.join(map(side_name, side_titles(view)))} were compared "
    if _shuffled(view, run):
        text += f"in {replicates:,} permutations (seed {run['seed']}) of {units}, {_SCHEMES[view['scheme']]}."
    else:
        text += (
            f"{_QUESTIONS[view['scheme']]}, on {units}. Each edge was tested by flipping the signs of their "
            f"scores (up to {replicates:,} replicates, seed {run['seed']}) and by further tests that allow "
            "for sparse counts and for single busy learners, and took the largest p-value."
        )
    if view["total_p"] is not None:
        text += " The whole network was tested by the sum of the absolute differences."
    if run["option_adjust"] not in _ADJUSTED:
        return f"{text} P-values were not adjusted, and judged at {run['option_alpha']:g}."
    scope = " over all pairs of groups" if view["groups"] and not run["option_shuffle"] else ""
    adjusted = f"adjusted {_ADJUSTED[run['option_adjust']]}{scope}"
    return f"{text} P-values were {adjusted}, and judged at {run['option_alpha']:g}."
