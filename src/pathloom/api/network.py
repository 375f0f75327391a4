"""Build a network from a file, a frame or events, with no database."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack, cast, overload

from numpy.typing import NDArray

from pathloom.analyses.core.options import several
from pathloom.analyses.core.result import Grouped, Result, warned
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.surveys import CorrelationMatrix, Survey
from pathloom.analyses.network.build import build
from pathloom.analyses.network.model import MixedNetwork, Network
from pathloom.analyses.network.options import HtnaDefaults, NetworkOptions, WtnaOptions
from pathloom.analyses.network.splitting import CLUSTER
from pathloom.analyses.surveys.options import METHODS as SURVEY_METHODS
from pathloom.analyses.surveys.options import AssociationOptions
from pathloom.api.checks import refuse_reading_again, split_options
from pathloom.api.events import TABLE_KEYWORDS, read_events, with_tables
from pathloom.api.keywords import (
    Dates,
    EventKeywords,
    Groups,
    Names,
    SplitKeywords,
    SurveyKeywords,
    with_keywords,
)
from pathloom.api.public import wrong_input
from pathloom.errors import InputError
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.surveys.options import SurveyOptions
from pathloom.loaders.tables.sources import Source
from pathloom.service.engine.spellings import spelled_out

if TYPE_CHECKING:
    from pathloom.analyses.surveys.model import AssociationNetwork

SingleMethod: TypeAlias = Literal[
    "relative",
    "tna",
    "frequency",
    "ftna",
    "attention",
    "atna",
    "co_occurrence",
    "cooccurrence",
    "co-occurrence",
    "cna",
]
EventMethod: TypeAlias = SingleMethod | Literal["mixed"]
SurveyMethod: TypeAlias = Literal[
    "glasso", "EBICglasso", "ebicglasso", "pcor", "partial", "cor", "correlation"
]
WindowMethod: TypeAlias = Literal["transition", "cooccurrence", "both"]
WeightType: TypeAlias = Literal["frequency", "relative"]

_ESTIMATOR_OF = {"transition": "frequency", "cooccurrence": "co_occurrence", "both": "mixed"}


@overload
def build_network(
    data: Events | Source, method: SingleMethod = ..., **options: Unpack[EventKeywords]
) -> Network: ...
@overload
def build_network(
    data: Events | Source, method: Literal["mixed"], **options: Unpack[EventKeywords]
) -> MixedNetwork: ...
@overload
def build_network(
    data: Events | Source,
    method: EventMethod = ...,
    *,
    by: Groups,
    split_at: Dates = ...,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def build_network(
    data: Events | Source,
    method: EventMethod = ...,
    *,
    group: Groups,
    split_at: Dates = ...,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def build_network(
    data: Events | Source,
    method: EventMethod = ...,
    *,
    split_at: Dates,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def build_network(
    data: Events | Source,
    method: EventMethod = ...,
    *,
    phases: int,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def build_network(
    data: Survey | CorrelationMatrix | Source | NDArray[Any],
    method: SurveyMethod,
    **options: Unpack[SurveyKeywords],
) -> "AssociationNetwork": ...
@overload
def build_network(
    data: Survey | CorrelationMatrix | Source | NDArray[Any],
    method: SurveyMethod,
    *,
    by: Names,
    **options: Unpack[SurveyKeywords],
) -> "Grouped[AssociationNetwork]": ...
@overload
def build_network(
    data: Survey | CorrelationMatrix | Source | NDArray[Any],
    method: SurveyMethod,
    *,
    group: Names,
    **options: Unpack[SurveyKeywords],
) -> "Grouped[AssociationNetwork]": ...
@with_keywords(
    [EventKeywords, SplitKeywords, SurveyKeywords],
    SurveyOptions,
    AssociationOptions,
    ReadOptions,
    NetworkOptions,
)
def build_network(
    data: Events | Survey | CorrelationMatrix | Source | NDArray[Any],
    method: EventMethod | SurveyMethod = "relative",
    **options: Any,
) -> "Network | AssociationNetwork | Grouped[Network] | Grouped[AssociationNetwork]":
    """Build a network of the transitions in a log, or of the associations in a survey.

    The methods glasso, pcor and cor take a survey, with the options of `read_survey` and variables,
    correlation, gamma, n_lambda, lambda_min_ratio, refit, independent_rows, threshold, where, by and cuts.
    The other methods take events. To read the time at which each event ended, call `read_events` first:
    here, `end` adds a final state.

    Parameters
    ----------
    data
        A file, a frame or a list of sequences, with the options that say how to read it. Or what
        `read_events` or `read_survey` returned, without those options.
    layout
        Another name for `format`.
    group
        Another name for `by`. Either may also be the clusters that `build_clusters` or `build_mmm` found.
    actors, actors_id, actors_columns, actors_encoding, actors_delimiter, actors_sheet, courses, enrolments
        Tables of facts, such as grades, as in `read_events`.

    Returns
    -------
    Network
        From events. `weights` is states × states, with the source in the row and the target in the column.
        `to_frame()` has a row for each edge. No transition crosses from one sequence to the next.
    MixedNetwork
        With the method mixed: a `transition` network and a `cooccurrence` network.
    AssociationNetwork
        From a survey. Its states are the variables, and its `weights` are symmetric.
    Grouped
        With `by`, `split_at` or `phases`: a mapping from each group's name to its network.

    Examples
    --------
    >>> import pathloom
    >>> net = pathloom.build_network([["plan", "work", "work", "check"], ["plan", "work", "check", "plan"]])
    >>> net.states
    ('check', 'plan', 'work')
    >>> net.weights.round(2).tolist()
    [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.67, 0.0, 0.33]]

    >>> log = pathloom.simulate_course(students=40)
    >>> list(pathloom.build_network(log, actor="student", action="activity", time="time", by="group"))
    ['control', 'prompted']
    """
    options = spelled_out(options) | {"method": method}
    if str(method).lower() in SURVEY_METHODS:
        from pathloom.api.surveys import association_network  # it loads the lasso, which events do not need

        return association_network(data, options)
    return _network_of_events("build_network", data, options)


@overload
def wtna(
    data: Events | Source,
    method: Literal["transition", "cooccurrence"] = ...,
    *,
    type: WeightType = ...,
    **options: Unpack[EventKeywords],
) -> Network: ...
@overload
def wtna(
    data: Events | Source,
    method: Literal["both"],
    *,
    type: WeightType = ...,
    **options: Unpack[EventKeywords],
) -> MixedNetwork: ...
@overload
def wtna(
    data: Events | Source,
    method: WindowMethod = ...,
    *,
    type: WeightType = ...,
    by: Groups,
    split_at: Dates = ...,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def wtna(
    data: Events | Source,
    method: WindowMethod = ...,
    *,
    type: WeightType = ...,
    group: Groups,
    split_at: Dates = ...,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def wtna(
    data: Events | Source,
    method: WindowMethod = ...,
    *,
    type: WeightType = ...,
    split_at: Dates,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def wtna(
    data: Events | Source,
    method: WindowMethod = ...,
    *,
    type: WeightType = ...,
    phases: int,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@with_keywords([EventKeywords, SplitKeywords], ReadOptions, NetworkOptions, WtnaOptions)
def wtna(
    data: Events | Source,
    method: WindowMethod = "transition",
    *,
    type: WeightType = "frequency",
    **options: Any,
) -> Network | Grouped[Network]:
    """Build a network from one-hot data, in which several states can be present in one step.

    The steps are summed in windows. A transition is a pair of states in neighbouring windows, and a
    co-occurrence is a pair within one window.

    Parameters
    ----------
    data
        A file or a frame with a row for each step and a column of 0 and 1 for each state. Or what
        `read_events` returned.
    layout
        Another name for `format`, which is onehot here unless it is given.
    group
        Another name for `by`. Either may also be the clusters that `build_clusters` or `build_mmm` found.
    actors, actors_id, actors_columns, actors_encoding, actors_delimiter, actors_sheet, courses, enrolments
        Tables of facts, such as grades, as in `read_events`.

    Returns
    -------
    Network
        `weights` is states × states, with the source in the row. Counts of co-occurrence are symmetric.
    MixedNetwork
        With the method both: a `transition` network and a `cooccurrence` network.
    Grouped
        With `by`, `split_at` or `phases`: a mapping from each group's name to its network.

    Examples
    --------
    >>> import pandas as pd
    >>> import pathloom
    >>> steps = pd.DataFrame({"student": "s1", "ask": [1, 0, 0, 0], "explain": [1, 1, 0, 1]})
    >>> net = pathloom.wtna(steps, actor="student", window=2)
    >>> net.states, net.weights.tolist()
    (('ask', 'explain'), [[0.0, 1.0], [0.0, 2.0]])
    """
    chosen = WtnaOptions(method=method, type=type)
    options = {"window": chosen.window} | spelled_out(options) | {"method": _ESTIMATOR_OF[chosen.method]}
    if not isinstance(data, Events):
        options.setdefault("format", "onehot")
    if chosen.type == "relative":
        options["scaling"] = ("normalize", *NetworkOptions(scaling=options.get("scaling", ())).scaling)
    return _network_of_events("wtna", data, options)


@overload
def build_htna(
    data: Events | Source, method: SingleMethod = ..., **options: Unpack[EventKeywords]
) -> Network: ...
@overload
def build_htna(
    data: Events | Source, method: Literal["mixed"], **options: Unpack[EventKeywords]
) -> MixedNetwork: ...
@overload
def build_htna(
    data: Events | Source,
    method: EventMethod = ...,
    *,
    by: Groups,
    split_at: Dates = ...,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def build_htna(
    data: Events | Source,
    method: EventMethod = ...,
    *,
    group: Groups,
    split_at: Dates = ...,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def build_htna(
    data: Events | Source,
    method: EventMethod = ...,
    *,
    split_at: Dates,
    phases: int | None = ...,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@overload
def build_htna(
    data: Events | Source,
    method: EventMethod = ...,
    *,
    phases: int,
    **options: Unpack[EventKeywords],
) -> Grouped[Network]: ...
@with_keywords([EventKeywords, SplitKeywords], ReadOptions, NetworkOptions, HtnaDefaults)
def build_htna(
    data: Events | Source, method: EventMethod = "relative", **options: Any
) -> Network | Grouped[Network]:
    """Build a heterogeneous network, in which each state belongs to one type of actor, such as human or AI.

    This is `build_network` with the column names of the R package htna as its defaults.

    Parameters
    ----------
    data
        A file or a frame with a row for each event, or what `read_events` returned.
    layout
        Another name for `format`.
    group
        Another name for `by`. Either may also be the clusters that `build_clusters` or `build_mmm` found.
    actors, actors_id, actors_columns, actors_encoding, actors_delimiter, actors_sheet, courses, enrolments
        Tables of facts, such as grades, as in `read_events`.

    Returns
    -------
    Network
        As from `build_network`. `node_types` maps each state to its type of actor.
    MixedNetwork
        With the method mixed: a `transition` network and a `cooccurrence` network.
    Grouped
        With `by`, `split_at` or `phases`: a mapping from each group's name to its network.

    Examples
    --------
    >>> import pandas as pd
    >>> import pathloom
    >>> chat = pd.DataFrame({"session_id": [1, 1, 2, 2], "order_in_session": [1, 2, 1, 2]})
    >>> chat["code"] = ["ask", "answer", "answer", "ask"]
    >>> chat["actor_type"] = ["human", "AI", "AI", "human"]
    >>> pathloom.build_htna(chat).node_types
    {'ask': 'human', 'answer': 'AI'}
    """
    unused: list[str] = []
    if "node_types" in options:
        unused += ["actor_type"]
    if str(options.get("time")).casefold() != "none":  # None and "none" both mean no times
        unused += ["order"]
    if isinstance(data, Events):
        unused += ["actor", "action", "order", "time"]
    defaults = {name: value for name, value in HtnaDefaults() if name not in unused}
    return _network_of_events("build_htna", data, defaults | spelled_out(options) | {"method": method})


def _network_of_events(function: str, data: object, options: Mapping[str, Any]) -> Network | Grouped[Network]:
    """Read the data unless they are events already, and build their network."""
    joining = {name: value for name, value in options.items() if name in TABLE_KEYWORDS}
    options = {name: value for name, value in options.items() if name not in joining}
    by = [options["by"]] if isinstance(options.get("by"), Result) else [*several(options.get("by"))]
    found = [one for one in by if isinstance(one, Result)]
    options["by"] = [CLUSTER if isinstance(one, Result) else one for one in by]
    building, reading = split_options(options, NetworkOptions, ReadOptions)
    chosen = NetworkOptions(**building)
    if isinstance(data, Survey | CorrelationMatrix):
        raise InputError(
            f"The method {chosen.method} takes events, not a survey. For a survey, call build_network with "
            "the method glasso, pcor or cor."
        )
    if isinstance(data, Events):
        refuse_reading_again(reading, "read_events")
        events = data
    elif data is None or isinstance(data, Result):
        raise wrong_input(function, "events, a file or a frame", data)
    else:
        events = read_events(cast(Source, data), **reading, gap=chosen.gap)
    events = with_tables(events, **joining)
    if not found:
        return warned(build(events, chosen))
    from pathloom.analyses.clusters.grouping import build_by_cluster
    from pathloom.analyses.clusters.partition import Partition

    if len(found) > 1 or not isinstance(found[0], Partition):
        raise wrong_input("by", "columns, and one result of build_clusters or build_mmm", found[-1])
    return warned(build_by_cluster(events, chosen, found[0]))
