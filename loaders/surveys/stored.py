"""Turn a `Survey` into the properties of its nodes in the graph, and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Origin
from pathloom.analyses.data.surveys import CorrelationMatrix, Survey
from pathloom.cypher.database import Database, Row
from pathloom.cypher.surveys import ANSWER, KEPT, pull_responses
from pathloom.cypher.values import records

_BATCH_CELLS = 200_000


@dataclass(frozen=True, slots=True, eq=False)
class Responses:
    """Some actors' stored responses, as one worker pulls them."""

    actors: Coded
    index: Ints
    values: Floats
    kept: list[Coded]


def description(survey: Survey | CorrelationMatrix) -> Row:
    """The properties of the Survey node."""
    if isinstance(survey, CorrelationMatrix):
        return {
            "variables": list(survey.variables),
            "n": survey.n,
            "correlations": survey.matrix.ravel().tolist(),
        }
    return {
        "variables": list(survey.variables),
        "columns": list(survey.columns),
        "anonymous": survey.anonymous,
    }


def stored_matrix(described: Row) -> CorrelationMatrix:
    """The correlation matrix that a Survey node holds in place of responses."""
    variables = tuple(described["variables"])
    matrix = np.array(described["correlations"]).reshape(len(variables), -1)
    return CorrelationMatrix(variables, matrix, described["n"], Origin(described["dataset"], "graph"))


def row_batches(count: int, described: Row) -> list[slice]:
    """Cut the rows of a survey into batches of about equally many cells."""
    rows = max(_BATCH_CELLS // (len(described["variables"]) + len(described["columns"]) + 4), 1)
    return [slice(at, at + rows) for at in range(0, count, rows)]


def response_properties(survey: Survey, rows: slice) -> list[Row]:
    frame = pd.DataFrame(survey.values[rows], columns=[ANSWER + name for name in survey.variables])
    kept = {KEPT + name: column.take(rows).to_list() for name, column in survey.columns.items()}
    return records(frame.assign(index=survey.numbers[rows], **kept))


def pull_part(database: Database, described: Row, ids: Sequence[str]) -> Responses:
    """Read the responses of these actors."""
    row = pull_responses(database, described, ids)
    values = np.array(row["answers"], dtype=np.float64).reshape(-1, len(described["variables"]))
    kept = [Coded.of([cells[place] for cells in row["kept"]]) for place in range(len(described["columns"]))]
    return Responses(Coded.of(row["actors"]), np.array(row["index"], dtype=np.int64), values, kept)


def assembled(described: Row, pulled: Iterable[Responses]) -> Survey:
    """Join the workers' responses into one survey, in the order in which they were loaded."""
    parts = list(pulled)
    index = np.concatenate([part.index for part in parts])
    order = np.argsort(index)
    return Survey(
        variables=tuple(described["variables"]),
        values=np.concatenate([part.values for part in parts])[order],
        numbers=index[order],
        origin=Origin(described["dataset"], "graph", len(order)),
        actor=Coded.concat([part.actors for part in parts]).take(order),
        columns={
            name: Coded.concat([part.kept[place] for part in parts]).take(order)
            for place, name in enumerate(described["columns"])
        },
    )
