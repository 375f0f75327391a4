"""Options of a network that is given as a matrix."""

from typing import Annotated, Literal

from pydantic import Field

from pathloom.analyses.core.options import Options

Weight = Annotated[float, Field(ge=0)]
Matrix = dict[str, dict[str, float]]
"""Numbers by the name of their row, and then of their column."""


class MatrixMeaning(Options):
    method: Literal["auto", "relative", "frequency"] = Field(
        default="auto",
        description="What an edge's weight is. relative divides each row by its sum, and frequency keeps the "
        "numbers as they are. auto is relative for counts and for probabilities, and else frequency.",
    )


class MatrixParts(MatrixMeaning):
    initial: dict[str, Weight] = Field(
        default={},
        description="How many sequences begin in each state, or their shares: a mapping, or a file with the "
        "columns state and initial.",
    )


class MatrixOptions(MatrixParts):
    matrix: Matrix = Field(
        description="The square table of weights, in which the row is the source: a file, or a mapping from "
        "each source to the weights of its targets.",
    )
