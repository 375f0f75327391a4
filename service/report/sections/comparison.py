"""Where two groups or periods differ."""

from pathloom.analyses.plots.network import draw_difference
from pathloom.analyses.validation.engine import plural
from pathloom.service.report.section import Figure, Section, Table, columns
from pathloom.service.report.view import View

_ADJUSTED = {
    "bh": "by Benjamini and Hochberg's method",
    "holm": "by Holm's method",
    "bonferroni": "by Bonferroni's method",
}
_SCHEMES = {
    "between": "dealt out whole between the two sides",
    "paired": "swapped in pairs",
    "within": "each with its sequences shuffled between the two sides",
}


def differences(view: View) -> Section | None:
    if view.owner.kind != "Comparison" or (run := view.runs.get(view["job"])) is None:
        return None
    names = view["group_a"], view["group_b"]
    edges = columns(
        view.edges,
        "source",
        "target",
        "weight_a",
        "weight_b",
        "diff",
        "effect_size",
        "p",
        "p_adjusted",
        "significant",
    )
    edges = edges.assign(size=-edges["diff"].abs()).sort_values(["p", "size"]).drop(columns="size")
    found = edges[edges["significant"].astype(bool)]
    text = f"{len(found):,} of these {len(edges):,} edges differ between {names[0]} (a) and {names[1]} (b) by more than chance."
    if len(found):
        top = found.loc[found["diff"].abs().idxmax()]
        text += f" The largest difference is from {top['source']} to {top['target']}: {top['weight_a']:.3g} against {top['weight_b']:.3g}."
    parts: list[str | Figure | Table] = [
        text,
        Figure(
            draw_difference(view.states, edges.assign(directed=view.edges["directed"]), names),
            f"The weight in {names[0]} less that in {names[1]}.",
        ),
        Table("differences", edges, shown=min(max(len(found), 5), 15)),
    ]
    if tested := [f"{name}_{part}" for name in run["option_measures"] for part in ("diff", "p_adjusted")]:
        parts.append(Table("centrality-differences", columns(view.states, "state", *tested)))
    adjusted = (
        f"adjusted {_ADJUSTED[run['option_adjust']]}" if run["option_adjust"] in _ADJUSTED else "not adjusted"
    )
    method = (
        f"{names[0]} and {names[1]} were compared in {run['option_iterations']:,} permutations (seed {run['seed']}) of "
        f"{run['units'][0]:,} and {plural(run['units'][1], run['option_unit'])}, {_SCHEMES[view['scheme']]}. P-values "
        f"were {adjusted}, and judged at {run['option_alpha']:g}."
    )
    return Section("Differences", parts, view.notes(view["job"]), method)
