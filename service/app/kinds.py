"""The kinds of file that the app takes, and the form by which the reading of each is changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from zoneinfo import available_timezones

from pathloom.errors import unknown
from pathloom.loaders.sources.options import AddressOptions
from pathloom.service.engine.job import Job
from pathloom.service.features.catalog import job_named
from pathloom.service.questions.fields import Field, fields_of
from pathloom.service.questions.wording import value_label

_ENCODINGS = ("utf-8", "cp1252", "cp1250", "cp1251", "utf-16")
_CAN_BE_NONE = ("time", "end", "session", "course", "event_id", "tie")


@dataclass(frozen=True, slots=True)
class Kind:
    """One kind of file, by the job that loads it."""

    name: str
    title: str
    roles: Sequence[str]
    """The options that name its main columns, which are always shown."""
    other_columns: Sequence[str] = ()
    """The further options that name columns."""
    settings: Sequence[str] = ()
    """The options that name no column, and are always shown too."""

    @property
    def job(self) -> Job:
        return job_named(self.name)

    def fields(self, columns: Sequence[str]) -> Mapping[str, Field]:
        """The options for reading a file with these columns."""
        names = {column: column for column in columns}
        choices: dict[str, Mapping[str, str]] = {
            "timezone": {
                zone: zone for zone in sorted(available_timezones()) if "/" in zone or zone == "UTC"
            },
            "encoding": {name: value_label("encoding", name) for name in _ENCODINGS},
        }
        for option in (*self.roles, *self.other_columns):
            choices[option] = names | ({"none": "none"} if names and option in _CAN_BE_NONE else {})
        return {
            name: field.offering(choices.get(name, ()))
            for name, field in fields_of(self.job.options, self.name).items()
            if name not in AddressOptions.model_fields and field.type != "map"
        }


KINDS = (
    Kind(
        "load",
        "An event log",
        ["actor", "action", "time", "course", "session", "attr"],
        ["end", "order", "event_id", "keep", "columns"],
        ["timezone", "gap"],
    ),
    Kind("load-survey", "A survey", ["actor", "columns", "keep"]),
    Kind(
        "load-contacts", "Contacts", ["source", "target", "time", "start", "end"], ["interacting", "length"]
    ),
    Kind("load-ties", "Ties between people", ["network", "sender", "receiver", "tie", "node"], ["keep"]),
    Kind("load-courses", "A table of courses", ["course", "name", "columns"]),
    Kind("load-actors", "Grades or other facts, a row for each learner", ["actor", "columns"]),
    Kind(
        "load-enrolments",
        "Grades or roles, a row for each learner and course",
        ["actor", "course", "role"],
        ["columns"],
    ),
    Kind("load-matrix", "A matrix of transitions", [], [], ["name"]),
)
"""In the order of the page's list, whose default is the first."""


def kind_named(name: str) -> Kind:
    kinds = {kind.name: kind for kind in KINDS}
    if name not in kinds:
        raise unknown("kind of file", name, kinds)
    return kinds[name]
