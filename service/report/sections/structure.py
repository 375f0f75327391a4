"""The network itself, its centralities, communities and cliques."""

import json

from pathloom.analyses.options.network import EstimatorOptions
from pathloom.analyses.plots.association import draw_associations
from pathloom.analyses.plots.network import draw_cliques, draw_network
from pathloom.analyses.plots.states import draw_centralities
from pathloom.analyses.structure.communities import describe_communities
from pathloom.analyses.wording import counted
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.view import View

_WEIGHTS = {
    "relative": "the probability that one state is followed by the other",
    "frequency": "how often one state is followed by the other",
    "attention": "how often one state precedes the other, counting nearer pairs for more",
    "co_occurrence": "how often the two states occur together",
}
_SIGNED_CAPTION = (
    "Strength adds up the sizes of a variable's edges, and expected influence their signed weights. "
    "Betweenness counts the strongest routes between other variables that pass through it."
)
_MAIN_MEASURES = ("in_strength", "out_strength", "betweenness", "pagerank", "closeness")


def network(view: View) -> Section | None:
    built_by = "network" if view["job"] == "network" else f"{view['job']}-network"
    if built_by not in view.runs or view["method"] not in _WEIGHTS:
        return None
    span = f", from {view['first_day']} to {view['last_day']}" if view["first_day"] else ""
    kept = f" Only events with {' and '.join(view.filter)} count." if view.filter else ""
    rings = "The dark part of a ring is the share of sequences that begin in that state."
    edges = columns(view.edges, "source", "target", "weight", "count", "actors")
    parts: list[Part] = [
        f"{counted(view['events'], 'event')} of {counted(view['actors'], 'actor')}, in "
        f"{counted(view['n_sequences'], 'sequence')}{span}.{kept}",
        Figure(
            draw_network(
                view.states.drop(columns="community", errors="ignore"),
                view.edges.drop(columns="stable", errors="ignore"),
            ),
            f"Each edge's weight is {_WEIGHTS[view['method']]}. {rings}",
        ),
        Table(
            "states",
            columns(view.states, "state", "count", "actors", "initial").sort_values("count", ascending=False),
        ),
        Table(
            "edges", edges.sort_values("count", ascending=False), shown=0 if "bootstrap" in view.runs else 15
        ),
    ]
    estimator = EstimatorOptions(**json.loads(view["estimator"]))
    changed = estimator.model_dump(exclude_defaults=True, exclude={"method"})
    settings = [f"{name.rstrip('_')} = {value}" for name, value in changed.items()]
    options = f" ({', '.join(settings)})" if settings else ""
    cut = (
        f"A pause of more than {view['gap']:g} seconds started a new sequence."
        if view["gap"]
        else "Sequences were not cut at pauses."
    )
    method = f"{cut} Each edge was weighted by {_WEIGHTS[view['method']]}{options}."
    return Section("The network", parts, view.notes(built_by), method)


def centralities(view: View) -> Section | None:
    if (run := view.runs.get("centrality")) is None:
        return None
    measures = run["state_properties"]
    frame = columns(view.states, "state", *measures).sort_values(measures[0], ascending=False)
    main = [name for name in _MAIN_MEASURES if name in measures][:4] or measures[:4]
    shown = view.states[["state", *(name for name in (*main, "type") if name in view.states)]]
    caption = (
        "In-strength adds up the edges into a state. Betweenness counts the strongest routes between other "
        "states that pass through it."
    )
    if view["signed"]:
        main = [name for name in measures if name != "closeness"] or measures
        shown, caption = columns(view.states, "state", *main), _SIGNED_CAPTION
    parts: list[Part] = [Figure(draw_centralities(shown), caption), Table("centralities", frame)]
    loops, length = (
        "included" if run["option_loops"] else "excluded",
        "the inverse of " * run["option_invert"],
    )
    method = f"Centralities {loops} self-loops, and took {length}an edge's weight as its length."
    if view["signed"]:
        method = f"Centralities took {length}an edge's absolute weight as its length."
        return (
            Section("Central variables", parts, view.notes("centrality"), method) if len(view.edges) else None
        )
    return Section("Central states", parts, view.notes("centrality"), method)


def communities(view: View) -> Section | None:
    if (run := view.runs.get("communities")) is None:
        return None
    members = view.states.groupby("community")["state"].agg(", ".join).reset_index(name="states")
    draw = draw_associations if view["signed"] else draw_network
    weights = "symmetrised"
    if view["signed"]:
        weights = "absolute" if run["option_negative"] == "absolute" else "positive"
    parts: list[Part] = [
        describe_communities(view["communities"], view["community_method"], view["modularity"]),
        Figure(
            draw(view.states, view.edges.drop(columns="stable", errors="ignore"), size=6),
            f"{'Variables of one community go with' if view['signed'] else 'States of one colour lead to'} "
            "each other more than chance would have it.",
        ),
        Table("communities", members),
    ]
    method = (
        f"Communities maximised modularity on the {weights} weights (method {view['community_method']}, "
        f"resolution {run['option_resolution']:g})."
    )
    return Section("Communities", parts, view.notes("communities"), method)


def cliques(view: View) -> Section | None:
    if (run := view.runs.get("cliques")) is None:
        return None
    found = columns(view.nodes("Clique"), "clique", "states", "mean_weight")
    shown = {frozenset(pair) for pair in zip(view.edges["source"], view.edges["target"], strict=True)}
    found = (
        found[[all(frozenset((a, b)) in shown for a in own for b in own if a < b) for own in found["states"]]]
        if len(found)
        else found
    )
    ways = "either direction" if run["option_either_direction"] else "both directions"
    rule = (
        f"{run['option_size']} states of which every pair is linked in {ways}, by weights of at least "
        f"{run['option_threshold']:g}"
    )
    parts: list[Part] = [f"The network has {counted(view['cliques'], 'set')} of {rule}."]
    if len(found):
        table = found.sort_values("mean_weight", ascending=False).assign(
            states=lambda frame: frame["states"].map(", ".join)
        )
        parts += [
            Figure(draw_cliques(view.states, view.edges, found), "The strongest cliques."),
            Table("cliques", table),
        ]
    return Section("Cliques", parts, view.notes("cliques"), f"Cliques were sets of {rule}.")


def pruned(view: View) -> Section | None:
    if (run := view.runs.get("prune")) is None:
        return None
    kept = view.edges[columns(view.edges, "kept")["kept"].astype(bool)].drop(
        columns="stable", errors="ignore"
    )
    rule = run["option_method"]
    level = run[f"option_{'alpha' if rule == 'disparity' else rule}"]
    parts: list[Part] = [
        Figure(
            draw_network(view.states, kept, size=6),
            f"Kept: {len(kept):,} of {counted(len(view.edges), 'edge')}.",
        ),
        Table("pruned", columns(kept, "source", "target", "weight"), shown=0),
    ]
    return Section(
        "The main edges", parts, view.notes("prune"), f"Edges were pruned by the {rule} rule, at {level:g}."
    )
