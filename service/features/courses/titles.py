"""The names under which a result prints and draws the groups of a split by course."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Grouped
from pathloom.course_key import CourseKey
from pathloom.cypher.courses import read_courses
from pathloom.cypher.database import Row
from pathloom.errors import listing
from pathloom.notes import Note, Piece

if TYPE_CHECKING:
    from pathloom.service.engine.targets import Target

OUTSIDE = "Outside any course"
"""The title of the group of events that have no course, such as Moodle's logins."""

G = TypeVar("G", bound=Grouped[Any])


def is_outside(dataset: Row, network: Row) -> bool:
    """Whether a network, by its properties, is the group of a split by course that is no course."""
    key = CourseKey.stored(dataset)
    return key.is_named(network.get("group_by") or "") and network.get("group") in key.outside


def course_titles(targets: Mapping[str, "Target"]) -> dict[str, str]:
    """By its key, the title of each target that is a group of a split by course. Others have none.

    The targets may be of several splits, and need not be stored yet.
    """
    snapshot = next(iter(targets.values())).snapshot
    key = CourseKey.stored(snapshot.dataset)
    ids = {
        name: target.group
        for name, target in targets.items()
        if key.is_named(target.stored_network.properties.get("group_by") or "")
    }
    courses = read_courses(snapshot.database, snapshot.name) if ids else []
    exact = {course["id"]: course["name"] for course in courses} | dict.fromkeys(key.outside, OUTSIDE)
    folded = {course["id"].lower(): course["name"] for course in courses}
    return {name: title for name, id_ in ids.items() if (title := exact.get(id_) or folded.get(id_.lower()))}


def as_shown(result: G, dataset: Row, options: Options) -> G:
    """A job's groups, with titles in the notes that begin with a group, and for the one that is no course."""
    key = CourseKey.stored(dataset)
    by = getattr(options, "by", ())
    if isinstance(by, tuple) and len(by) == 1 and key.is_named(by[0]):
        outside = {group: OUTSIDE for group in key.outside if group in result.members}
        result = replace(result, titles={**result.titles, **outside})
    notes = list(result.notes)
    for place, note in enumerate(notes):
        if isinstance(note, Note) and (group := note.pieces[0].text) in result.titles:
            notes[place] = Note.of_pieces([Piece(result.title_of(group), (group,)), *note.pieces[1:]])
    return replace(result, notes=tuple(notes))


def with_titled_lists(note: str, titles: Mapping[str, str]) -> str:
    """A note whose only names are lists of groups, with the titles of those.

    >>> with_titled_lists(Note("Too small: {groups}.", groups=["7", "8"]), {"7": "Logic"})
    "Too small: 'Logic', '8'."
    """
    if not isinstance(note, Note):
        return note
    return Note.of_pieces(
        Piece(listing([titles.get(name, name) for name in names]), names)
        if titles.keys() & names
        else Piece(text, names)
        for text, names in note.pieces
    )
