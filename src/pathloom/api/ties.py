"""Read, model and simulate the ties within many networks, such as the advice networks of schools."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import pandas as pd
from numpy.typing import NDArray

from pathloom.analyses.core.result import warn, warned
from pathloom.analyses.data.ties import Ties
from pathloom.analyses.ties.comparison import ModelComparison, compare
from pathloom.analyses.ties.fit import MultilevelFit, fit_model, labelled
from pathloom.analyses.ties.models import MODELS
from pathloom.analyses.ties.options import (
    Criterion,
    Effects,
    Family,
    HlsmOptions,
    HmmsbmOptions,
    ModelOptions,
    P2Options,
    SimulationOptions,
    SrmOptions,
)
from pathloom.analyses.ties.simulation import Simulation, simulate
from pathloom.api.checks import refuse_reading_again
from pathloom.api.public import chosen, given, named_by_text, public, require, wrong_input
from pathloom.errors import InputError, unknown
from pathloom.loaders.tables.sources import Source
from pathloom.loaders.ties.combine import combined
from pathloom.loaders.ties.options import TieOptions
from pathloom.loaders.ties.read import read_parts
from pathloom.service.database.home import pseudonym_key

TieSource: TypeAlias = Source | NDArray[Any] | Mapping[Any, Source | NDArray[Any]]
"""A file, a frame or a matrix; or several, in a list or by the name of their network."""


@public(TieOptions)
def read_ties(
    data: TieSource,
    /,
    *,
    nodes: Source | None = None,
    networks: Source | None = None,
    pairs: Mapping[str, TieSource] | None = None,
    network: str | None = None,
    sender: str | None = None,
    receiver: str | None = None,
    tie: str | None = None,
    node: str | None = None,
    covariate: str | None = None,
    header: bool = True,
    skip_unreadable: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    sheet: str | None = None,
    exact_labels: bool = False,
    pseudonymise: bool | None = None,
) -> Ties:
    """Read who is tied to whom in each of many networks.

    Columns with obvious names, such as network, school, sender, receiver and tie, need no option.

    Parameters
    ----------
    data
        An edge list, a table of pairs, or adjacency matrices with the sender in the row. Several files,
        frames or matrices are given in a list, or by the name of their network.
    nodes
        A table of the actors, with their network, their id and their attributes. It also adds the actors
        who have no ties.
    networks
        A table of the networks, with covariates such as a treatment.
    pairs
        Further covariates of the pairs, by name. Each is given as matrices, or as a list with that column.

    Returns
    -------
    Ties
        `to_frame()` has a row for each listed pair, and `nodes()` one for each actor. An empty tie is
        missing (NaN), which is not the same as 0. Ties of actors with themselves are set aside.

    Examples
    --------
    >>> import pandas as pd
    >>> import pathloom
    >>> advice = pd.DataFrame({"school": "North", "sender": ["Ada", "Ben"], "receiver": ["Ben", "Cy"]})
    >>> pathloom.read_ties(advice).to_frame()
      network sender receiver  tie
    0   North    Ada      Ben  1.0
    1   North    Ben       Cy  1.0
    """
    ties = _read(locals())
    warn(ties.notes)
    return ties


@public(HlsmOptions, TieOptions)
def fit_hlsm(
    data: Ties | TieSource,
    /,
    *,
    nodes: Source | None = None,
    networks: Source | None = None,
    pairs: Mapping[str, TieSource] | None = None,
    network_covariates: str | Sequence[str] = (),
    absent: Literal["zero", "missing"] | None = None,
    standardize: bool = False,
    center: bool = True,
    covariates: str | Sequence[str] = (),
    sender_covariates: str | Sequence[str] = (),
    receiver_covariates: str | Sequence[str] = (),
    same: str | Sequence[str] = (),
    difference: str | Sequence[str] = (),
    effects: Effects = "auto",
    intercept: float | None = None,
    coefficient_mean: float | None = None,
    coefficient_variance: float | None = None,
    between_prior: tuple[float, float] | None = None,
    variance_prior: tuple[float, float] | None = None,
    family: Family = "binary",
    directed: bool = True,
    dimensions: int = 2,
    sender_effects: bool = False,
    receiver_effects: bool = False,
    blocks: int | None = None,
    block_by: str | None = None,
    exposure: str | None = None,
    priors: Literal["weak", "classic"] = "weak",
    position_prior: tuple[float, float] | None = None,
    position_variance: float | None = None,
    seed: int | None = None,
    chains: int = 4,
    warmup: int = 500,
    iterations: int = 1000,
    max_iterations: int = 50000,
    max_rhat: float = 1.01,
    min_ess: float = 400,
    network: str | None = None,
    sender: str | None = None,
    receiver: str | None = None,
    tie: str | None = None,
    node: str | None = None,
    covariate: str | None = None,
    header: bool = True,
    skip_unreadable: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    sheet: str | None = None,
    exact_labels: bool = False,
    pseudonymise: bool | None = None,
) -> MultilevelFit:
    """Fit the hierarchical latent space model to the ties of many networks, such as schools.

    A tie depends on covariates, and on the distance between its two actors in an unobserved space, which
    accounts for ties that come in clusters. Ties may be binary, continuous, ordinal or counts.

    Parameters
    ----------
    data
        What `read_ties` returned, or else files, frames or matrices, with the options of `read_ties`.
    nodes
        A table of the actors, with their network, their id and their attributes. It also adds the actors
        who have no ties.
    networks
        A table of the networks, with covariates such as a treatment.
    pairs
        Further covariates of the pairs, by name. Each is given as matrices, or as a list with that column.

    Returns
    -------
    MultilevelFit
        `to_frame()` has a row for each parameter, with its posterior mean and its 95% interval from `q025`
        to `q975`. Rely on it only if `converged` is true.
        For binary ties the coefficients are log odds. `actors()` has the positions.

    References
    ----------
    Sweet, Thomas and Junker (2013).

    Examples
    --------
    These chains are far too short for results that you will report.

    >>> import pathloom
    >>> ties = pathloom.simulate_ties("hlsm", same="grade", networks=4, actors=8, seed=1).ties
    >>> short = dict(chains=2, warmup=50, max_iterations=50, seed=1)
    >>> fit = pathloom.fit_hlsm(ties, same="grade", **short)
    >>> fit.to_frame().index.tolist()
    ['intercept', 'same_grade', 'position_variance', 'loglik']
    """
    return _fit(HlsmOptions, locals())


@public(HmmsbmOptions, TieOptions)
def fit_hmmsbm(
    data: Ties | TieSource,
    /,
    *,
    nodes: Source | None = None,
    networks: Source | None = None,
    pairs: Mapping[str, TieSource] | None = None,
    network_covariates: str | Sequence[str] = (),
    absent: Literal["zero", "missing"] | None = None,
    standardize: bool = False,
    center: bool = True,
    groups: int = 3,
    directed: bool = True,
    coefficient_mean: float = 0,
    coefficient_variance: float = 4,
    effects: Literal["auto", "fixed", "intercept"] = "auto",
    between_prior: tuple[float, float] = (2, 1),
    within_prior: tuple[float, float] = (3, 1),
    across_prior: tuple[float, float] = (1, 10),
    share_prior: float = 5,
    seed: int | None = None,
    chains: int = 4,
    warmup: int = 500,
    iterations: int = 1000,
    max_iterations: int = 50000,
    max_rhat: float = 1.01,
    min_ess: float = 400,
    network: str | None = None,
    sender: str | None = None,
    receiver: str | None = None,
    tie: str | None = None,
    node: str | None = None,
    covariate: str | None = None,
    header: bool = True,
    skip_unreadable: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    sheet: str | None = None,
    exact_labels: bool = False,
    pseudonymise: bool | None = None,
) -> MultilevelFit:
    """Fit the hierarchical mixed membership block model to the binary ties of many networks.

    Each actor has a share in each group of its network. Covariates of the networks, such as a treatment,
    act on how mixed those shares are.

    Parameters
    ----------
    data
        What `read_ties` returned, or else files, frames or matrices, with the options of `read_ties`.
    nodes
        A table of the actors, with their network, their id and their attributes. It also adds the actors
        who have no ties.
    networks
        A table of the networks, with covariates such as a treatment.
    pairs
        Further covariates of the pairs, by name. Each is given as matrices, or as a list with that column.

    Returns
    -------
    MultilevelFit
        `to_frame()` has a row for each parameter, with its posterior mean and its 95% interval from `q025`
        to `q975`. Rely on it only if `converged` is true.
        A positive `mixing:treated` means that the groups of treated networks are less insular.

    References
    ----------
    Sweet, Thomas and Junker (2014).

    Examples
    --------
    These chains are far too short for results that you will report.

    >>> import pathloom
    >>> ties = pathloom.simulate_ties("hmmsbm", groups=2, networks=4, actors=8, seed=1).ties
    >>> short = dict(chains=2, warmup=50, max_iterations=50, seed=1)
    >>> fit = pathloom.fit_hmmsbm(ties, groups=2, **short)
    >>> fit.to_frame().filter(like="probability", axis=0).index.tolist()
    ['within_probability', 'across_probability']
    """
    return _fit(HmmsbmOptions, locals())


@public(P2Options, TieOptions)
def fit_p2(
    data: Ties | TieSource,
    /,
    *,
    nodes: Source | None = None,
    networks: Source | None = None,
    pairs: Mapping[str, TieSource] | None = None,
    network_covariates: str | Sequence[str] = (),
    absent: Literal["zero", "missing"] | None = None,
    standardize: bool = False,
    center: bool = True,
    covariates: str | Sequence[str] = (),
    sender_covariates: str | Sequence[str] = (),
    receiver_covariates: str | Sequence[str] = (),
    same: str | Sequence[str] = (),
    difference: str | Sequence[str] = (),
    effects: Effects = "intercept",
    intercept: float | None = None,
    coefficient_mean: float | None = None,
    coefficient_variance: float | None = None,
    between_prior: tuple[float, float] | None = None,
    variance_prior: tuple[float, float] | None = None,
    reciprocity_covariates: str | Sequence[str] = (),
    seed: int | None = None,
    chains: int = 4,
    warmup: int = 500,
    iterations: int = 1000,
    max_iterations: int = 50000,
    max_rhat: float = 1.01,
    min_ess: float = 400,
    network: str | None = None,
    sender: str | None = None,
    receiver: str | None = None,
    tie: str | None = None,
    node: str | None = None,
    covariate: str | None = None,
    header: bool = True,
    skip_unreadable: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    sheet: str | None = None,
    exact_labels: bool = False,
    pseudonymise: bool | None = None,
) -> MultilevelFit:
    """Fit the multilevel p2 model to the directed binary ties of many networks.

    The two ties of a pair are one outcome. The model has a term for reciprocity, and correlated effects of
    each actor as a sender and as a receiver.

    Parameters
    ----------
    data
        What `read_ties` returned, or else files, frames or matrices, with the options of `read_ties`.
    nodes
        A table of the actors, with their network, their id and their attributes. It also adds the actors
        who have no ties.
    networks
        A table of the networks, with covariates such as a treatment.
    pairs
        Further covariates of the pairs, by name. Each is given as matrices, or as a list with that column.

    Returns
    -------
    MultilevelFit
        `to_frame()` has a row for each parameter, with its posterior mean and its 95% interval from `q025`
        to `q975`. Rely on it only if `converged` is true.
        The coefficients are log odds. `actors()` has the sender and receiver effects.

    Examples
    --------
    These chains are far too short for results that you will report.

    >>> import pathloom
    >>> ties = pathloom.simulate_ties("p2", networks=4, actors=8, seed=1).ties
    >>> short = dict(chains=2, warmup=50, max_iterations=50, seed=1)
    >>> fit = pathloom.fit_p2(ties, **short)
    >>> fit.to_frame().filter(like="mean:", axis=0).index.tolist()
    ['mean:intercept', 'mean:reciprocity']
    """
    return _fit(P2Options, locals())


@public(SrmOptions, TieOptions)
def fit_srm(
    data: Ties | TieSource,
    /,
    *,
    nodes: Source | None = None,
    networks: Source | None = None,
    pairs: Mapping[str, TieSource] | None = None,
    network_covariates: str | Sequence[str] = (),
    absent: Literal["zero", "missing"] | None = None,
    standardize: bool = False,
    center: bool = True,
    covariates: str | Sequence[str] = (),
    sender_covariates: str | Sequence[str] = (),
    receiver_covariates: str | Sequence[str] = (),
    same: str | Sequence[str] = (),
    difference: str | Sequence[str] = (),
    effects: Effects = "intercept",
    intercept: float | None = None,
    coefficient_mean: float | None = None,
    coefficient_variance: float | None = None,
    between_prior: tuple[float, float] | None = None,
    variance_prior: tuple[float, float] | None = None,
    seed: int | None = None,
    chains: int = 4,
    warmup: int = 500,
    iterations: int = 1000,
    max_iterations: int = 50000,
    max_rhat: float = 1.01,
    min_ess: float = 400,
    network: str | None = None,
    sender: str | None = None,
    receiver: str | None = None,
    tie: str | None = None,
    node: str | None = None,
    covariate: str | None = None,
    header: bool = True,
    skip_unreadable: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    sheet: str | None = None,
    exact_labels: bool = False,
    pseudonymise: bool | None = None,
) -> MultilevelFit:
    """Fit the multilevel social relations model to directed continuous ties, such as peer ratings.

    The model splits the variance of the ties among the network, the sender, the receiver and the pair.

    Parameters
    ----------
    data
        What `read_ties` returned, or else files, frames or matrices, with the options of `read_ties`.
    nodes
        A table of the actors, with their network, their id and their attributes. It also adds the actors
        who have no ties.
    networks
        A table of the networks, with covariates such as a treatment.
    pairs
        Further covariates of the pairs, by name. Each is given as matrices, or as a list with that column.

    Returns
    -------
    MultilevelFit
        `to_frame()` has a row for each parameter, with its posterior mean and its 95% interval from `q025`
        to `q975`. Rely on it only if `converged` is true.
        The four shares of the variance are named `share:sender` and so on.

    Examples
    --------
    These chains are far too short for results that you will report.

    >>> import pathloom
    >>> ties = pathloom.simulate_ties("srm", networks=4, actors=8, seed=1).ties
    >>> short = dict(chains=2, warmup=50, max_iterations=50, seed=1)
    >>> fit = pathloom.fit_srm(ties, **short)
    >>> fit.to_frame().filter(like="share:", axis=0).index.tolist()
    ['share:network', 'share:sender', 'share:receiver', 'share:dyad']
    """
    return _fit(SrmOptions, locals())


@public(SimulationOptions)
def simulate_ties(
    model: Literal["hlsm", "hmmsbm", "p2", "srm"] = "hlsm",
    truth: Mapping[str, float] | pd.Series | None = None,
    *,
    like: Ties | None = None,
    networks: int = 10,
    actors: int = 20,
    levels: int = 4,
    seed: int | None = None,
    network_covariates: str | Sequence[str] | None = None,
    absent: Literal["zero", "missing"] | None = None,
    standardize: bool | None = None,
    center: bool | None = None,
    covariates: str | Sequence[str] | None = None,
    sender_covariates: str | Sequence[str] | None = None,
    receiver_covariates: str | Sequence[str] | None = None,
    same: str | Sequence[str] | None = None,
    difference: str | Sequence[str] | None = None,
    effects: Effects | None = None,
    intercept: float | None = None,
    coefficient_mean: float | None = None,
    coefficient_variance: float | None = None,
    between_prior: tuple[float, float] | None = None,
    variance_prior: tuple[float, float] | None = None,
    family: Family | None = None,
    directed: bool | None = None,
    dimensions: int | None = None,
    sender_effects: bool | None = None,
    receiver_effects: bool | None = None,
    blocks: int | None = None,
    block_by: str | None = None,
    exposure: str | None = None,
    priors: Literal["weak", "classic"] | None = None,
    position_prior: tuple[float, float] | None = None,
    position_variance: float | None = None,
    reciprocity_covariates: str | Sequence[str] | None = None,
    groups: int | None = None,
    within_prior: tuple[float, float] | None = None,
    across_prior: tuple[float, float] | None = None,
    share_prior: float | None = None,
    chains: int | None = None,
    warmup: int | None = None,
    iterations: int | None = None,
    max_iterations: int | None = None,
    max_rhat: float | None = None,
    min_ess: float | None = None,
) -> Simulation:
    """Draw networks from a model of ties, to plan a study or to check that a fit finds a known truth.

    The model is described by the keywords of its fit, such as those of `fit_hlsm`. A keyword that is None
    has that model's default, and a keyword of another model is refused.

    Parameters
    ----------
    model
        The model to draw from.
    truth
        The values of parameters, by the names that a fit gives them. The rest are drawn from their priors.
    like
        Ties from `read_ties`, whose actors and covariates are used. Without them, these are made up.
    seed
        The same seed gives the same networks. Default: a new one.
    covariates, sender_covariates, receiver_covariates, same, difference, network_covariates
        The columns that act on the ties. Without `like`, a column is made up for each name.
    reciprocity_covariates, exposure, standardize, center
        The covariates that act on reciprocity, the exposure of counts, and how covariates are scaled.
    family, directed, effects, intercept
        The kind of tie, how coefficients vary over networks, and a value at which to hold the intercept.
    dimensions, sender_effects, receiver_effects, blocks, block_by, groups
        The unobserved structure: a latent space, effects of actors, and groups of actors.
    priors, coefficient_mean, coefficient_variance, between_prior, variance_prior
        The priors from which coefficients and variances are drawn, unless `truth` sets them.
    position_prior, position_variance, within_prior, across_prior, share_prior
        The priors of the latent space, and of the groups of the mixed membership model.
    absent, chains, warmup, iterations, max_iterations, max_rhat, min_ess
        These change nothing here. They are accepted so that a simulation and its fit can share keywords.

    Returns
    -------
    Simulation
        `ties` lists every pair, and can be fitted. `truth` has the value of every parameter.

    Examples
    --------
    >>> import pathloom
    >>> made = pathloom.simulate_ties("hlsm", {"same_grade": 1.5}, same="grade", networks=2, actors=5, seed=1)
    >>> len(made.to_frame()), float(made.truth["same_grade"])
    (40, 1.5)
    """
    arguments = locals()
    if require("simulate_ties", model, str, "the name of a model, such as 'hlsm'") not in MODELS:
        raise unknown("model", model, MODELS)
    if like is not None and not isinstance(like, Ties):
        raise wrong_input("like", "what read_ties returns", like)
    if truth is not None and not isinstance(truth, Mapping | pd.Series):
        raise wrong_input("truth", "the values of parameters by name", truth)
    of_models = {name for kind in MODELS.values() for name in kind.options.model_fields}
    terms = {name: value for name, value in arguments.items() if name in of_models and value is not None}
    size = chosen(SimulationOptions, arguments)
    return simulate(like, dict({} if truth is None else truth), MODELS[model].options(**terms), size)


@public()
def compare_models(
    fits: Mapping[str, MultilevelFit] | Sequence[MultilevelFit], *, criterion: Criterion = "waic"
) -> ModelComparison:
    """Rank fits of the same ties by how well they would predict a pair of actors that they had not seen.

    Parameters
    ----------
    fits
        Two or more fits, such as those of `fit_hlsm`, by name or in a list. In a list they are named by
        their `effects`.
    criterion
        How predictions are scored: by WAIC, or by leave-one-out cross-validation (PSIS-LOO), which is slower
        and more robust. Both leave out the two directions of a pair together.

    Returns
    -------
    ModelComparison
        `to_frame()` has a row for each fit, with the best first. `elpd` is the expected log predictive
        density, of which more is better. A `difference` from the best that is within twice its
        `difference_se` does not tell two fits apart.

    Examples
    --------
    >>> import pathloom
    >>> truth = {"intercept": -2, "same_grade": 4}
    >>> ties = pathloom.simulate_ties("hlsm", truth, same="grade", dimensions=0, actors=8, seed=1).ties
    >>> short = dict(dimensions=0, chains=2, warmup=50, max_iterations=50, seed=1)
    >>> plain = pathloom.fit_hlsm(ties, **short)
    >>> by_grade = pathloom.fit_hlsm(ties, same="grade", **short)
    >>> pathloom.compare_models({"plain": plain, "by grade": by_grade}).to_frame()["model"].tolist()
    ['by grade', 'plain']
    """
    if criterion not in ("waic", "loo"):
        raise unknown("criterion", criterion, ("waic", "loo"))
    wanted = "fits, such as those of fit_hlsm, in a list or by name"
    if isinstance(fits, MultilevelFit):
        raise InputError(f"compare_models takes at least 2 {wanted}.")
    if not isinstance(fits, Mapping | Sequence):
        raise wrong_input("compare_models", wanted, fits)
    for fit in fits.values() if isinstance(fits, Mapping) else fits:
        require("compare_models", fit, MultilevelFit, wanted)
    named = named_by_text("compare_models", fits) if isinstance(fits, Mapping) else labelled(list(fits))
    return warned(compare(named, criterion))


def _read(arguments: Mapping[str, Any]) -> Ties:
    """The ties that a function's `data`, `nodes`, `networks` and `pairs` hold, from its `locals()`."""
    options = chosen(TieOptions, arguments)
    pairs = {} if arguments["pairs"] is None else arguments["pairs"]
    if not isinstance(pairs, Mapping):
        raise wrong_input("pairs", "a mapping from the name of each covariate to its values", pairs)
    tables = [arguments[name] for name in ("data", "nodes", "networks") if arguments[name] is not None]
    parts = read_parts(tables, options, pseudonym_key)
    for name, source in pairs.items():
        parts += read_parts([source], options.but(covariate=name), pseudonym_key)
    if not parts:
        raise InputError("No ties were given. Give an edge list, a table of pairs or adjacency matrices.")
    records, notes = combined(parts)
    return records.to_ties(notes)


def _fit(declared: type[ModelOptions], arguments: Mapping[str, Any]) -> MultilevelFit:
    """The fit that a function's `locals()` ask for. Files, frames and matrices are read first."""
    options = chosen(declared, arguments)
    if not isinstance(arguments["data"], Ties):
        return warned(fit_model(_read(arguments), options))
    tables = [name for name in ("nodes", "networks", "pairs") if arguments[name] is not None]
    refuse_reading_again([*given(arguments, TieOptions), *tables], "read_ties")
    return warned(fit_model(arguments["data"], options))
