"""A matrix of weights has the shape of a wide table, and its numbers would be taken for states."""

import re

from pathloom.errors import InputError
from pathloom.loaders.common.roles import OBVIOUS
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.records import RecordTable
from pathloom.loaders.tables.table import SAMPLE_ROWS, Table, folded

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_FRACTION = re.compile(r"[.,]\d*[1-9]|[eE]-")
_ROLE_NAMES = {"id"}.union(*OBVIOUS.values())


def refuse_matrix(table: Table) -> None:
    """Stop at a table of nothing but fractions, or at a square of counts. Small integers may be states."""
    names = table.names
    if len(names) < 2 or isinstance(table, RecordTable) or not _ROLE_NAMES.isdisjoint(map(folded, names[1:])):
        return
    labelled = table.sample(names[0]) == names[1:]
    if folded(names[0]) in _ROLE_NAMES and not labelled:
        return
    cells: list[str] = []
    for name in names[labelled:]:
        sample = table.sample(name)
        if not all(map(_NUMBER.fullmatch, sample)):
            return
        cells += sample
    size = len(names) - labelled
    square = size < SAMPLE_ROWS - 1 and len(cells) == size**2 and len(table.sample(names[-1])) == size
    one_hot = set(cells) <= {"0", "1"} and not names[0].isdigit()
    counts = square and (labelled or (not one_hot and ("0" in cells or len(set(cells)) > size)))
    # Codes such as 1.1 and 2.3 recur, and measurements hardly do.
    fractions = any(map(_FRACTION.search, cells)) and (square or 3 * len(set(cells)) > len(cells))
    if counts or fractions:
        raise InputError(
            f"This looks like a matrix of numbers, and not like sequences of states: the first values of "
            f"{table.name} are {', '.join(cells[:3])}. For the weights of a network, use "
            "network_from_matrix (load-matrix). For answers or their correlations, use read_survey "
            f"(load-survey). If the numbers do name states, set {option('format', 'wide')}."
        )
