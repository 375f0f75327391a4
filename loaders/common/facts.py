"""The cells of a table of facts about actors, courses or enrolments, as the text that is stored."""

import re
from contextlib import suppress

import numpy as np

from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.tables.cells import cell_text
from pathloom.loaders.tables.numbers import to_numbers
from pathloom.loaders.tables.values import stated

_CODE = re.compile(r"[-+]?0\d|\+|.*\d{16}")
"""What a number would lose: leading zeros, a telephone's plus, or digits."""
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d{1,2}|\.\d{4,})?", re.ASCII)


def fact_values(reader: Reader, name: str) -> Coded:
    """Numbers get decimal points and no marks between thousands, and true and false get small letters."""
    cells = reader.table.text(name)
    cells = Coded(np.where(reader.row_account.kept, cells.codes, -1), cells.labels).compact()
    given = stated(cells)
    if given.names and {text.lower() for text in given.names} <= {"true", "false"}:
        return given.rename([text.lower() for text in given.names])
    if given.names and all(map(_PLAIN_NUMBER.fullmatch, given.names)):  # 2023.10 may be a term
        return given
    if given.names and not any(map(_CODE.match, given.names)):
        with suppress(InputError):  # in doubt, it stays text
            found = to_numbers(given.labels, reader.where(name), reader.table.decimal_mark)
            if not np.isnan(found).any():
                return given.rename([cell_text(number) for number in found])
    return reader.labels(cells, reader.where(name))
