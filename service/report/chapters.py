"""The report's chapters: one for each network, comparison or model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pathloom.cypher.networks import StoredNetwork
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.features.catalog import jobs
from pathloom.service.privacy.explanations import what_is_left_out
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, sections_of

_WHOLE_LOG = "In the whole log"
"""How a note begins that is about the log, although every network that is built from the log has it."""


@dataclass
class Chapter:
    """The sections about one network, comparison or model."""

    name: str
    """What its tables are named for."""
    sections: list[Section]
    stale: bool = False
    left_out: str = ""
    versions: set[str] = field(default_factory=set)
    heading: str = "{}"

    @property
    def title(self) -> str:
        return self.heading.format(self.name)

    @property
    def parts(self) -> list[Part]:
        return [part for section in self.sections for part in section.parts]

    @property
    def method(self) -> str:
        return " ".join(section.method for section in self.sections if section.method)


def place(stored_network: StoredNetwork) -> tuple[bool, ...]:
    """The key that orders chapters: what changed, the default network, other results, and last the groups."""
    properties = stored_network.properties
    lesser = stored_network.kind != "Network" or stored_network.derived
    return (
        properties.get("job") != "changes",
        stored_network.name != DEFAULT_NETWORK,
        "group" in properties,
        lesser,
    )


def chapters_of(views: Sequence[View]) -> list[Chapter]:
    chapters = [_chapter(view) for view in views]
    titles = Counter(chapter.title for chapter in chapters)
    for chapter, view in zip(chapters, views, strict=True):
        if titles[chapter.title] > 1:
            chapter.name += f" ({view['split'] or view.stored_network.name})"
    drop_repeated_log_notes(chapters)
    _share_state_colors(chapters, views)
    return chapters


def _share_state_colors(chapters: Sequence[Chapter], views: Sequence[View]) -> None:
    """Give a state one colour in all the chapters, though some of them withhold other states."""
    shown = [set(view.states.get("state", ())) for view in views]
    families: dict[str, set[str]] = {}
    for view, states in zip(views, shown, strict=True):
        if view["job"] == "network":
            families.setdefault(view["split"] or view.stored_network.name, set()).update(states)
    for chapter, states in zip(chapters, shown, strict=True):
        palette = sorted(
            max((family for family in families.values() if states <= family), key=len, default=states)
        )
        for position, section in enumerate(chapter.sections):
            parts = [
                replace(part, drawing=part.drawing.about(all_states=palette))
                if isinstance(part, Figure)
                else part
                for part in section.parts
            ]
            chapter.sections[position] = replace(section, parts=parts)


def drop_repeated_log_notes(chapters: Sequence[Chapter]) -> None:
    """Keep each note about the whole log only in the first section that has it."""
    seen: set[str] = set()
    for chapter in chapters:
        for position, section in enumerate(chapter.sections):
            notes = [note for note in section.notes if note not in seen]
            seen.update(note for note in notes if note.startswith(_WHOLE_LOG))
            chapter.sections[position] = replace(section, notes=notes)


def _chapter(view: View) -> Chapter:
    versions = {run["version"] for run in view.runs.values()}
    heading = jobs()[view["job"]].title
    if view.withheld:
        kept = [f"It counts only data with {' and '.join(view.filter)}."] if view.filter else []
        return Chapter(_name(view), [Section("Withheld", kept, [view.why_withheld])], heading=heading)
    left_out = what_is_left_out(view)
    return Chapter(_name(view), sections_of(view), view.stored_network.stale, left_out, versions, heading)


def _name(view: View) -> str:
    name = view.stored_network.name
    if view["job"] == "changes":
        return "What changed since the last period"
    if view.stored_network.kind == "Comparison" and view["group_a"]:
        return f"{view['group_a']} against {view['group_b']}"
    if view["course_name"] and view["group_by"]:
        return f"{view['group_by']}: {view['course_name']}"
    if view["group_by"] and view["group"].startswith(f"{view['group_by']} "):  # a range or a phase
        return str(view["group"])
    if view["group_by"]:
        return f"{view['group_by']}: {view['group']}"
    whole = view["job"] == "network" and name == DEFAULT_NETWORK and not view["filter"]
    return "All the data" if whole else name
