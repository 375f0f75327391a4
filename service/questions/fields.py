"""Options as the fields of a form, so that a browser needs no rule of its own about any of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, Self

from pathloom.analyses.core.options import Options
from pathloom.cypher.database import Row
from pathloom.service.questions.wording import option_title, value_label

FieldType = Literal["text", "number", "integer", "boolean", "choice", "list", "map"]

_TYPES: dict[str, FieldType] = {"number": "number", "integer": "integer", "boolean": "boolean"}
_WRITTEN_AS_TEXT = ("steps", "template", "figsize", "layout", "colors", "node_size", "labels")
"""Options whose simplest form is one text, such as 'Video -> Quiz' or '7x4'."""


@dataclass(frozen=True, slots=True)
class Field:
    """One option in a form."""

    name: str
    title: str
    description: str
    type: FieldType
    default: Any = None
    required: bool = False
    choices: Mapping[Any, str] = field(default_factory=dict)
    """The label of each value that is offered."""
    open: bool = True
    """Whether a value that is not among the choices may be typed."""

    def offering(self, choices: Mapping[str, str] | Iterable[str], *, open: bool = True) -> Self:
        """With these values to choose from, unless it has its own or takes no text."""
        labels = choices if isinstance(choices, Mapping) else {one: one for one in choices}
        if self.choices or not labels or self.type not in ("text", "list"):
            return self
        return replace(self, type="list" if self.type == "list" else "choice", choices=labels, open=open)

    def for_one(self) -> Self:
        """A list's field as one that takes a single value."""
        return replace(
            self, type="choice" if self.choices else "text", default=", ".join(self.default) or None
        )

    def shown(self) -> Row:
        choices = [{"value": value, "label": label} for value, label in self.choices.items()]
        return {name: getattr(self, name) for name in self.__slots__} | {"choices": choices or None}


@cache
def fields_of(options: type[Options], job: str = "") -> Mapping[str, Field]:
    """A field for each option, except those that hold a matrix."""
    schema = options.model_json_schema()
    fields = {}
    for name, own in schema.get("properties", {}).items():
        forms = [form for form in own.get("anyOf", [own]) if form.get("type") != "null"]
        if forms[0].get("additionalProperties", {}).get("type") == "object":
            continue
        values = [value for form in forms for value in form.get("items", form).get("enum", ())]
        fields[name] = Field(
            name,
            option_title(job, name),
            own.get("description", ""),
            _type_of(name, forms, has_choices=bool(values)),
            own.get("default"),
            required=name in schema.get("required", ()),
            choices={value: value_label(name, value) for value in values},
            open=not values or len(forms) > 1,
        )
    return fields


def _type_of(name: str, forms: list[Row], *, has_choices: bool) -> FieldType:
    kind = forms[0].get("type", "")
    if len(forms) == 1 and name not in _WRITTEN_AS_TEXT:
        if kind == "array":
            return "list"
        if kind == "object":
            return "map"
        if kind in _TYPES and not has_choices:
            return _TYPES[kind]
    return "choice" if has_choices else "text"
