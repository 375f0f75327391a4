"""The options of a plot, which Python, the command line and job files share. No numerics are imported."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from pydantic import BeforeValidator, Field, ValidatorFunctionWrapHandler, WrapValidator

from pathloom.analyses.core.options import Options
from pathloom.errors import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FigSize = float | tuple[float, float]
Layout = Literal["circle", "spring", "type"] | Mapping[str, Sequence[float]]
Colors = str | Sequence[str] | Mapping[str, str]
NodeSize = float | Literal["in_strength", "out_strength"] | Mapping[str, float]
Labels = bool | Literal["all", "states", "numbers"] | Mapping[str, str]

FILE_TYPES = ("png", "svg", "pdf", "eps", "tif", "tiff", "jpg", "jpeg")
PREFIX = "plot_"
"""Before an option's name in a command's flag or a job file's key."""

_Inches = Annotated[float, Field(ge=1.5, le=40)]


class PlotKeywords(TypedDict, total=False):
    """The keywords of `Result.plot`, for the methods that draw one kind, such as `plot_intervals`."""

    ax: "Axes | None"
    title: str | None
    figsize: FigSize | None
    minimum: float | None
    layout: Layout | None
    colors: Colors | None
    node_size: NodeSize | None
    labels: Labels | None
    digits: int | None
    ncols: int | None


def _expecting(name: str, forms: str) -> WrapValidator:
    """One message for an option of several forms, in place of a complaint about the first form."""

    def check(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValueError:
            raise ValueError(f"{name} must be {forms}; got {value!r}.") from None

    return WrapValidator(check)


def _by_state(value: Any) -> Any:
    """A dict from a pandas Series, or from a text such as "plan=red,read=blue". Other values pass."""
    if isinstance(value, str) and "=" in value:
        pairs = (part.rpartition("=") for part in value.split(","))
        return {state.strip(): setting.strip() for state, _, setting in pairs}
    return dict(value.items()) if hasattr(value, "items") else value


def _size(value: Any) -> Any:
    parts = value.lower().replace(",", "x").split("x") if isinstance(value, str) else ()
    return [part.strip() for part in parts] if len(parts) > 1 else value


def _positions(value: Any) -> Any:
    value = _by_state(value)
    if not isinstance(value, dict):
        return value
    return {state: place.split() if isinstance(place, str) else place for state, place in value.items()}


def _colors(value: Any) -> Any:
    value = _by_state(value)
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _labels(value: Any) -> Any:
    return ("all" if value else "states") if isinstance(value, bool) else _by_state(value)


class PlotOptions(Options):
    """How a result is drawn. An option that is None is left to the plot."""

    kind: str | None = Field(default=None, description="Which plot to draw, of a result that has several.")
    title: str | None = Field(default=None, description="A title above the plot.")
    figsize: Annotated[
        _Inches | tuple[_Inches, _Inches] | None,
        BeforeValidator(_size),
        _expecting("figsize", "a width, or a width and a height, from 1.5 to 40 inches, as in 3.4 or 7x4"),
    ] = Field(
        default=None,
        description="The width in inches, such as 3.4 for one column of a journal, or the width and the "
        "height, such as 7x4. Text keeps its size.",
    )
    minimum: float | None = Field(
        default=None,
        ge=0,
        description="Hide a network's edges below this absolute weight. 0 shows all. By default faint edges "
        "are hidden, and the figure says so.",
    )
    layout: Annotated[
        Literal["circle", "spring", "type"] | dict[str, tuple[float, float]] | None,
        BeforeValidator(_positions),
        _expecting("layout", "circle, spring, type, or an x and a y for each state"),
    ] = Field(
        default=None,
        description="Where a network's states lie: circle, spring, type (an arc for each type of actor), or "
        "positions such as 'plan=0 1,read=1 0'. The default is circle, and spring for a survey.",
    )
    colors: Annotated[
        Annotated[tuple[str, ...], Field(min_length=1)] | dict[str, str] | None,
        BeforeValidator(_colors),
        _expecting("colors", "a colour, a list of colours, or a colour for each of some states"),
    ] = Field(
        default=None,
        description="The states' colours: one for all, a list in the order of the states, or some by name, "
        "such as plan=gold,read=#0072b2.",
    )
    node_size: Annotated[
        Annotated[float, Field(ge=0.2, le=3)]
        | Literal["in_strength", "out_strength"]
        | dict[str, Annotated[float, Field(ge=0)]]
        | None,
        BeforeValidator(_by_state),
        _expecting(
            "node_size",
            "a multiple of the usual size from 0.2 to 3, in_strength, out_strength, or a number of 0 or more "
            "for each state",
        ),
    ] = Field(
        default=None,
        description="The size of a network's nodes: a multiple of the usual size, or what their area grows "
        "with: in_strength, out_strength, or a number for each state.",
    )
    labels: Annotated[
        Literal["all", "states", "numbers"] | dict[str, str] | None,
        BeforeValidator(_labels),
        _expecting("labels", "all, states, numbers, or a new name for each of some states"),
    ] = Field(
        default=None,
        description="What is written on a network: all (states and weights, the default), states (no "
        "weights), numbers (the states are numbered, and named in the legend), or new names such as "
        "plan=Planning.",
    )
    digits: int | None = Field(
        default=None, ge=0, le=6, description="The decimals of the numbers on a network or a heat map."
    )
    ncols: int | None = Field(
        default=None, ge=1, le=24, description="The number of columns in a grid of panels."
    )

    def given(self) -> dict[str, Any]:
        """The options that were set."""
        return {
            name: value for name in PlotOptions.model_fields if (value := getattr(self, name)) is not None
        }


def check_plot_file(file: str | os.PathLike[str]) -> Path:
    """The path, if a plot can be saved there."""
    path = Path(file)
    if path.suffix[1:].lower() not in FILE_TYPES:
        raise InputError(
            f"A plot's file name must end in .png, .svg or .pdf (or .eps, .tif or .jpg); got {path.name!r}."
        )
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to save the plot in.")
    return path


def take_plot_options(values: dict[str, Any], *, saved: bool) -> PlotOptions:
    """Remove the `plot_…` entries from a command's flags or a job file's table, and check them.

    `saved` says whether a file was named for the plot, without which the options would do nothing.
    """
    taken = {name: values.pop(name) for name in list(values) if name.startswith(PREFIX)}
    known = [PREFIX + name for name in PlotOptions.model_fields]
    for name in taken:
        if name not in known:
            raise unknown("option", name, known)
        if not saved:
            raise InputError(f"{name} needs a file to draw in. Also give plot, such as figure.png.")
    return PlotOptions(**{name.removeprefix(PREFIX): value for name, value in taken.items()})
