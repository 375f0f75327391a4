"""A fitted model of ties: how it is stored, read back, and shown in a report."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.data.ties import Ties
from pathloom.analyses.ties.comparison import (
    Pointwise,
    outcome_key,
    pointwise,
    ranked,
)
from pathloom.analyses.ties.fit import UNCONVERGED, MultilevelFit, fit_model, for_reading
from pathloom.analyses.ties.models import MODELS, model_name
from pathloom.analyses.ties.options import Criterion, ModelOptions
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import check_name
from pathloom.cypher.findings import Links, Nodes
from pathloom.cypher.networks import Graph, StoredNetwork, list_stored_networks
from pathloom.cypher.views import read_results
from pathloom.errors import InputError, unknown
from pathloom.loaders.ties.stored import actor_ids, stored_records
from pathloom.service.engine.context import New, Outcome, Snapshot, findings_of
from pathloom.service.features.ties.options import StorageOptions
from pathloom.service.privacy.rows import enough_actors
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import NOT_PROOF_OF_NONE, NOT_THE_CAUSE, people

MAX_PREDICTIONS = 100_000
"""The most pairs that get a PREDICTS relationship. Lists on the Position nodes always hold every pair."""
_LABELS = ("Coefficient", "Position", "PredictiveCheck", "Criterion")
_SHOWN = ("parameter", "mean", "sd", "q025", "q975", "odds_ratio", "rhat", "ess", "converged")
_EFFECTS = {
    "fixed": "the same coefficients in all networks",
    "intercept": "a random intercept for each network",
    "random": "random coefficients for each network",
    "separate": "separate coefficients for each network",
}


def _pull(database: Database, dataset: Row) -> Ties:
    return stored_records(database, dataset["name"], with_actors=True).to_ties()


def run(snapshot: Snapshot, options: ModelOptions) -> Outcome[MultilevelFit]:
    job = model_name(options)
    storage = options.only(StorageOptions)
    name = check_name("model", storage.name or job)
    if (
        name in snapshot.stored_networks
        and snapshot.stored_networks[name].properties.get("job") not in MODELS
    ):
        raise InputError(f"{name!r} is already the name of another kind of result. Choose another name.")
    if "tie_ids" not in snapshot.dataset:
        raise InputError(f"{snapshot.name!r} holds no ties. Add them with `pathloom load-ties`.")
    result = fit_model(snapshot.read(_pull), options)
    values = result.facts() | {
        "job": job,
        "method": job,
        "options": options.model_dump_json(),
        "directed": result.model.grid.directed,
        "effects": result.model.effects,
        "summary": result.headline(),
        "outcome": outcome_key(result),
        "tie_above": result.model.cut,
    }
    criteria: list[Criterion] = ["waic", "loo"] if storage.loo and len(result.predictive.elpd) else ["waic"]
    nodes = [
        _coefficients(result),
        _positions(result, snapshot.dataset["tie_ids"]),
        Nodes("PredictiveCheck", _with_actors(result, result.checks())),
        Nodes(
            "Criterion", pd.DataFrame([{"name": one, **pointwise(result, one)._asdict()} for one in criteria])
        ),
    ]
    details = {"priors": json.dumps(result.priors), "acceptance": json.dumps(result.acceptance)}
    findings = findings_of(job, result, options, nodes=nodes, details=details)
    return Outcome(result, new=[New(Graph(name, values, kind="Model"), [findings])])


def _with_actors(result: MultilevelFit, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame, with the number of actors on which each row rests."""
    ties = result.model.grid.ties
    sizes = frame["network"].map(dict(zip(ties.networks, ties.sizes, strict=True)))
    return frame.assign(actors=sizes.fillna(len(ties.ids)).astype(int))


def _coefficients(result: MultilevelFit) -> Nodes:
    """A node for each parameter. Their draws are thinned to about a million numbers in all."""
    frame = _with_actors(result, result.coefficients())
    draws = result.sample.draws
    step = -(-draws.size // 1_000_000)
    kept = draws[:, ::step].transpose(2, 0, 1)
    frame = frame.rename(columns={"parameter": "name"}).assign(
        chains=len(draws), draws=list(kept.reshape(len(frame), -1))
    )
    return Nodes("Coefficient", frame)


def _positions(result: MultilevelFit, ids: str) -> Nodes:
    """A node for each actor in each network, with its position and the ties that are expected of it."""
    grid = result.model.grid
    expected = result.predictive.expected
    actors = result.actors()
    ties = grid.ties
    (sender, receiver) = grid.pairs
    y = result.model.y
    members = actor_ids(pd.MultiIndex.from_frame(actors[["network", "actor"]]), ids)
    place = np.arange(len(members)) - ties.offsets[ties.network_of]
    cuts = np.cumsum(ties.sizes[ties.network_of] - 1)[:-1]
    known = ~np.isnan(expected)

    def by_sender(values: NDArray[Any], keep: Bools) -> "pd.Series[Any]":
        parts = zip(np.split(values, cuts), np.split(keep, cuts), strict=True)
        return pd.Series([sent[kept] for sent, kept in parts])

    # Lists hold no null, so the pairs whose covariates are missing are left out of both.
    rows = actors.drop(columns="actor").assign(
        index=place,
        others=by_sender(place[receiver], known),
        expected=by_sender(expected, known),
        tied_to=by_sender(place[receiver], y > result.model.cut),
    )
    links = [Links("PLACED_AT", "actor", pd.DataFrame({"node": range(len(members)), "end": members}))]
    if (keep := known & grid.modelled).sum() <= MAX_PREDICTIONS:
        name = "probability" if result.model.family == "binary" else "expected"
        pairs = pd.DataFrame({"node": sender, "end": receiver, name: expected, "tie": y})
        links.append(Links("PREDICTS", "node", pairs[keep]))
    return Nodes("Position", rows, links)


def stored_nodes(database: Database, stored_network: StoredNetwork, label: str) -> pd.DataFrame:
    """The result nodes of a stored fit that have this label."""
    return read_results(database, stored_network, [other for other in _LABELS if other != label]).nodes[label]


def stored_criterion(database: Database, stored_network: StoredNetwork, criterion: Criterion) -> Pointwise:
    found = stored_nodes(database, stored_network, "Criterion").set_index("name")
    if criterion not in found.index:
        raise InputError(
            f"{stored_network.name!r} was fitted without PSIS-LOO. Fit it again with loo=True (--loo)."
        )
    row = found.to_dict("index")[criterion]
    return Pointwise(
        np.array(row["elpd"]), np.array(row["penalty"]), np.array(row["doubt"]), row["converged"]
    )


def current_fits(snapshot: Snapshot, names: Sequence[str]) -> list[StoredNetwork]:
    """The stored fits of these names, or all if there are no names. A stale fit is refused."""
    fits = {
        name: stored_network
        for name, stored_network in snapshot.stored_networks.items()
        if stored_network.properties.get("job") in MODELS
    }
    if not fits:
        raise InputError(f"{snapshot.name!r} holds no fit of its ties. Make one with `pathloom hlsm`.")
    for name in names or fits:
        if name not in fits:
            raise unknown("fit", name, fits)
        if fits[name].stale:
            job = fits[name].properties["job"]
            raise InputError(f"The data have changed since {name!r} was fitted. Run `pathloom {job}` again.")
    return [fits[name] for name in names or fits]


def with_draws(coefficients: pd.DataFrame) -> pd.DataFrame:
    """Coefficient nodes as a fit gives them, with `draws` as chains × draws."""
    draws = [
        np.reshape(flat, (chains, -1))
        for flat, chains in zip(coefficients["draws"], coefficients["chains"], strict=True)
    ]
    frame = coefficients.rename(columns={"name": "parameter"}).assign(
        draws=pd.Series(draws, coefficients.index)
    )
    return frame.reindex(columns=frame.columns.union(["network", "rhat", "ess"], sort=False))


def section(view: View) -> Section | None:
    from pathloom.analyses.ties import plots

    if view["job"] not in MODELS or (last_run := view.runs.get(view["job"])) is None:
        return None
    coefficients = with_draws(view.nodes("Coefficient"))
    table = columns(for_reading(coefficients), *_SHOWN)
    peers = [
        stored_network
        for stored_network in list_stored_networks(view.database, view["dataset"])
        if stored_network.properties.get("outcome") == view["outcome"]
        and stored_network.stale == view.stored_network.stale
    ]
    summary = view["summary"]
    if view["auc"]:
        summary += f" Its AUC is {view['auc']:.3f}, on the ties that it was fitted to, which is optimistic."
    parts: list[Part] = [summary]
    if view["effects"] != "separate":
        parts.append(Figure(plots.draw_estimates(coefficients), "Posterior means with 95% intervals."))
    parts += [
        Table(
            "coefficients",
            table.dropna(axis=1, how="all"),
            shown=max(coefficients["network"].isna().sum(), 8),
            title="The model's coefficients",
        ),
        *_forest(view, coefficients, peers),
        *_networks(view),
        Figure(plots.draw_traces(coefficients), "Chains that have mixed cover the same band."),
        *_comparison(view, peers),
    ]
    priors = "; ".join(f"{name}: {prior}" for name, prior in json.loads(last_run["priors"]).items())
    method = (
        f"The {view['title'][0].lower()}{view['title'][1:]}, with {_EFFECTS[view['effects'] or 'fixed']}, "
        f"was fitted by Markov chain Monte Carlo, in {last_run['option_chains']} chains of "
        f"{view['n_iter']:,} iterations after {last_run['option_warmup']:,} of warm-up (seed "
        f"{last_run['seed']}), which {'converged' if view['converged'] else 'did not converge'} by "
        f"the rank-normalised R-hat and the effective sample size. The priors were {priors}."
    )
    title = view["title"] if view["converged"] else f"{view['title']}: {UNCONVERGED}"
    return Section(title, parts, view.notes(view["job"]), method, _found(view, coefficients))


def _found(view: View, coefficients: pd.DataFrame) -> list[Candidate]:
    """The shared effects whose intervals exclude zero. A fit that has not converged supports none."""
    job = view["job"]
    if not view["converged"]:
        text = f"The fit “{view['name']}” has not settled, so its numbers should not be used."
        return [Candidate(Rank.WARNING, job, text, "Fit it again with more iterations.")]
    shared = coefficients["role"].isin(("coefficient", "mean")) & coefficients["network"].isna()
    terms = coefficients["term"]
    effects = coefficients[shared & (terms != "intercept") & ~terms.str.startswith("mixing:")]
    clear = effects[(effects["q025"] > 0) | (effects["q975"] < 0)]
    basis = f"It rests on {people(view['actors'])}."
    if clear.empty:
        text = "Nothing that was measured clearly goes with who is tied to whom."
        return (
            [Candidate(Rank.NOTHING_CLEAR, job, text, f"{basis} {NOT_PROOF_OF_NONE}")] if len(effects) else []
        )
    ways = ("less likely", "more likely") if view["family"] == "binary" else ("weaker", "stronger")
    trust = f"The model is at least 95% sure of the direction. {basis} {NOT_THE_CAUSE}"
    clearest = clear.loc[(clear["mean"] / clear["sd"]).abs().sort_values(ascending=False).index]
    return [
        Candidate(Rank.STRUCTURE, job, f"A tie is {ways[int(mean > 0)]} with “{term}”.", trust, term)
        for term, mean in zip(clearest["term"].head(3), clearest["mean"], strict=False)
    ]


def _forest(view: View, coefficients: pd.DataFrame, peers: list[StoredNetwork]) -> list[Part]:
    """A forest plot of the effects by network, if there are any, beside the other fits of the same model."""
    from pathloom.analyses.ties import plots

    if coefficients.loc[coefficients["role"] == "coefficient", "network"].isna().all():
        return []
    fits = {view.stored_network.name: coefficients}
    for stored_network in peers:
        alike = all(stored_network.properties.get(name) == view[name] for name in ("job", "family", "title"))
        if (
            alike
            and stored_network.name not in fits
            and stored_network.properties["effects"] != view["effects"]
        ):
            other = with_draws(stored_nodes(view.database, stored_network, "Coefficient"))
            fits[stored_network.name] = other[enough_actors(other, view.min_actors)]
    return [
        Figure(
            plots.draw_forest(dict(sorted(fits.items()))),
            "Each network's effect, against the pooled one and its 95% band.",
        )
    ]


def _networks(view: View) -> list[Part]:
    """The latent spaces and the predictive checks of the networks that are large enough to show."""
    from pathloom.analyses.ties import plots

    positions = view.nodes("Position")
    checks = view.nodes("PredictiveCheck")
    small = positions.groupby("network")["index"].transform("size") < view.min_actors
    parts: list[Part] = []
    if hidden := positions.loc[small, "network"].nunique():
        parts.append(
            f"Networks of fewer than {view.min_actors} actors are in the fit, but not shown ({hidden:,})."
        )
    if "z1" in positions and not small.all():
        actors = positions[~small].rename(columns={"index": "actor"})
        ties = actors[["network", "actor", "tied_to"]].explode("tied_to").dropna()
        ties = ties.set_axis(["network", "sender", "receiver"], axis=1)
        caption = "Actors who lie close are likely to be tied. The frames of two networks are unrelated."
        parts.append(Figure(plots.draw_spaces(actors, ties), caption))
    if not checks.empty:
        caption = "A model that suits the networks leaves about one dot in twenty outside its bar."
        if view["family"] != "binary":
            caption += f" A tie is a value above {view['tie_above']:.3g}."
        shown = columns(
            checks, "network", "statistic", "observed", "q025", "median", "q975", "p", "converged"
        )
        parts += [
            Figure(plots.draw_checks(checks), caption),
            Table("predictive-checks", shown, shown=0, title="Each network beside the model's replicates"),
        ]
    return parts


def _comparison(view: View, peers: list[StoredNetwork]) -> list[Part]:
    """The ranking by WAIC of all fits of the same ties. It is shown once, with the last of them."""
    if len(peers) < 2 or peers[-1].name != view.stored_network.name or not view["waic"]:
        return []
    found = ranked(
        {
            stored_network.name: stored_criterion(view.database, stored_network, "waic")
            for stored_network in peers
        },
        "waic",
    )
    return [
        " ".join((found.headline(), *found.notes)),
        Table("model-comparison", found.to_frame(), title="The fits, ranked by WAIC"),
    ]
