"""The names by which states are shown. Stored states, state maps and filters keep the raw names."""

import re
from collections import Counter
from collections.abc import Iterable

# In a quoted name, each backslash is doubled.
_MOODLE_CLASS = re.compile(r"\\{0,2}\b(mod_)?(\w+)\\{1,2}event\\{1,2}(\w+)")


def _shortened(match: re.Match[str]) -> str:
    is_module, component, event = match.groups()
    if is_module and event == "course_module_viewed":
        event = "viewed"
    words = event.replace("_", " ")
    return words if component == "core" else f"{component}: {words}"


def short_name(text: str) -> str:
    r"""A text with each of Moodle's event classes in it shortened.

    A name keeps its component, so the classes of a Moodle site stay distinct.

    Examples
    --------
    >>> short_name(r"\core\event\course_viewed"), short_name(r"\mod_quiz\event\course_module_viewed")
    ('course viewed', 'quiz: viewed')
    """
    return _MOODLE_CLASS.sub(_shortened, text) if "\\event\\" in text else text


def short_names(states: Iterable[str]) -> dict[str, str]:
    """The short name of each state that has one. Two states that would get the same name keep their own."""
    names = {state: short_name(state) for state in states}
    uses = Counter(names.values())
    return {state: name for state, name in names.items() if name != state and uses[name] == 1}
