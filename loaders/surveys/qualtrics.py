"""A Qualtrics export has up to three header rows, and numeric columns that are no answers."""

import numpy as np

from pathloom.analyses.arrays import Ints
from pathloom.loaders.tables.table import Table, folded

_MARKS = {"startdate", "recordeddate", "responseid"}
_RECORDED = {
    *("startdate", "enddate", "recordeddate", "status", "progress", "durationinseconds", "finished"),
    *("ipaddress", "externalreference", "locationlatitude", "locationlongitude", "qrecaptchascore"),
}


def _is_export(table: Table) -> bool:
    return set(map(folded, table.names)) >= _MARKS


def recorded_columns(table: Table) -> set[str]:
    """What Qualtrics itself records about a response, such as where it was given."""
    return {name for name in table.names if folded(name) in _RECORDED} if _is_export(table) else set()


def label_rows(table: Table) -> Ints:
    """The rows under the header that hold each question's text and its import id."""
    ids = table.text(table.find("ResponseId", "actor")).take(slice(2)).to_list() if _is_export(table) else []
    return np.flatnonzero([text is not None and not text.startswith("R_") for text in ids])
