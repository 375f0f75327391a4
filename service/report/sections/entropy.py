"""How predictable the next state is, and how far the states are from each other."""

from typing import Any

import pandas as pd

from pathloom.analyses.entropy.bayes import MEASURES
from pathloom.analyses.entropy.chain import unit_of
from pathloom.analyses.entropy.network import SCALINGS
from pathloom.analyses.entropy.rate import describe_rate
from pathloom.analyses.plots import entropy as plots
from pathloom.analyses.wording import counted, units_of
from pathloom.cypher.database import Row
from pathloom.cypher.networks import list_owners, named
from pathloom.cypher.views import read_links
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.view import View

_ESTIMATE = ("mean", "sd", "lower", "upper")
_CAPTIONS = {
    "contribution": "The contributions of all edges add up to the entropy rate.",
    "share": "The shares of all edges add up to 100% of the entropy rate.",
    "surprisal": "A heavy edge is a step that is rare after its source.",
    "surprisal_chance": "Above 1, a step is rarer than if all states were equally likely.",
    "production": "A heavy edge is taken far more often than its way back.",
}


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """With the column names of the analyses, which need no prefix to tell them from other results."""
    return frame.rename(columns=lambda name: name.removeprefix("entropy_"))


def _nodes(view: View) -> pd.DataFrame:
    """The states without what other analyses would colour them by."""
    return view.states[[name for name in ("state", "type") if name in view.states]]


def rate(view: View) -> Section | None:
    if (run := view.runs.get("entropy")) is None:
        return None
    base, weighting = run["option_base"], view["entropy_weighting"]
    states = columns(view.states, "state", "stationary", "entropy", "entropy_norm")
    drawing = plots.draw_state_entropy(
        states.rename(columns={"entropy": "row_entropy"}),
        view["entropy_rate"],
        view["max_entropy"],
        unit_of(base),
        weighting,
    )
    parts: list[Part] = [
        describe_rate(view["entropy_rate"], view["max_entropy"], view["redundancy_norm"], base),
        Figure(
            drawing,
            "A tall bar is a state whose next step is hard to foresee, and a wide one is a common state.",
        ),
        Table("entropy", states.sort_values("stationary", ascending=False)),
    ]
    weights = "stationary probability" if weighting == "stationary" else "share of the transitions"
    method = f"The entropy rate weighted the entropy of each state's next step by its {weights}."
    return Section("Predictability", parts, view.notes("entropy"), method)


def network(view: View) -> Section | None:
    if (run := view.runs.get("entropy-network")) is None:
        return None
    edges, scaling = columns(_plain(view.edges), "source", "target", *SCALINGS), run["option_scaling"]
    unit = unit_of(run["option_base"])
    parts: list[Part] = [
        Figure(
            plots.draw_entropy_network(_nodes(view), edges, scaling),
            _CAPTIONS[scaling],
        ),
        Table("entropy-edges", edges.sort_values(scaling, ascending=False), shown=10),
    ]
    if (production := view["production_rate"]) is not None:
        amount = f"{'at least ' * bool(view['n_oneway_pairs'])}{production:.3f} {unit} a step"
        parts.insert(
            0, f"The entropy production is {amount}. It is 0 for a process that looks the same backwards."
        )
    return Section("Where the uncertainty lies", parts, view.notes("entropy-network"))


def _posteriors(view: View) -> dict[str, Any]:
    return {row["of"]: row for row in view.nodes("EntropyPosterior").to_dict("records")}


def _level(run: Row) -> str:
    return f"{100 * run['option_ci']:g}%"


def _drawn(run: Row, units: int) -> str:
    weighted = "" if run["option_unit"] == "transition" else "a Bayesian bootstrap of "
    return (
        f"{run['option_iterations']:,} posterior draws (seed {run['seed']}), from a Dirichlet prior of "
        f"{run['option_prior']:g} in each cell and {weighted}{units_of(units, run['option_unit'])}"
    )


def posterior(view: View) -> Section | None:
    if (run := view.runs.get("entropy-bayes")) is None:
        return None
    unit, least = unit_of(run["option_base"]), f"{100 * run['option_min_share']:g}%"
    estimates = [
        f"{name}_{part}" for name in ("contribution", "share") for part in ("mean", "lower", "upper")
    ]
    edges = columns(_plain(view.edges), "source", "target", *estimates, "credible")
    rows = [(name.replace("_", " "), *(view[f"{name}_{part}"] for part in _ESTIMATE)) for name in MEASURES]
    parts: list[Part] = [
        f"The entropy rate is {view['entropy_rate_mean']:.3f} {unit}, and with {_level(run)} probability "
        f"between {view['entropy_rate_lower']:.3f} and {view['entropy_rate_upper']:.3f}.",
        Figure(
            plots.draw_posteriors({"": _posteriors(view)["rate"]}, {}, unit),
            f"The posterior, with its mean and its {_level(run)} interval.",
        ),
        Table("entropy-posterior", pd.DataFrame(rows, columns=["measure", *_ESTIMATE]).dropna()),
        Figure(
            plots.draw_skeleton(_nodes(view), edges),
            f"The skeleton: the edges that credibly carry more than {least} of the rate.",
        ),
        Table("entropy-skeleton", edges.sort_values("contribution_mean", ascending=False), shown=0),
    ]
    method = f"{_level(run)} credible intervals of the entropy came from {_drawn(run, run['units'])}."
    return Section("How well the entropy is known", parts, view.notes("entropy-bayes"), method)


def difference(view: View) -> Section | None:
    if (run := view.runs.get("entropy-difference")) is None:
        return None
    a, b, unit, found = view["group_a"], view["group_b"], unit_of(run["option_base"]), _posteriors(view)
    names, gap = (*_ESTIMATE, "p_greater"), found["difference"]
    rows = [(name.replace("_", " "), *(view[f"{name}_diff_{part}"] for part in names)) for name in MEASURES]
    verdict = "The data do not say which is the more predictable"
    if gap["lower"] > 0 or gap["upper"] < 0:
        verdict = f"The next state is more predictable in {b if gap['lower'] > 0 else a}"
    parts: list[Part] = [
        f"{verdict}: the entropy rate of {a} less that of {b} is {gap['mean']:.3f} {unit} ({_level(run)} "
        f"credible interval {gap['lower']:.3f} to {gap['upper']:.3f}).",
        Figure(
            plots.draw_posteriors({a: found["a"], b: found["b"]}, {f"{a} − {b}": gap}, unit),
            f"The posteriors, with their means and {_level(run)} intervals.",
        ),
        Table("entropy-differences", pd.DataFrame(rows, columns=["measure", *names]).dropna()),
    ]
    method = f"Differences in entropy came from {_drawn(run, run['units'][0])} against {run['units'][1]:,}."
    return Section("The difference in entropy", parts, view.notes("entropy-difference"), method)


def _windows(view: View) -> pd.DataFrame:
    names = (
        "window",
        "time_start",
        "time_end",
        "time",
        "n_states",
        "actors",
        "entropy",
        "entropy_norm",
        "trend",
    )
    return columns(view.nodes("Window"), *names)


def _alike_groups(view: View, run: Row) -> dict[str, pd.DataFrame]:
    """The windows of the groups of this split that were traced alike, if this is the first that is shown."""
    if view["split"] is None:
        return {}
    owners = named(list_owners(view.database, view["dataset"]), f"{view['split']}/*")
    views = (View(view.database, owner, view.min_actors) for owner in owners)
    groups: dict[str, pd.DataFrame] = {}
    for other in views:
        if not other.withheld and other.runs.get("entropy-trajectory", {}).get("options") == run["options"]:
            if not groups and other["group"] != view["group"]:
                break
            groups[other["group"]] = _windows(other)
    return groups


def trajectory(view: View) -> Section | None:
    if (run := view.runs.get("entropy-trajectory")) is None:
        return None
    windows, unit, size = _windows(view), unit_of(run["option_base"]), run["option_window"]
    parts: list[Part] = []
    if len(windows):
        parts += [
            f"The entropy averages {windows['entropy'].mean():.3f} {unit} in "
            f"{counted(len(windows), 'window')}, and lies between {windows['entropy'].min():.3f} and "
            f"{windows['entropy'].max():.3f}.",
            Figure(
                plots.draw_trajectories({"": windows}, run["clock"], unit),
                "Each point is a window, and the line is their trend.",
            ),
            Table("entropy-windows", windows, shown=0),
        ]
    if hidden := view.hidden_nodes("Window"):
        parts.append(
            f"Left out as resting on fewer than {view.min_actors} actors: {counted(hidden, 'window')}."
        )
    if len(groups := {name: own for name, own in _alike_groups(view, run).items() if len(own)}) > 1:
        parts.append(Figure(plots.draw_trajectories(groups, run["clock"], unit), "The groups together."))
    method = (
        f"Entropy was followed in windows of {size:,} transitions, begun every "
        f"{run.get('option_step', size // 5):,}, with a loess trend of span {run['option_span']:g}."
    )
    return Section("Entropy over time", parts, view.notes("entropy-trajectory"), method)


def passage(view: View) -> Section | None:
    if "passage-times" not in view.runs:
        return None
    names = view.nodes("Passage").set_index("position")["state"]
    pairs = columns(
        read_links(view.database, view.owner, "REACHES"),
        "source",
        "target",
        "passage",
        "reach",
        "passage_if_reached",
    )
    pairs = pairs.sort_values(["source", "target"])
    pairs = pairs.assign(source=pairs["source"].map(names), target=pairs["target"].map(names))
    pairs = pairs[~pairs["source"].isin(view.hidden_states) & ~pairs["target"].isin(view.hidden_states)]
    states = columns(view.states, "state", "return_time", "passage_mean_out", "passage_mean_in")
    parts: list[Part] = [
        Figure(
            plots.draw_passage(pairs),
            "The steps until the first arrival. The diagonal is the time to return.",
        ),
        Table("passage-times", pairs, shown=0),
        Table("return-times", states, shown=15 if states["passage_mean_out"].notna().any() else 0),
    ]
    method = "Mean first passage times were those of the first-order Markov chain."
    return Section("Steps between states", parts, view.notes("passage-times"), method)
