"""What a job file says of a step with many groups. A line for each course would bury the alerts."""

import re
from collections import defaultdict
from typing import Any

from pathloom.analyses.core.naming import short_name
from pathloom.analyses.core.result import Grouped, Result
from pathloom.service.jobfile.steps import Said

_MOST_GROUPS = 12
_EXAMPLES = 3


def said_of(result: Result) -> Said:
    """A result's headline and notes. Of many groups only the first are told, and a shared note once."""
    if not isinstance(result, Grouped) or len(result) <= _MOST_GROUPS:
        return short_name(result.headline()), result.notes
    lines = short_name(result.headline()).splitlines()
    if len(lines) > _MOST_GROUPS:
        lines = [*lines[:_EXAMPLES], f"And so on, for {len(result):,} groups in all."]
    return "\n".join(lines), _merged_notes(result)


def _merged_notes(result: Grouped[Any]) -> list[str]:
    """Notes of different groups are the same note if they differ only in their numbers."""
    alike = defaultdict(list)
    for note in result.notes:
        group, _, text = note.partition(": ")
        alike[re.sub(r"\d[\d,.]*", "", text) if group in result.members else note].append(note)
    merged = []
    for notes in alike.values():
        if len(notes) > _EXAMPLES:
            merged.append(f"{notes[0]} {len(notes) - 1:,} more groups have such a note.")
        else:
            merged += notes
    return merged
