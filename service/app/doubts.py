"""A reader's error or note as a question with its answers."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from pathloom.cypher.database import Row
from pathloom.loaders.tables.options import option
from pathloom.service.questions.fields import Field
from pathloom.service.questions.wording import value_label

_MOST_ANSWERS = 8
_QUESTIONS = {
    "actor": "Which column says who it is?",
    "action": "Which column says what happened?",
    "time": "Which column says when?",
    "course": "Which column names the course?",
    "columns": "Which columns are meant?",
    "date_order": "Which comes first, the day or the month?",
    "timezone": "In which time zone are the times?",
    "time_unit": "What do the times count?",
    "time_format": "How are the times written?",
    "language": "In which language are the months?",
    "row_order": "Do the rows start with the oldest event or the newest?",
    "resolution": "How many seconds does a record cover?",
    "sheet": "Which sheet holds the data?",
    "encoding": "In which encoding was the file saved?",
    "header": "Does the first row name the columns?",
    "format": "How is the file laid out?",
    "exact_labels": "Are these labels the same?",
    "skip_unreadable": "Shall the rows that cannot be read be set aside?",
    "conflicts": "What shall become of rows that differ from the stored ones?",
    "pseudonymise": "Shall names be replaced by pseudonyms?",
}
"""The question that is asked, by the first option that a message names."""
_SETTING = re.compile(r"""(\w+)=(True|False|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")? \(--""")


class Mention(NamedTuple):
    """An option that a message names, with the value that it proposes, if any."""

    name: str
    value: str | bool | None

    @property
    def text(self) -> str:
        return option(self.name, self.value)


def mentions(message: str) -> list[Mention]:
    """The options that a message names, in the spelling of the function `option`."""
    found = []
    for name, literal in _SETTING.findall(message):
        with suppress(SyntaxError, ValueError):  # a quoted cell only looks like one
            found.append(Mention(name, ast.literal_eval(literal) if literal else None))
    return [mention for mention in found if mention.text in message]


def doubt_of(
    message: str, fields: Mapping[str, Field], candidates: Mapping[str, Sequence[str]], given: Row
) -> Row:
    """The message in the words of the form, the answers that it proposes, and the fields for any other.

    `candidates` are the values of an option that the reader thinks likely. `given` are the options that were
    set, whose values are not proposed again. An answer is a label with the options that it sets. A message
    that names no option has neither answers nor fields.
    """
    named = [mention for mention in mentions(message) if mention.name in fields]
    proposed: list[tuple[str, str | bool]] = []
    for mention in named:
        message = message.replace(mention.text, _in_words(mention, fields[mention.name]))
        values = (
            candidates.get(mention.name, ())[:_MOST_ANSWERS] if mention.value is None else [mention.value]
        )
        proposed += [(mention.name, value) for value in values if value != given.get(mention.name)]
    answered = {name for name, _ in proposed}
    return {
        "question": _QUESTIONS.get(named[0].name, "How is this to be read?") if named else None,
        "text": message,
        "answers": [
            {"label": _label(fields[name], value), "options": {name: value}}
            for name, value in dict.fromkeys(proposed)
        ],
        "fields": [
            fields[name].shown()
            for name in dict.fromkeys(mention.name for mention in named)
            if name not in answered or (fields[name].open and fields[name].type != "boolean")
        ],
    }


def _in_words(mention: Mention, field: Field) -> str:
    return f"“{field.title}”" if mention.value is None else f"“{_label(field, mention.value)}”"


def _label(field: Field, value: str | bool) -> str:
    return field.title if value is True else f"{field.title}: {value_label(field.name, value)}"
