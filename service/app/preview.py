"""Read uploaded files as a load would, store nothing, and say what was found or what is in doubt."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.events import Events
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import find_dataset, require_dataset
from pathloom.cypher.networks import list_stored_networks, named
from pathloom.errors import InputError
from pathloom.loaders.actors.read import id_columns
from pathloom.loaders.common.roles import suggest_roles
from pathloom.loaders.courses.read import EnrolmentTable
from pathloom.loaders.events.inspection import Inspection, inspect_events
from pathloom.loaders.matrices.read import read_matrix
from pathloom.loaders.tables.options import SavedOptions, SourceOptions, TableOptions, option
from pathloom.loaders.tables.sources import open_table
from pathloom.loaders.tables.table import NoRows, SeveralSheets, Table
from pathloom.loaders.ties.read import read_parts
from pathloom.service.app.doubts import doubt_of
from pathloom.service.app.kinds import Kind
from pathloom.service.app.matches import match, stored_ids
from pathloom.service.app.states import state_rows
from pathloom.service.database.home import pseudonym_key
from pathloom.service.engine.context import Context
from pathloom.service.features import contacts, courses, events, surveys
from pathloom.service.features.events.jobs import ActorOptions, LoadOptions
from pathloom.service.features.events.reading import LogReader
from pathloom.service.features.network.matrix_jobs import LoadMatrixOptions
from pathloom.service.questions.fields import Field
from pathloom.service.questions.wording import value_label

_ROWS = 6
_COLUMNS = 60
_CELL = 80


@dataclass(slots=True, eq=False)
class Reading:
    """What some files of one kind hold under some options."""

    kind: Kind
    paths: Sequence[Path]
    options: Options
    stamp: str | None
    """The dataset's stamp when the files were read. Its earlier loads settle what a file leaves open."""
    columns: Sequence[str] = ()
    head: Row | None = None
    """The first rows of one file: of logs, the last that was opened, and otherwise the first."""
    likely: dict[str, list[str]] = field(default_factory=dict)
    """The columns that may have each role."""
    chosen: Row = field(default_factory=dict)
    """The columns and settings that the reader took, by their options."""
    facts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    logs: list[Events] = field(default_factory=list)
    """Kept, so that the load need not read the files again."""
    actions: Counter[str] = field(default_factory=Counter)
    error: InputError | None = None

    def sources_for(
        self, context: Context, kind: Kind, paths: Sequence[Path], options: Options
    ) -> Sequence[Any]:
        """The events that were read, if a load would read the same from these files, or else the files."""
        same = (self.kind, self.paths, self.stamp) == (kind, paths, _stamp(context))
        same_options = self.options == options and self.options.model_fields_set == options.model_fields_set
        return self.logs if self.logs and same and same_options and not self.error else paths

    def doubt(self, message: str | InputError) -> Row:
        candidates = {**self.likely, "sheet": message.sheets if isinstance(message, SeveralSheets) else ()}
        given = self.options.model_dump(exclude_unset=True)
        return doubt_of(str(message), self._fields(), candidates, given)

    def _fields(self) -> dict[str, Field]:
        """The options' fields, with what the reader chose as their defaults."""
        return {
            name: replace(field, default=self.chosen[name])
            if name in self.chosen and name not in self.options.model_fields_set
            else field
            for name, field in self.kind.fields(self.columns).items()
        }

    def shown(self, context: Context) -> Row:
        fields = self._fields()
        main = (*self.kind.roles, *self.kind.settings)
        # Several columns for these are rare, so they are ticked among the further options.
        single = [name for name in ("actor", "session") if name in main and fields[name].type == "list"]
        return {
            "head": self.head and self.head | {"roles": self._roles(self.head["columns"], fields)},
            "doubt": self.error and self.doubt(self.error),
            "notes": [self.doubt(note) for note in dict.fromkeys(self.notes)],
            "facts": self.facts,
            "fields": [(fields[name].for_one() if name in single else fields[name]).shown() for name in main],
            "more_fields": [
                field.shown() for name, field in fields.items() if name not in main or name in single
            ],
            "states": state_rows(context, self.actions) if self.actions and not self.error else None,
        }

    def _roles(self, columns: Sequence[str], fields: Mapping[str, Field]) -> list[str]:
        """The role for which each column was taken, or an empty text."""
        titles: dict[str, str] = {}
        for name in (*self.kind.other_columns, *self.kind.roles):
            taken = self.chosen.get(name) or ()
            titles |= dict.fromkeys([taken] if isinstance(taken, str) else taken, fields[name].title)
        return [titles.get(column, "") for column in columns]

    def look_at(self, path: Path, options: SourceOptions) -> Table:
        table = open_table(path, options)
        self.columns = table.names
        shown = table.names[:_COLUMNS]
        cells = [[cell[:_CELL] for cell in table.first_cells(name)] for name in shown]
        rows = [row for row in zip(*cells, strict=True) if any(row)][:_ROWS]
        self.head = {"file": path.name, "columns": shown, "rows": rows, "n_columns": len(table.names)}
        return table


def _stamp(context: Context) -> str | None:
    return (find_dataset(context.database, context.dataset) or {}).get("stamp")


def read_files(context: Context, kind: Kind, paths: Sequence[Path], options: Options) -> Reading:
    """An error in the data is not raised, but kept with all that was found before it."""
    reading = Reading(kind, paths, options, _stamp(context))
    try:
        if isinstance(options, LoadOptions):
            _read_logs(reading, LogReader(context, options))
            return reading
        table = reading.look_at(paths[0], options.only(TableOptions).only(SourceOptions))
        if isinstance(options, ActorOptions):
            _read_actors(reading, context, table, options)
        elif isinstance(options, LoadMatrixOptions):
            _read_matrix(reading, context, options)
        else:
            _read_others(reading, context)
    except InputError as error:
        reading.error = error.with_traceback(None)  # its frames would hold the whole table
        reading.logs.clear()
    return reading


def _read_logs(reading: Reading, reader: LogReader) -> None:
    for path in reading.paths:
        source: Table | Path
        try:
            source = reading.look_at(path, reader.options)
            reading.likely = suggest_roles(source)
        except NoRows:  # the reader takes it for a quiet week
            source = path
        log = reader.read_file(source)
        reading.logs.append(log)
        if not len(log):
            reading.notes += log.origin.notes
            continue
        found = inspect_events(log)
        reading.chosen = {"timezone": reader.options.timezone, "gap": reader.options.gap, **found.roles}
        reading.facts += _facts(found)
        reading.notes += found.notes
        reading.actions.update(found.states)
        if found.problems:
            raise InputError(found.problems[0])


def _facts(found: Inspection) -> list[str]:
    sizes = (
        f"{counted(found.events or 0, 'event')} of {counted(found.actors or 0, 'person', 'people')}, in "
        f"{counted(found.sessions or 0, 'session')}"
    )
    span = f", from {found.start[:10]} to {found.end[:10]}" if found.start and found.end else ""
    pseudonyms = " Names are replaced by pseudonyms." if found.pseudonymised else ""
    return [f"{found.name} ({value_label('format', found.format)}): {sizes}{span}.{pseudonyms}"]


def _read_actors(reading: Reading, context: Context, table: Table, options: ActorOptions) -> None:
    tables = events.load.read_actors(reading.paths, options)
    ids = id_columns(table, options.actor, (), SourceOptions(), option("actor"))
    reading.chosen = {"columns": list(tables[0].columns), "actor": "+".join(ids)}
    require_dataset(context.database, context.dataset)
    stored = stored_ids(context)
    for found in tables:
        reading.notes += found.notes
        rows = match(stored, Counter(found.actors.to_list("")))
        if not rows.matched:
            raise InputError(
                f"No row of {found.name} matches anyone in the dataset. {stored.mismatch(rows.strangers)} "
                f"Set {option('actor')} to the column that has the log's ids."
            )
        reading.facts.append(rows.sentence(found.name, "will be left out"))


def _read_matrix(reading: Reading, context: Context, options: LoadMatrixOptions) -> None:
    matrix, _ = read_matrix(reading.paths[0], options.only(SavedOptions))
    reading.facts.append(f"{reading.paths[0].name}: {counted(len(matrix), 'state')}.")
    if named(list_stored_networks(context.database, context.dataset), options.name):
        reading.notes.append(f"This replaces the network {options.name}. To keep both, set {option('name')}.")


_READERS: dict[str, Callable[[Context, Sequence[Path], Any], Sequence[Any]]] = {
    "load-survey": surveys.load.read,
    "load-contacts": contacts.load.read,
    "load-ties": lambda _, paths, options: read_parts(paths, options, pseudonym_key, options.keep),
    "load-courses": courses.load.course_tables,
    "load-enrolments": courses.load.enrolment_tables,
}
"""Each gives, for each file, something that has an `origin`."""


def _read_others(reading: Reading, context: Context) -> None:
    for file in _READERS[reading.kind.name](context, reading.paths, reading.options):
        variables = {"columns": file.variables} if hasattr(file, "variables") else {}
        # The first file is the one that is shown, so its columns win.
        reading.chosen = {**file.origin.facts, **variables, **reading.chosen}
        size = f"{file.origin.name}: {counted(file.origin.rows, 'row')}."
        reading.facts.append((isinstance(file, EnrolmentTable) and _enrolled(context, file)) or size)
        reading.notes += file.origin.notes


def _enrolled(context: Context, table: EnrolmentTable) -> str | None:
    """How many rows are of people with events. Enrolments may also come before any log, and then None."""
    if not (find_dataset(context.database, context.dataset) or {}).get("events"):
        return None
    rows_of: Counter[str] = Counter()
    for (actor, _), rows in table.rows.items():
        rows_of[actor] += len(rows)
    return match(stored_ids(context), rows_of, with_events=True).sentence(table.origin.name, "have no events")
