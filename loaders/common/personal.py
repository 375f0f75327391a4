"""Columns that may identify people, and so are stored only on request."""

import re
from collections.abc import Collection, Sequence

from pathloom.errors import listing
from pathloom.loaders.tables.table import folded

_PERSONAL = re.compile(
    r"^(full|first|last|sur|given|family|user|student|sender|receiver|vor|nach)?name$"
    r"|mail$|phone|address|birth|^(comment|remark|note)s?$"
    # A second id, such as a student number, would undo a pseudonym.
    r"|^(id|user|student|learner|participant|person)(id|(id)?(number|num|no|nr))$"
    r"|^matri(culation|kel)(number|nummer|no|nr)$"
)
_WORDED = re.compile(r"(?![eE][-+]\d+$)[^\W\d_]")
"""A letter that is not the E of an exponent."""
_MOST_LEVELS = 15


def identifies(name: str, texts: Collection[str], rows: int) -> bool:
    """Whether a column may identify people: by its name, by an address among its `texts`, or as free text."""
    if _PERSONAL.search(folded(name)) or any("@" in text for text in texts):
        return True
    return sum(bool(_WORDED.search(text)) for text in texts) > max(rows / 2, _MOST_LEVELS)


def left_out_note(columns: Sequence[str], why: str, columns_option: str) -> str:
    """The note on columns that are stored only if the option names them."""
    stay, them = ("stays", "it") if len(columns) == 1 else ("stay", "them")
    return f"{listing(columns)} {why}, and {stay} out unless {columns_option} names {them}."
