"""The plots that a table of a job file asks for."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pathloom.analyses.core.plot_options import PlotOptions, check_plot_file, take_plot_options
from pathloom.analyses.core.result import Result
from pathloom.errors import InputError


@dataclass(frozen=True, slots=True)
class Plot:
    """A file to draw a step's result in, and how."""

    file: Path
    options: PlotOptions

    def of_network(self, network: str) -> "Plot":
        """For a table that runs on several networks: the same plot, with the network in its file's name."""
        name = re.sub(r"\W+", "-", network.removesuffix("/*"))
        return replace(self, file=self.file.with_stem(f"{self.file.stem}-{name}"))

    def save(self, result: Result) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        result.save_plot(self.file, self.options)


def take_plots(table: dict[str, Any], folder: Path) -> tuple[Plot, ...]:
    """Remove `plot` and the `plot_…` keys from a table.

    `plot` is a file's name, a table with `file` and options of its own, or a list of those. The `plot_…`
    keys hold for each of them.
    """
    asked = table.pop("plot", [])
    shared = take_plot_options(table, saved=bool(asked))
    plots = []
    for one in asked if isinstance(asked, list) else [asked]:
        own = (
            {key.replace("-", "_"): value for key, value in one.items()}
            if isinstance(one, dict)
            else {"file": one}
        )
        file = own.pop("file", None)
        if not isinstance(file, str):
            raise InputError(
                f'plot is a file\'s name, or a table such as {{file = "a.png", minimum = 0.1}}; got {one!r}.'
            )
        path = folder / os.path.expanduser(file)  # noqa: PTH111
        check_plot_file(path.name)  # its folder is made when it is drawn
        plots.append(Plot(path, PlotOptions(**shared.given() | own)))
    return tuple(plots)
