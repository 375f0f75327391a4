"""The type of a value that was typed in for an analyst's own Cypher, where nothing declares it."""

import json
import re
from typing import Any

from pathloom.errors import unknown

_TEXT = r"\b(?:id|name|dataset|network|group|split|state|states|actions|file|(?:attr|key|event)_[^\s`]+?)`?"
"""The properties that hold text, however much like a number it looks."""
_ELEMENT, _COMPARED = r"(?:\[[^\]]*\])?", r"\s*(?:=|<>|<=?|>=?|IN\b)\s*"
_LITERAL = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:e-\d+)?|-?\.\d+|true|false")


def guessed(cypher: str, name: str, text: str) -> Any:
    """A number, a boolean or a list if it is written as one, unless the query uses it as text.

    So `LIMIT $n` gets the number 7, while `{id: $who}` gets the text "7". 007 is text anywhere.
    """
    used = re.findall(r"\$`?(\w+)", cypher)
    if name not in used:
        raise unknown("parameter of this query", name, used)
    own = rf"\${re.escape(name)}\b"
    as_text = (
        rf"{_TEXT}\s*:\s*{own}",
        rf"\.`?{_TEXT}{_ELEMENT}{_COMPARED}(?:\[[^\]]*)?{own}",
        rf"{own}{_COMPARED}\w+\.`?{_TEXT}(?!\w)",
        rf"(?:\bCONTAINS|\b(?:STARTS|ENDS)\s+WITH|=~|\b(?:date|datetime|toLower|toUpper)\()\s*{own}",
    )
    is_text = any(re.search(pattern, cypher, re.IGNORECASE) for pattern in as_text)
    if text.startswith("["):
        try:
            return json.loads(text, parse_int=str, parse_float=str) if is_text else json.loads(text)
        except ValueError:
            return text
    if is_text and re.search(rf"\bIN\s+{own}", cypher, re.IGNORECASE):
        return [part.strip() for part in text.split(",")]
    if is_text or not _LITERAL.fullmatch(text):
        return text
    return float(text) if "." in text else json.loads(text)
