"""What a job file says of a step with many groups. A line for each course would bury the alerts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from pathloom.analyses.core.naming import short_name
from pathloom.analyses.core.result import Grouped, Result
from pathloom.notes import Note
from pathloom.service.features.courses.titles import OUTSIDE
from pathloom.service.jobfile.steps import Said

_MOST_GROUPS = 12
_EXAMPLES = 3


def said_of(result: Result) -> Said:
    """A result's headline and notes. Of many groups only the first are told, and a shared note once.

    Nothing is said of the group that is no course, as the report does not show it.
    """
    if not isinstance(result, Grouped):
        return short_name(result.headline()), result.notes
    titles = [title for title in map(result.title_of, result) if title != OUTSIDE]
    lines = _of_courses(short_name(result.headline()).splitlines()) or ["No course can be analysed."]
    notes = _of_courses(result.notes)
    if len(titles) <= _MOST_GROUPS:
        return "\n".join(lines), notes
    if len(lines) > _MOST_GROUPS:
        lines = [*lines[:_EXAMPLES], f"And so on, for {len(titles):,} groups in all."]
    return "\n".join(lines), _merged(notes, set(titles))


def _of_courses(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if not text.startswith(OUTSIDE)]


def _merged(all_notes: Iterable[str], titles: Collection[str]) -> list[str]:
    """Notes of different groups are the same note if they differ only in their numbers."""
    alike = defaultdict(list)
    for note in all_notes:
        first = note.pieces[0].text if isinstance(note, Note) else note.partition(": ")[0]
        alike[re.sub(r"\d[\d,.]*", "", note.removeprefix(first)) if first in titles else note].append(note)
    merged = []
    for notes in alike.values():
        if len(notes) > _EXAMPLES:
            merged.append(f"{notes[0]} {len(notes) - 1:,} more groups have such a note.")
        else:
            merged += notes
    return merged
