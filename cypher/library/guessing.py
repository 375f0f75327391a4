"""The type of a value that was typed in for an analyst's own Cypher, where nothing declares it."""

import json
import re
from contextlib import suppress
from typing import Any

from pathloom.course_key import holds_labels
from pathloom.errors import unknown

_TEXT = (
    r"(?:`(?:attr|key|event)_[^`]*`"
    r"|\b(?:id|name|dataset|network|(?:by_)?course|group|split|states?|actions|file|(?:attr|key)_\w+|event_(?!nodes)\w+)\b)"
)
"""The properties that hold text, however much like a number it looks."""
_ELEMENT = r"(?:\[[^\]]*\])?"
_COMPARED = r"\s*(?:=|<>|<=?|>=?|IN\b)\s*"
_LITERAL = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:e-\d+)?|-?\.\d+|true|false", re.ASCII)


def guessed(cypher: str, name: str, text: str) -> Any:
    """A number, a boolean or a list if it is written as one, unless the query uses it as text.

    So `LIMIT $n` gets the number 7, while `{id: $who}` gets the text "7". 007 is text anywhere.
    """
    used = re.findall(r"\$`?(\w+)", cypher)
    if name not in used:
        raise unknown("parameter of this query", name, used)
    parameter = rf"\${re.escape(name)}\b"

    def has(*patterns: str) -> bool:
        return any(re.search(pattern, cypher, re.IGNORECASE) for pattern in patterns)

    is_text = has(
        rf"{_TEXT}\s*:\s*{parameter}",
        rf"\.{_TEXT}{_ELEMENT}{_COMPARED}(?:\[[^\]]*)?{parameter}",
        rf"{parameter}{_COMPARED}\w+\.{_TEXT}",
        rf"(?:\bCONTAINS|\b(?:STARTS|ENDS)\s+WITH|=~|\b(?:date|datetime|toLower|toUpper)\()\s*{parameter}",
    )
    # The facts of a course or of an enrolment, unlike those of an actor, are stored as numbers.
    for variable in re.findall(r"(\w+)\s*:\s*(?:Course|ENROLLED)\b", cypher):
        fact = rf"\b{variable}\.attr_(\w+)"
        compared = re.findall(rf"{fact}{_COMPARED}{parameter}|{parameter}{_COMPARED}{fact}", cypher)
        is_text = is_text and not any(not holds_labels("".join(columns)) for columns in compared)
    for column in re.findall(rf":\s*(?:Course|ENROLLED)\s*\{{[^}}]*attr_(\w+)\s*:\s*{parameter}", cypher):
        is_text = holds_labels(column)
    is_list = has(
        rf"\b(?:IN|UNWIND)\s+{parameter}", rf"\.(?:states|actions)(?:\[[^\]]*\.\.[^\]]*\])?\s*=\s*{parameter}"
    )
    if text.startswith("[") and (is_list or not is_text):
        with suppress(ValueError, RecursionError):
            return json.loads(text, parse_int=str, parse_float=str) if is_text else json.loads(text)
    convert = str if is_text else _literal
    return [convert(part.strip()) for part in text.split(",")] if is_list else convert(text)


def _literal(text: str) -> Any:
    if not _LITERAL.fullmatch(text):
        return text
    return float(text) if "." in text else json.loads(text)
