"""Convert between NumPy or pandas values and Neo4j's. An undefined value is absent, never NaN."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytz
from neo4j import graph, spatial, time

from pathloom.cypher.database import Row

_JAVA_ZONES = {
    "EST": "Etc/GMT+5",
    "MST": "Etc/GMT+7",
    "HST": "Etc/GMT+10",
    "ROC": "Asia/Taipei",
    "Factory": "UTC",
}
"""The zones that Java, and so Neo4j, knows only by another name."""
_PLAIN = {str, int, float, bool, type(None)}


def in_zone(instant: datetime, timezone: str) -> datetime:
    """A moment in a time zone of pytz. The driver passes a zone an object that would crash ZoneInfo."""
    return instant.astimezone(pytz.timezone(_JAVA_ZONES.get(timezone, timezone)))


def storable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list) and set(map(type, value)) == {int}:
        return value
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    if isinstance(value, dict):
        return properties(value)
    if isinstance(value, datetime) and isinstance(value.tzinfo, ZoneInfo):
        return in_zone(value, value.tzinfo.key)
    undefined = value is pd.NA or value is pd.NaT or (isinstance(value, float) and value != value)
    return None if undefined else value


def properties(values: Mapping[str, Any]) -> Row:
    return {name: storable(value) for name, value in values.items()}


def records(frame: pd.DataFrame) -> list[Row]:
    """A map of properties for each row."""
    names = list(frame.columns)
    return [
        {
            name: value if type(value) in _PLAIN and value == value else storable(value)
            for name, value in zip(names, row, strict=True)
        }
        for row in frame.to_numpy(dtype=object).tolist()
    ]


def defined(frame: pd.DataFrame) -> list[Row]:
    """As `records`, without the values that are undefined."""
    return [{name: value for name, value in row.items() if value is not None} for row in records(frame)]


def native(value: Any) -> Any:
    """A value from the driver as plain Python: nodes become their properties, and times become datetimes.

    A duration, and a time of day with an offset, become ISO text.
    """
    if type(value) in _PLAIN:
        return value
    if isinstance(value, graph.Path):
        return [native(node) for node in value.nodes]
    if isinstance(value, dict | graph.Entity):
        return {name: native(item) for name, item in value.items()}
    if isinstance(value, time.Duration) or (isinstance(value, time.Time) and value.tzinfo):
        return value.iso_format()
    if isinstance(value, list | spatial.Point):
        return [native(item) for item in value]
    return value.to_native() if isinstance(value, time.DateTime | time.Date | time.Time) else value
