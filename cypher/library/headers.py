"""Read the library's files. A header is a question, any remarks, and then lines of these kinds:

// $limit count = 20: How many rows.
// Needs: expansion, bootstrap
// Names actors.

A query about one network also takes `course`, which chooses that course's network before the Cypher runs.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import takewhile
from types import MappingProxyType
from typing import Any

from pathloom.cypher.library.parameters import Parameter
from pathloom.errors import InputError, unknown

_PARAMETER = re.compile(r"\$(\w+) (\w+)(?: = (.+?))?: (.+)")
_NEEDS = "Needs: "
_NAMES_ACTORS = "Names actors."
_COURSE = Parameter("course", "course", "", "Ask about this course's network, by the course's id or name.")


@dataclass(frozen=True, slots=True)
class Query:
    name: str
    question: str
    remarks: str
    text: str
    parameters: Mapping[str, Parameter]
    needs: tuple[str, ...]
    """transitions, differences, expansion, order (one state at a time), times, weeks, courses, or a job."""
    names_actors: bool
    """Whether its rows or its parameters identify people."""

    def converted(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given values in their declared types, and the defaults of the others."""
        for name in given:
            if name not in self.parameters:
                raise unknown(f"parameter of {self.name}", name, self.parameters)
        return {
            name: parameter.default if given.get(name) is None else parameter.convert(given[name])
            for name, parameter in self.parameters.items()
        }

    def values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """As `converted`, with none missing."""
        values = self.converted(given)
        if missing := [self.parameters[name] for name, value in values.items() if value is None]:
            wanted = " ".join(f"{one.name}: {one.description}" for one in missing)
            raise InputError(f"{self.name} needs a value for each of these parameters. {wanted}")
        return values

    def for_browser(self, given: Mapping[str, Any]) -> str:
        """The query under a `:param` line, in which a required value that is not given is left to fill in."""
        pairs = []
        values = self.converted(given)
        if "network" in values and (course := values.pop("course")):
            values["network"] += f"/{course}"
        for name, value in values.items():
            blank = [f"<{name}>"] if self.parameters[name].type == "states" else f"<{name}>"
            pairs.append(f"{name}: {json.dumps(blank if value is None else value, ensure_ascii=False)}")
        return f":param {{{', '.join(pairs)}}};\n" * bool(pairs) + f"{self.text.rstrip()};"


def _parsed(name: str, text: str) -> Query:
    question, *lines = (line[3:] for line in takewhile(lambda line: line[:2] == "//", text.splitlines()))
    parameters = {}
    needs = []
    remarks = []
    for line in lines:
        if found := _PARAMETER.fullmatch(line):
            parameters[found[1]] = Parameter(found[1], found[2], json.loads(found[3] or "null"), found[4])
        elif line.startswith(_NEEDS):
            needs = line.removeprefix(_NEEDS).split(", ")
        elif line != _NAMES_ACTORS:
            remarks.append(line)
    if "network" in parameters:
        parameters["course"] = _COURSE
    return Query(name, question, " ".join(remarks), text, parameters, tuple(needs), _NAMES_ACTORS in lines)


@cache
def queries() -> Mapping[str, Query]:
    """The library, by name."""
    texts = {
        file.name.removesuffix(".cypher"): file.read_text(encoding="utf-8")
        for file in files("pathloom.cypher.library").iterdir()
        if file.name.endswith(".cypher")
    }
    return MappingProxyType({name: _parsed(name, texts[name]) for name in sorted(texts)})


def query_named(name: str) -> Query:
    """Underscores and hyphens are the same."""
    if (query := queries().get(name.replace("_", "-"))) is None:
        raise unknown("query", name, queries(), "`pathloom queries` lists them all.")
    return query


def is_name(query: str) -> bool:
    """Whether this is meant as a name. No Cypher is a single word."""
    return re.fullmatch(r"[\w-]+", query) is not None
