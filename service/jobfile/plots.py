"""The plots and the CSV file that a table of a job file asks for."""

import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pathloom.analyses.core.plot_options import PlotOptions, check_plot_file, take_plot_options
from pathloom.analyses.core.result import Result
from pathloom.errors import InputError


@dataclass(frozen=True, slots=True)
class Output(ABC):
    """A file to save a step's result in."""

    file: Path

    def of_network(self, network: str) -> Self:
        """For a table that runs on several networks: the same output, with the network in its file's name."""
        name = re.sub(r"\W+", "-", network.removesuffix("/*"))
        return replace(self, file=self.file.with_stem(f"{self.file.stem}-{name}"))

    def save(self, result: Result) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self._write(result)

    @abstractmethod
    def _write(self, result: Result) -> None: ...


@dataclass(frozen=True, slots=True)
class Plot(Output):
    options: PlotOptions

    def _write(self, result: Result) -> None:
        result.save_plot(self.file, self.options)


@dataclass(frozen=True, slots=True)
class CsvFile(Output):
    def _write(self, result: Result) -> None:
        result.to_csv(self.file)


def take_outputs(table: dict[str, Any], folder: Path) -> tuple[Output, ...]:
    """Remove `csv`, `plot` and the `plot_…` keys from a table."""
    plots = _take_plots(table, folder)
    if (file := table.pop("csv", None)) is None:
        return plots
    if not isinstance(file, str) or not file.lower().endswith(".csv"):
        raise InputError(f'csv is the name of a file that ends in .csv, such as "table-1.csv"; got {file!r}.')
    return (*plots, CsvFile(folder / os.path.expanduser(file)))  # noqa: PTH111


def _take_plots(table: dict[str, Any], folder: Path) -> tuple[Plot, ...]:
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
