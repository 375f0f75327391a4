"""The data files of SPSS, Stata and R. The libraries that read them are imported only for such a file."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError, listing
from pathloom.loaders.common.limits import MAX_WORKBOOK
from pathloom.loaders.tables.cells import cell_text
from pathloom.loaders.tables.files import open_bytes
from pathloom.loaders.tables.frames import FrameTable
from pathloom.loaders.tables.options import SourceOptions

SPSS = re.compile(rb"\$FL[23]")
STATA = re.compile(rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\x00")
R_DATA = re.compile(rb"(RDX[23]\n)?X\n\0\0\0[\x02\x03]")


class LabelledTable(FrameTable):
    """Columns of codes with value labels. As numbers they are the codes, and as text the labels."""

    def __init__(self, frame: pd.DataFrame, name: str, labels: Mapping[str, Mapping[Any, str]]) -> None:
        super().__init__(frame, name)
        self._labels = {
            column: {cell_text(code): label.strip() for code, label in by_code.items()}
            for column, by_code in labels.items()
        }

    def text(self, name: str) -> Coded:
        codes = super().text(name)
        if name not in self._labels:
            return codes
        return codes.rename([self._labels[name].get(code) or code for code in codes.names])

    def first_cells(self, name: str) -> list[str]:
        labels = self._labels.get(name, {})
        return [labels.get(code) or code for code in super().first_cells(name)]


@contextmanager
def _explained(path: Path, program: str) -> Iterator[None]:
    """Turn a library's failure on a damaged file into an InputError.

    Neither library has one class for the ways in which a damaged file fails.
    """
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        raise InputError(
            f"Reading {path.name} needs the package {error.name}. Install it, or save the file as CSV."
        ) from None
    except Exception as error:
        raise InputError(
            f"{path.name} cannot be read as a file of {program} ({error}). Save it again, or as CSV."
        ) from None


def labelled_table(path: Path, options: SourceOptions, *, spss: bool) -> LabelledTable:
    """Read an SPSS or Stata file. Declared missing values, such as SPSS's -99 and Stata's .a, are missing."""
    with _explained(path, "SPSS" if spss else "Stata"), path.open("rb") as file:
        import pyreadstat

        read = pyreadstat.read_sav if spss else pyreadstat.read_dta
        # These files declare their encoding.
        frame, meta = read(file, encoding=None if options.encoding == "utf-8" else options.encoding)
    assert isinstance(frame, pd.DataFrame)
    return LabelledTable(frame, path.name, meta.variable_value_labels)


def r_table(path: Path) -> FrameTable:
    """The one data frame or matrix in an .rds or .RData file."""
    with open_bytes(path) as stream:
        data = stream.read(MAX_WORKBOOK + 1)
    if len(data) > MAX_WORKBOOK:
        raise InputError(
            f"{path.name} unpacks to more than the limit of {MAX_WORKBOOK // 2**30} GiB. Save it as Parquet."
        )
    with _explained(path, "R"), warnings.catch_warnings():
        import rdata

        # It warns of each class that it has no constructor for, such as a tibble's, and then does well.
        warnings.simplefilter("ignore")
        classes = {**rdata.conversion.DEFAULT_CLASS_MAP, **_R_CLASSES}
        parsed = rdata.parser.parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
        found = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
    objects = found if isinstance(found, dict) else {path.stem: found}
    tables = {name: value for name, value in objects.items() if getattr(value, "ndim", 0) == 2}
    if len(tables) != 1:
        held = f"several tables ({listing(map(str, tables))})" if tables else "no data frame"
        raise InputError(f"{path.name} holds {held}. Save one data frame with saveRDS().")
    table = next(iter(tables.values()))
    frame = table.to_pandas() if hasattr(table, "to_pandas") else pd.DataFrame(table)
    return FrameTable(frame.rename_axis(index=None), path.name)


def _floats(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan)


def _r_times(seconds: Any, _attributes: Mapping[str, Any]) -> Any:
    return pd.to_datetime(np.round(_floats(seconds) * 1e6), unit="us", utc=True).array


def _r_dates(days: Any, _attributes: Mapping[str, Any]) -> Any:
    return pd.to_datetime(_floats(days), unit="D").array


def _r_durations(numbers: Any, attributes: Mapping[str, Any]) -> Any:
    seconds = {"secs": 1, "mins": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}
    return pd.to_timedelta(_floats(numbers) * seconds[str(attributes["units"][0])], unit="s").array


def _r_spss_values(values: Any, attributes: Mapping[str, Any]) -> Any:
    """A column that R's haven package read from SPSS, with its declared missing values."""
    if np.asarray(values).dtype.kind not in "fi":
        return values
    numbers = _floats(values)
    low, high = attributes.get("na_range", (np.inf, -np.inf))
    missing = np.isin(numbers, attributes.get("na_values", ())) | ((numbers >= low) & (numbers <= high))
    return np.where(missing, np.nan, numbers)


_R_CLASSES: dict[Any, Any] = {
    "POSIXct": _r_times,
    "Date": _r_dates,
    "difftime": _r_durations,
    "haven_labelled_spss": _r_spss_values,
}
