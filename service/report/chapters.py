"""The report's chapters: one for each network, comparison or model."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from pathloom.cypher.networks import StoredNetwork
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.features.catalog import jobs
from pathloom.service.privacy.explanations import what_is_left_out
from pathloom.service.privacy.view import View
from pathloom.service.report.files import slug
from pathloom.service.report.findings import Rank
from pathloom.service.report.scope import MOST_GROUPS_DRAWN, Scope
from pathloom.service.report.section import Figure, Part, Section, Table, jobs_of, sections_of
from pathloom.service.report.settings import settings_sentence
from pathloom.service.report.titles import course_title, side_titles
from pathloom.service.report.wording import capitalised, reading_order

_WHOLE_LOG = "In the whole log"
"""How a note begins that is about the log, although every network that is built from the log has it."""
_CLUSTERING = ("cluster", "mixture")
_MOST_GROUPS_IN_FULL = 6


@dataclass(eq=False)
class Chapter:
    """The sections about one network, comparison or model."""

    name: str
    """What its tables are named for."""
    sections: list[Section]
    title: str = ""
    stale: bool = False
    left_out: str = ""
    versions: set[str] = field(default_factory=set)
    settings: str = ""
    split: str | None = None
    """The name that it shares with the other groups or pairs of its split."""
    part_of_data: bool = False
    """Whether it is of a group or a selection, which a finding must then name."""
    course: str | None = None
    of_events: bool = False
    """Whether its states are activities and its actors students, and not variables and respondents."""
    brief: bool = False
    """Whether it is one of many groups, and so is kept short."""
    anchor: str = ""

    @property
    def parts(self) -> list[Part]:
        return [part for section in self.sections for part in section.parts]

    @property
    def results(self) -> list[Section]:
        return [section for section in self.sections if not section.check]

    @property
    def checks(self) -> list[Section]:
        return [section for section in self.sections if section.check]

    @property
    def method(self) -> str:
        return " ".join(filter(None, [*(section.method for section in self.sections), self.settings]))

    def anchor_of(self, section: Section) -> str:
        return f"{self.anchor}-{self.sections.index(section) + 1}"


def place(stored_network: StoredNetwork) -> tuple[object, ...]:
    """The key that orders chapters.

    What changed comes first, then whole networks, comparisons, clusters and their pairs, other derived
    networks and models, and last the groups. Courses go by their names, and other groups keep their order.
    """
    properties = stored_network.properties
    job = properties.get("job")
    if job == "changes":
        stage = 0
    elif job in _CLUSTERING:
        stage = 3
    elif stored_network.kind == "Comparison":
        stage = 2
    elif "group" in properties:
        stage = 5
    else:
        stage = 4 if stored_network.kind != "Network" or stored_network.derived else 1
    clustered = (properties.get("derived_from", ""), job) if job in _CLUSTERING else ()
    course = properties.get("course_name") or properties.get("course") or ""
    return (
        stage,
        stored_network.name != DEFAULT_NETWORK,
        clustered,
        stored_network.kind == "Comparison",
        properties.get("split", ""),
        reading_order(course),
        properties.get("position", 0),
    )


def chapters_of(views: Sequence[View], scope: Scope | None = None) -> list[Chapter]:
    """A chapter for each result that has something to show. With a scope, only its analyses are shown."""
    chapters = [
        _chapter(view, scope.analyses.get(view.stored_network.name) if scope else None) for view in views
    ]
    titles = Counter(chapter.title for chapter in chapters)
    for chapter, view in zip(chapters, views, strict=True):
        if titles[chapter.title] > 1:
            family = view["split"] or view.stored_network.name
            chapter.name += f" ({family})"
            chapter.title += f" ({_without_default(family) or 'main'})"
    drop_repeated_log_notes(chapters)
    _share_state_colors(chapters, views)
    _shorten_many_groups(chapters)
    return _with_empty_pairs_together([chapter for chapter in chapters if chapter.sections])


def _shorten_many_groups(chapters: Sequence[Chapter]) -> None:
    """In a split of many groups, a table is only linked, unless its section has found something clear.

    In one of very many, only such a section has figures.
    """
    sizes = Counter(chapter.split for chapter in chapters if chapter.part_of_data and chapter.split)
    for chapter in chapters:
        size = sizes[chapter.split or ""]
        chapter.brief = size > _MOST_GROUPS_IN_FULL
        for position, section in enumerate(chapter.sections):
            if chapter.brief and all(found.rank >= Rank.NOTHING_CLEAR for found in section.findings):
                parts = [
                    replace(part, shown=0) if isinstance(part, Table) else part
                    for part in section.parts
                    if size <= MOST_GROUPS_DRAWN or not isinstance(part, Figure)
                ]
                chapter.sections[position] = replace(section, parts=parts)


def _with_empty_pairs_together(chapters: Sequence[Chapter]) -> list[Chapter]:
    """The pairs of a split that have nothing to show share one chapter, which follows the other pairs."""
    result = list(chapters)
    for split in dict.fromkeys(chapter.split for chapter in chapters if chapter.split):
        pairs = [chapter for chapter in chapters if chapter.split == split]
        empty = [pair for pair in pairs if all(section.empty for section in pair.sections)]
        if empty:
            result.insert(result.index(pairs[-1]) + 1, _gathered(empty))
            result = [chapter for chapter in result if chapter not in empty]
    return result


def _gathered(pairs: Sequence[Chapter]) -> Chapter:
    """One chapter for several. Its tables keep the names that they would have had."""
    parts = [
        replace(part, name=f"{slug(pair.name)}-{part.name}", title=f"{part.title}: {pair.title}")
        if isinstance(part, Table)
        else part
        for pair in pairs
        for part in pair.parts
    ]
    sections = [section for pair in pairs for section in pair.sections]
    notes = list(dict.fromkeys(note for section in sections for note in section.notes))
    method = " ".join(dict.fromkeys(section.method for section in sections))
    findings = [candidate for section in sections for candidate in section.findings]
    section = Section("What was compared", parts, notes, method, findings)
    return replace(
        pairs[0], name="", title="Pairs with no difference to show", sections=[section], left_out=""
    )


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


def _chapter(view: View, analyses: Collection[str] | None) -> Chapter:
    is_network = view["job"] in ("network", "glasso", *_CLUSTERING) and view.stored_network.kind == "Network"
    chapter = Chapter(
        _name(view),
        [],
        title_of(view),
        split=view["split"],
        part_of_data=(is_network or view["job"] == "changes")
        and (view["group"] is not None or bool(view["filter"])),
        course=view["course"],
        of_events=is_of_events(view),
    )
    if view.withheld:
        kept = [f"It counts only data with {' and '.join(view.filter)}."] if view.filter else []
        return replace(chapter, sections=[Section("Withheld", kept, [view.why_withheld])])
    return replace(
        chapter,
        sections=sections_of(view, analyses),
        stale=view.stored_network.stale,
        left_out=what_is_left_out(view),
        versions={run["version"] for run in view.runs.values()},
        settings=settings_sentence(view, jobs_of(view, analyses)),
    )


def is_of_events(view: View) -> bool:
    return view.stored_network.kind != "Model" and not view["signed"]


def title_of(view: View) -> str:
    """What a reader calls a result."""
    if view["job"] == "changes":
        return _name(view)
    if view["group_by"] and (name := course_title(view) or str(view["course"] or "")):
        return f"Course {name}" if name.isdecimal() else name
    if view["job"] in _CLUSTERING and view["group_by"]:
        return f"{view['group_by']} {view['group']}"
    name = _name(view)
    if view.stored_network.kind == "Comparison" and view["group_a"]:
        name = " against ".join(side_titles(view))
    if view["group_by"] and name.startswith(view["group_by"]):
        name = capitalised(name)
    if name == view.stored_network.name:
        name = _without_default(name) or ("The chosen data" if view["filter"] else "All the data")
    return jobs()[view["job"]].title.format(name)


def _without_default(name: str) -> str:
    """A stored name without the word that stands for no name, as in "default hon"."""
    return re.sub(rf"\b{DEFAULT_NETWORK}\b[ /]?", "", name).strip()


def _name(view: View) -> str:
    name = view.stored_network.name
    if view["job"] == "changes":
        group = view["course_name"] or view["group"]
        return f"What changed{f' in {group}' if group else ''} since the last period"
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
