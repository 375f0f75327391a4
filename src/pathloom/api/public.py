"""What every public function shares: its options, its help, and one check of its input.

A public function writes out its keywords, so that an editor and a type checker see them. Their defaults and
help texts belong to an options class, which the commands share, and a test holds each signature to it.
"""

import functools
import inspect
import textwrap
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar, cast, overload

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Grouped, Result, for_each, warned
from pathloom.analyses.network.grouping_options import GroupingOptions
from pathloom.analyses.network.model import BaseNetwork
from pathloom.analyses.network.regrouping import regrouped
from pathloom.errors import InputError, unknown

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", bound=Result)
N = TypeVar("N", bound=BaseNetwork)
N_contra = TypeVar("N_contra", bound=BaseNetwork, contravariant=True)
Single = TypeVar("Single")
Single_contra = TypeVar("Single_contra", contravariant=True)
One = TypeVar("One", bound=Result, covariant=True)
Groups = TypeVar("Groups", bound=Result, covariant=True)
Chosen = TypeVar("Chosen", bound=Options)

A_NETWORK = "a network from build_network, or its groups"
By: TypeAlias = str | Sequence[str] | None
Cuts: TypeAlias = float | Sequence[float]
OPTIONS_OF: dict[str, tuple[type[Options], ...]] = {}
"""The options classes behind each public function, by its name."""


def default_of(options: type[Options], name: str) -> Any:
    """An option's default in a signature. It is None where there is none, or a new one each time."""
    field = options.model_fields[name]
    return None if field.default_factory or field.is_required() or field.default == {} else field.default


def given(arguments: Mapping[str, Any], *declared: type[Options]) -> dict[str, Any]:
    """Those of a function's `locals()` that are options, and are not left at their defaults."""
    defaults = {name: default_of(options, name) for options in declared for name in options.model_fields}
    return {
        name: value
        for name, value in arguments.items()
        if name in defaults and not (type(value) is type(defaults[name]) and value == defaults[name])
    }


def chosen(options: type[Chosen], arguments: Mapping[str, Any]) -> Chosen:
    """The checked options, from a function's `locals()`."""
    return options(**given(arguments, options))


def wrong_input(function: str, wanted: str, value: object) -> InputError:
    """The refusal of the wrong kind of input, such as a table where a network is wanted."""
    kind = type(value).__name__
    found = "None" if value is None else f"{'an' if kind[0].lower() in 'aeiou' else 'a'} {kind}"
    if kind == "Events":
        found = "the events themselves"
    hint = " Call its to_network() first." if hasattr(value, "to_network") else ""
    return InputError(f"{function} takes {wanted}, not {found}.{hint}")


def require(function: str, value: object, kind: type[T], wanted: str) -> T:
    """The value, if it is of the kind that the function takes."""
    if not isinstance(value, kind):
        raise wrong_input(function, wanted, value)
    return value


def networks_in(function: str, value: object) -> BaseNetwork | Mapping[str, BaseNetwork]:
    """The value, if it is a network or a mapping from the names of groups to their networks.

    Names that are not text become text, as they do under `by`.
    """
    members = list(value.values()) if isinstance(value, Mapping) and value else [value]
    for member in members:
        if not isinstance(member, BaseNetwork):
            raise wrong_input(function, A_NETWORK, member)
    if isinstance(value, Mapping):
        return named_by_text(function, value)
    return cast(BaseNetwork, value)


def named_by_text(function: str, members: Mapping[Any, T]) -> Mapping[str, T]:
    """The mapping with text for its keys, which are numbers or tuples if they come from pandas' `groupby`."""
    if all(isinstance(name, str) for name in members):
        return members
    names = [",".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in members]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{function} was given the name {repeated[0]!r} twice. Give each its own name.")
    return dict(zip(names, members.values(), strict=True))


def groups_in(function: str, value: object, options: Options) -> BaseNetwork | Mapping[str, BaseNetwork]:
    """As `networks_in`, but split into any groups that the options ask for with `by`."""
    networks = networks_in(function, value)
    if isinstance(options, GroupingOptions) and options.grouping():
        return warned(regrouped(networks, options))
    return networks


def public(*declared: type[Options]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Add the options' help to a function's own, and answer a misspelt keyword with the nearest one."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        parameters = inspect.signature(function).parameters

        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            if "lambda" in kwargs and "lambda_" in parameters:  # a reserved word, but the name in a job file
                kwargs["lambda_"] = kwargs.pop("lambda")
            _require_known(kwargs, parameters)
            return function(*args, **kwargs)

        call.__doc__ = _with_options(function, declared)
        OPTIONS_OF[function.__name__] = declared
        return call

    return decorate


class Analysis(Protocol[N_contra, P, R]):
    """A function of a network, which gives a result for each group if it is given groups."""

    __name__: str

    @overload
    def __call__(self, network: N_contra, /, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(
        self, network: Mapping[str, N_contra], /, *args: P.args, **kwargs: P.kwargs
    ) -> Grouped[R]: ...


def analysis(options: type[Options]) -> Callable[[Callable[Concatenate[N, P], R]], Analysis[N, P, R]]:
    """As `public`, for a function of one network. It then also takes groups, and warns of its notes."""

    def decorate(function: Callable[Concatenate[N, P], R]) -> Analysis[N, P, R]:
        @functools.wraps(function)
        def call(network: Any, /, *args: Any, **kwargs: Any) -> Result:
            checked = chosen(options, kwargs)  # before the groups, whose refusals only become notes
            if "seed" in options.model_fields:  # one seed for all the groups
                kwargs["seed"] = dict(checked)["seed"]
            network = groups_in(function.__name__, network, checked)
            if isinstance(network, Mapping):
                return warned(for_each(network, lambda member: function(member, *args, **kwargs)))
            return warned(function(network, *args, **kwargs))

        return cast(Analysis[N, P, R], public(options)(call))

    return decorate


class AcrossGroups(Protocol[Single_contra, P, One, Groups]):
    """A function that gives one kind of result for a network, and another for groups."""

    __name__: str

    @overload
    def __call__(
        self, network: Mapping[str, BaseNetwork], /, *args: P.args, **kwargs: P.kwargs
    ) -> Groups: ...
    @overload
    def __call__(self, network: Single_contra, /, *args: P.args, **kwargs: P.kwargs) -> One: ...


def across_groups(
    one: type[One], groups: type[Groups]
) -> Callable[
    [Callable[Concatenate[Single | Mapping[str, BaseNetwork], P], One | Groups]],
    AcrossGroups[Single, P, One, Groups],
]:
    """Tell a type checker which result goes with which input. The function itself is unchanged."""
    return lambda function: cast(Any, function)


def _require_known(keywords: Mapping[str, Any], parameters: Mapping[str, inspect.Parameter]) -> None:
    known = [name for name, parameter in parameters.items() if parameter.kind != parameter.POSITIONAL_ONLY]
    for name in keywords:
        if name not in known:
            raise unknown("option", name, known)


def _with_options(function: Callable[..., Any], declared: tuple[type[Options], ...]) -> str:
    """The docstring with a section on the options, before the one on what it returns."""
    fields = {name: field for options in declared for name, field in options.model_fields.items()}
    entries = [
        f"{name}\n{textwrap.indent(textwrap.fill(fields[name].description or '', 100), '    ')}\n"
        for name in inspect.signature(function).parameters
        if name in fields
    ]
    before, heading, after = (inspect.getdoc(function) or "").partition("Returns\n-------")
    section = "Other Parameters\n----------------\n" + "".join(entries) + "\n" if entries else ""
    return before + section + heading + after
