"""The keywords of `build_network`, `wtna` and `build_htna`, written once for all of their overloads.

A function takes them as `**options: Unpack[EventKeywords]`, which editors and type checkers expand.
`with_keywords` expands them for `help` too. A test holds them to the options classes.
"""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, ParamSpec, TypeAlias, TypedDict, TypeVar, get_type_hints

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Result
from pathloom.analyses.network.options import Scaling
from pathloom.api.events import Column, Columns, Gap, Labels, Layout
from pathloom.api.public import default_of, public
from pathloom.loaders.tables.sources import Source

P = ParamSpec("P")
T = TypeVar("T")

Names: TypeAlias = str | Sequence[str]
Groups: TypeAlias = str | Result | Sequence[str | Result]
"""Columns, or clusters."""
Dates: TypeAlias = str | date | Sequence[str | date]


class CommonKeywords(TypedDict, total=False):
    """The keywords that both events and surveys take."""

    threshold: float
    where: Names | Mapping[str, Any]
    cuts: float | Sequence[float]
    actor: Columns
    columns: Columns
    keep: Columns
    missing: Labels
    header: bool
    exact_labels: bool
    pseudonymise: bool | None
    skip_unreadable: bool
    encoding: str
    delimiter: str | None
    sheet: str | int | None


class EventKeywords(CommonKeywords, total=False):
    """The keywords of a network of events, apart from those that split it into groups."""

    # Reading a file or a frame
    action: Column | None
    time: Column | None
    session: Columns
    order: Column | None
    row_order: Literal["auto", "oldest-first", "newest-first"]
    course: Column | None
    event_id: Column | None
    attr: Columns
    format: Layout
    layout: Layout
    separator: str | None
    fill_down: bool | None
    one_stream: bool
    timezone: str
    date_order: Literal["auto", "dmy", "mdy", "ymd"]
    time_format: str | None
    time_unit: Literal["auto", "s", "ms", "us", "ns", "min", "h", "d", "excel"]
    language: str | None
    drop_missing: bool | None
    collapse_repeats: bool | None
    keep_system: bool
    lifecycle: str
    verb_ids: bool

    # Joining tables of facts
    actors: Source | None
    actors_id: Names | None
    actors_columns: Names
    actors_encoding: str | None
    actors_delimiter: str | None
    actors_sheet: str | int | None
    courses: Source | None
    enrolments: Source | None

    # Choosing the events and their states
    gap: Gap
    since: str | date | None
    until: str | date | None
    states: Mapping[str, str] | Sequence[str] | str | os.PathLike[str]
    unmapped: Literal["keep", "drop", "error"]
    state_list: Names
    min_length: int
    keep_staff: bool
    actor_type: str | None
    node_types: Mapping[str, str] | str | os.PathLike[str]
    disambiguate: bool
    phase_unit: str

    # Weighing the edges
    lambda_: float
    direction: Literal["forward", "backward", "both"]
    window: int | None
    mode: Literal["non-overlapping", "overlapping"]
    start: bool
    end: bool
    weighted: bool
    scaling: Scaling | Sequence[Scaling]


class SurveyKeywords(CommonKeywords, total=False):
    """The keywords of a network of associations in a survey, apart from those that split it into groups."""

    levels: Names
    n: int | None
    variables: Names
    correlation: Literal["pearson", "spearman", "kendall"]
    gamma: float
    n_lambda: int
    lambda_min_ratio: float
    refit: bool
    independent_rows: bool


class SplitKeywords(TypedDict, total=False):
    """The keywords that give one network for each group."""

    by: Groups
    group: Groups
    split_at: Dates
    phases: int | None


def with_keywords(
    keywords: Sequence[type], *declared: type[Options]
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """As `public`, for a function of `**options`. Its signature then lists the keys of these TypedDicts.

    Where several options classes declare a keyword, the last one gives its default and its help. Where
    that default is None, passing None is the same as leaving the keyword out.
    """
    types = {name: kind for table in keywords for name, kind in get_type_hints(table).items()}
    defaults = {name: default_of(options, name) for options in declared for name in options.model_fields}

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)
        named = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        listed = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=defaults.get(name), annotation=kind
            )
            for name, kind in types.items()
        ]
        unset_by_none = {one.name for one in listed if one.default is None}

        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            for name in unset_by_none & kwargs.keys():
                if kwargs[name] is None:
                    del kwargs[name]
            return function(*args, **kwargs)

        vars(call)["__signature__"] = signature.replace(parameters=[*named, *listed])
        return public(*declared)(call)

    return decorate
