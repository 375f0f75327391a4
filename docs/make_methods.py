"""Write the job methods of `Dataset` from the catalog: `uv run python docs/make_methods.py`.

Run it after you add a job, or change a job's summary, options or result. A method's keywords, defaults and
help come from the job's options class, and its result type from the annotation of the job's function.
"""

import inspect
import json
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from pydantic import BeforeValidator

from pathloom.analyses.core.result import Grouped
from pathloom.analyses.data.contacts import Contacts
from pathloom.analyses.data.events import Events
from pathloom.analyses.data.surveys import CorrelationMatrix, Survey
from pathloom.api.public import default_of
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.engine.spellings import SYNONYMS
from pathloom.service.features.catalog import jobs

TARGET = Path(__file__).parents[1] / "src/pathloom/api/job_methods.py"
TEXT_WIDTH = 100

# What an option accepts beyond its declared type, which is the type after validation.
MOMENT = "str | date"
LABELS = "str | float | Iterable[str | float] | None"
TABLE = "Mapping[str, str] | str | PathLike[str]"
MATRIX = "Mapping[str, Mapping[str, float]] | str | PathLike[str] | ArrayLike"
WIDER_TYPES = {
    "gap": "float | str | timedelta | None",
    "since": f"{MOMENT} | None",
    "until": f"{MOMENT} | None",
    "as_of": f"{MOMENT} | None",
    "cuts": "float | Iterable[float] | None",
    "split_at": f"{MOMENT} | Iterable[{MOMENT}] | None",
    "where": "str | Iterable[str] | Mapping[str, object] | None",
    "states": f"{TABLE} | Sequence[str] | None",
    "node_types": f"{TABLE} | None",
    "matrix": MATRIX,
    "costs": f"{MATRIX} | None",
    "initial": "Mapping[str, float] | str | PathLike[str] | None",
    "contrast": LABELS,
    "levels": LABELS,
    "missing": LABELS,
    "state": LABELS,
    "state_list": LABELS,
    "compare.groups": LABELS,
    "entropy-compare.groups": LABELS,
    "funnel.steps": "str | Iterable[str | Iterable[str]]",
    "funnel.within": "float | str | timedelta | None",
    "expand.actor": LABELS,
    "expsbm.window": f"str | Sequence[{MOMENT} | float | Sequence[{MOMENT} | float]] | None",
}
"""By the option's name, or by JOB.OPTION where the name means something else in another job."""

OTHER_SOURCES = {
    "load": [Events],
    "load-survey": [Survey, CorrelationMatrix],
    "load-matrix": ["Mapping[str, Mapping[str, float]]", "ArrayLike"],
    "load-contacts": [Contacts],
    "load-ties": ["Mapping[str, object]", "ArrayLike"],
}
"""What a load takes besides files and frames."""

MODULE = '''\
"""A typed method for each job. `docs/make_methods.py` writes this file from the catalog: do not edit it."""

# The methods need no bodies, since `runs_job` implements them.
# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from pathloom.api.forwarding import runs_job

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from datetime import date, timedelta
    from os import PathLike

    from numpy.typing import ArrayLike

{imports}

Dataset = TypeVar("Dataset")
"""Stands for `pathloom.Dataset`, whose module imports this one."""


class ConnectionJobs(Generic[Dataset]):
    """The job that is also a method of `Connection`."""

    def _run_job(self, job: str, /, *sources: Any, **keywords: Any) -> Dataset:
        raise NotImplementedError

{connection_load}

class DatasetJobs:
    """The jobs, as methods of `Dataset`."""

    def _run_job(self, job: str, /, *sources: Any, **keywords: Any) -> object:
        raise NotImplementedError

{dataset_methods}'''

LOAD_EXAMPLE = """\
::

    with pathloom.connect() as db:
        course = db.load("log.csv", dataset="course", actor="student", action="activity", time="time")
        print(course.last_load)"""


class Parameter(NamedTuple):
    name: str
    type: str
    help: str
    default: object = inspect.Parameter.empty

    def declaration(self):
        if self.default is inspect.Parameter.empty:
            return f"{self.name}: {self.type}"
        return f"{self.name}: {self.type} = {self.default!r}"


class Imports:
    """The classes that the annotations name."""

    def __init__(self):
        self.modules = {"Source": "pathloom.loaders.tables.sources"}

    def name_of(self, annotation):
        """A class, a generic class or a union of them as source text. Each class is noted for import."""
        if isinstance(annotation, str):
            return annotation
        if is_union(annotation):
            return " | ".join(map(self.name_of, get_args(annotation)))
        if origin := get_origin(annotation):
            return f"{self.name_of(origin)}[{', '.join(map(self.name_of, get_args(annotation)))}]"
        name = annotation.__name__
        if self.modules.setdefault(name, annotation.__module__) != annotation.__module__:
            raise ValueError(f"{self.modules[name]} and {annotation.__module__} both have a {name}.")
        return name

    def source(self):
        by_module = defaultdict(list)
        for name, module in sorted(self.modules.items()):
            by_module[module].append(name)
        return "\n".join(
            f"    from {module} import {', '.join(names)}" for module, names in sorted(by_module.items())
        )


def is_union(annotation):
    return get_origin(annotation) in (Union, UnionType)


def accepted_type(annotation, metadata=()):
    """All that an option of this annotation accepts, as source text."""
    origin = get_origin(annotation)
    parts = get_args(annotation)
    is_converted = any(isinstance(entry, BeforeValidator) for entry in metadata)
    if origin is Annotated:
        return accepted_type(parts[0], parts[1:])
    if is_union(annotation):
        return " | ".join(map(accepted_type, parts))
    if origin is Literal:
        choices = f"Literal[{', '.join(map(json.dumps, parts))}]"
        return f"{choices} | str" if is_converted else choices  # a converter takes other spellings
    if origin is tuple and is_converted:
        one = accepted_type(parts[0])
        return f"{one} | Iterable[{one}] | None"
    if origin is tuple:
        return f"Sequence[{accepted_type(parts[0])}]"
    if origin is dict:
        return f"Mapping[{', '.join(map(accepted_type, parts))}]"
    if annotation is NoneType:
        return "None"
    if annotation in (bool, int, float, str):
        return annotation.__name__
    raise ValueError(f"No rule gives the type of an option of {annotation}. Add the option to WIDER_TYPES.")


def or_none(type_text):
    return type_text if type_text.endswith("None") else f"{type_text} | None"


def keywords(job):
    """The network that the job runs on, its options, and their synonyms."""
    found = {}
    if job.takes == "network":
        text = "The name of a stored network, or NAME/* for each of its groups."
        found["network"] = Parameter("network", "str | None", text, DEFAULT_NETWORK)
    for name, field in job.options.model_fields.items():
        wider = WIDER_TYPES.get(f"{job.name}.{name}") or WIDER_TYPES.get(name)
        type_text = wider or accepted_type(field.annotation, field.metadata)
        default = inspect.Parameter.empty if field.is_required() else default_of(job.options, name)
        if default is None:
            type_text = or_none(type_text)
        found[name] = Parameter(name, type_text, field.description, default)
    for synonym, name in SYNONYMS.items():
        if name in found and synonym != "lambda":  # Python reserves that word
            found[synonym] = Parameter(
                synonym, or_none(found[name].type), f"Another word for `{name}`.", None
            )
    return list(found.values())


def sources(job, imports):
    kinds = ["Source", *map(imports.name_of, OTHER_SOURCES.get(job.name, []))]
    return Parameter("*sources", " | ".join(kinds), "What to load: the paths of files, or data in memory.")


def result_class(job):
    """What the job's function gives for one network, or for the dataset."""
    returned = get_type_hints(job.run())["return"]
    if job.takes == "files":
        return returned
    return get_args(returned)[0]


def summary_of(result):
    """The first paragraph of a class's docstring. A dataclass that has none is given its signature as one."""
    text = inspect.getdoc(result)
    if text.startswith(f"{result.__name__}("):
        return "Print it for a summary, or call `to_frame()` for its table."
    return text.partition("\n\n")[0]


def result_type_and_help(job, imports):
    result = result_class(job)
    kinds = get_args(result) if is_union(result) else [result]
    described = []
    for kind in kinds:
        described.append((imports.name_of(kind), summary_of(get_origin(kind) or kind)))
    if job.takes == "network":
        groups = get_type_hints(job.together())["return"] if job.together else Grouped[result]
        described.append((imports.name_of(groups), "A result for each group, if `network` has groups."))
    return " | ".join(name for name, _ in described), described


def section(heading, entries):
    lines = [heading, "-" * len(heading)]
    for name, text in entries:
        lines.append(name)
        lines.append(textwrap.indent(textwrap.fill(" ".join(text.split()), TEXT_WIDTH - 4), "    "))
    return "\n".join(lines)


def method(name, opening, parameters, result_type, results, example):
    declared = [parameter.declaration() for parameter in parameters]
    if declared and not declared[0].startswith("*"):
        declared.insert(0, "*")
    paragraphs = [textwrap.fill(paragraph, TEXT_WIDTH - 3) for paragraph in opening]
    if parameters:
        paragraphs.append(section("Parameters", [(one.name, one.help) for one in parameters]))
    paragraphs.append(section("Returns", results))
    paragraphs.append(f"Examples\n--------\n{example}")
    docstring = "\n\n".join(paragraphs).replace("\\", "\\\\")
    body = textwrap.indent(f'"""{docstring}\n"""', "    ")
    signature = f"def {name}({', '.join(['self', *declared])}) -> {result_type}:"
    return textwrap.indent(f"@runs_job\n{signature}\n{body}\n", "    ")


def dataset_method(job, imports):
    name = job.name.replace("-", "_")
    parameters = keywords(job)
    arguments = ["seed=1"] if "seed" in job.options.model_fields else []
    if job.takes == "files":
        parameters.insert(0, sources(job, imports))
        arguments.insert(0, '"export.csv"')
    stores = ", and stores its result in the graph" if job.stores else ""
    opening = [job.summary, f"This runs the same job as `pathloom {job.name}`{stores}."]
    example = f"::\n\n    result = course.{name}({', '.join(arguments)})\n    print(result)"
    return method(name, opening, parameters, *result_type_and_help(job, imports), example)


def connection_load(imports):
    job = jobs()["load"]
    dataset = Parameter("dataset", "str", "The name of the dataset to load into. It is created if need be.")
    parameters = [sources(job, imports), dataset, *keywords(job)]
    results = [("Dataset", "The dataset, whose `last_load` says what became of every row.")]
    opening = ["Load event logs into a dataset, and return the dataset."]
    return method("load", opening, parameters, "Dataset", results, LOAD_EXAMPLE)


def module_source():
    """The text of the module, before it is formatted."""
    imports = Imports()
    load = connection_load(imports)
    methods = "\n".join(dataset_method(job, imports) for job in jobs().values())
    return MODULE.format(imports=imports.source(), connection_load=load, dataset_methods=methods)


if __name__ == "__main__":
    TARGET.write_text(module_source(), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", TARGET], check=True)
