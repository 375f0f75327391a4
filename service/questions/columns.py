"""The columns of a dataset by which one can form groups, or which can be an outcome."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.numerals import label_numbers, with_values
from pathloom.analyses.data.ranges import MOST_LEVELS
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import read_actors, require_dataset, unprefixed
from pathloom.cypher.surveys import find_survey
from pathloom.errors import InputError
from pathloom.loaders.courses.stored import stored_facts

_MOST_GROUPS = 50
"""A fact with more values than this is not proposed for groups. It can still be typed."""


@dataclass(frozen=True, slots=True)
class Column:
    """A column's name and its kind of values. The values themselves may identify people, and are not kept."""

    name: str
    levels: int | None = None
    """How many values it has, or None where that would take a pass over the events."""
    numeric: bool = False
    of_learners: bool = False
    """Whether each learner has one value, or one in each course."""

    @property
    def grouping(self) -> tuple[str, str] | None:
        """The entry of `by` that makes groups of it, with a label."""
        if self.levels is None:
            return self.name, self.name
        if self.numeric and self.levels > MOST_LEVELS:
            return f"{self.name}:2", f"{self.name} (lower and upper half)"
        return (
            (self.name, f"{self.name} ({self.levels} groups)") if 2 <= self.levels <= _MOST_GROUPS else None
        )

    @property
    def can_be_outcome(self) -> bool:
        return self.of_learners and (self.levels == 2 or (self.numeric and self.levels != 1))


def columns_of(database: Database, dataset: Row) -> tuple[Column, ...]:
    """The facts about learners first, and then the columns of the courses, the log and the survey."""
    return _columns_at(database, dataset["name"], dataset["stamp"])


@lru_cache(maxsize=16)
def _columns_at(database: Database, name: str, _stamp: str) -> tuple[Column, ...]:
    dataset = require_dataset(database, name)
    facts = stored_facts(database, dataset)
    attributes = (unprefixed("attr_", actor) for actor in read_actors(database, name))
    survey = find_survey(database, name) or {}
    found = [
        *_described(facts.enrolments.values(), of_learners=True),
        *_described(attributes, of_learners=True),
        *([Column("course")] if facts.key.column else []),
        *(column for column in _described(facts.courses.values()) if column.name != "name"),
        *map(Column, (*dataset.get("event_columns", ()), *survey.get("columns", ()))),
    ]
    most_specific = {column.name: column for column in reversed(found)}
    return tuple(most_specific[name] for name in dict.fromkeys(column.name for column in found))


def _described(rows: Iterable[Mapping[str, object]], *, of_learners: bool = False) -> list[Column]:
    values: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for name, value in row.items():
            values[name].add(str(value))
    return [_column(name, values[name], of_learners) for name in sorted(values)]


def _column(name: str, values: Collection[str], of_learners: bool) -> Column:
    used = with_values(Coded.of(list(values)))
    try:
        numeric = bool(len(used.labels)) and not np.isnan(label_numbers(used, name)).any()
    except InputError:  # the marks in its numbers can be read in two ways
        numeric = False
    return Column(name, len(used.labels), numeric, of_learners)
