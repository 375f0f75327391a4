"""Command-line flags made from declared options, so that none is declared twice."""

from collections.abc import Callable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from pathloom.analyses.core.options import Options
from pathloom.loaders.sources.address import STANDARD_INPUT, is_address, refuse_address

Function = TypeVar("Function", bound=Callable[..., Any])

_METAVARS = {int: "N", float: "NUMBER", Path: "PATH"}


class DataFile(click.Path):
    """The path of a file of data. With `or_source`, it may instead be an address, or - for standard input."""

    def __init__(self, *, or_source: bool = False) -> None:
        super().__init__(exists=True, dir_okay=False, path_type=Path)
        self._or_source = or_source

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if self._or_source and (value == STANDARD_INPUT or is_address(value)):
            return value
        refuse_address(value)
        return super().convert(value, param, ctx)


def _bare(annotation: Any) -> Any:
    """The type without `Annotated` and `None`."""
    if get_origin(annotation) is Annotated:
        return _bare(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for kind in get_args(annotation) if kind is not NoneType]
        return _bare(kinds[0]) if len(kinds) == 1 else str
    return annotation


def _flag(name: str, field: FieldInfo) -> Callable[[Function], Function]:
    """The flag of one option. Its value stays text, which the options class converts and checks."""
    flag = name.rstrip("_").replace("_", "-")
    kind = _bare(field.annotation)
    text = field.description or ""
    default = None if field.default_factory or field.is_required() else field.default
    if default is not False and default not in (None, (), {}) and "default" not in text.lower():
        text += f"  [default: {' '.join(map(str, default)) if isinstance(default, tuple) else default}]"
    if kind is bool:
        return click.option(
            f"--{flag}" if default is False else f"--{flag}/--no-{flag}",
            name,
            is_flag=True,
            default=None,
            help=text,
        )
    settings: dict[str, Any] = {"required": field.is_required()}
    if get_origin(kind) is tuple:
        items = get_args(kind)
        if items[-1] is ...:
            settings["multiple"] = True
            text += "  [repeatable]"
        else:
            settings["nargs"] = len(items)
        kind = _bare(items[0])
    if get_origin(kind) is Literal:
        metavar = f"[{'|'.join(map(str, get_args(kind)))}]"
    else:
        metavar = "FILE" if get_origin(kind) is dict else _METAVARS.get(kind, "TEXT")
    metavar = " ".join([metavar] * settings.get("nargs", 1))
    return click.option(f"--{flag}", name, metavar=metavar, help=text, **settings)


def flags(options: type[Options], prefix: str = "") -> Callable[[Function], Function]:
    """A decorator that gives a command a flag for each of these options."""

    def decorate(function: Function) -> Function:
        for name, field in reversed(options.model_fields.items()):
            function = _flag(prefix + name, field)(function)
        return function

    return decorate


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The flags that the user gave. The others keep the defaults of the options class."""
    return {name: value for name, value in values.items() if value not in (None, ())}
