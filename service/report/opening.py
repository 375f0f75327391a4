"""The findings with which a report opens, gathered from its chapters."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from pathloom.service.report.chapters import Chapter
from pathloom.service.report.faculty.written import Finding
from pathloom.service.report.findings import Candidate, Offer, Rank, choose


def findings_in(chapters: Sequence[Chapter], course: str | None) -> tuple[Finding, ...]:
    """Up to five findings. `course` is the one that the whole report is about, if there is one."""
    return tuple(
        Finding(
            course=offer.candidate.course or course,
            text=offer.candidate.text,
            trust=offer.candidate.trust,
            kind=offer.candidate.kind,
            week=offer.candidate.week,
            anchor=offer.anchor,
            new=offer.candidate.new,
            alert=offer.candidate.alert,
        )
        for offer in choose(_offers(chapters))
    )


def _offers(chapters: Sequence[Chapter]) -> Iterator[Offer]:
    sizes = Counter(chapter.split for chapter in chapters if chapter.part_of_data)
    several = sum(chapter.name != "Alerts" for chapter in chapters) > 1
    alerted = any(
        candidate.rank == Rank.ALERT and candidate.new
        for chapter in chapters
        for section in chapter.sections
        for candidate in section.findings
    )
    local = _changes_of_few_groups(chapters, sizes)
    for chapter in chapters:
        n_groups = sizes[chapter.split] if chapter.split else 1
        for section in chapter.sections:
            for candidate in section.findings:
                if candidate.kind == "quiet" and alerted:
                    continue
                if not chapter.part_of_data and _change(candidate) in local:
                    continue  # the whole only echoes it, and would hide where it happened
                named = several and chapter.part_of_data and candidate.of_one_group
                if named and n_groups > 1 and candidate.rank >= Rank.NOTHING_CLEAR:
                    continue  # one group among many is no news for being like itself
                offered = _of_group(candidate, chapter, n_groups) if named else candidate
                if chapter.stale:
                    offered = replace(offered, trust=f"{offered.trust} The data have changed since.")
                offered = replace(offered, course=offered.course or chapter.course)
                yield Offer(offered, chapter.anchor_of(section), chapter.name if named else offered.course)


def _change(candidate: Candidate) -> Hashable:
    """What is the same in each network that shows one change. None if the candidate is of no change."""
    mark = candidate.week or candidate.about
    return (candidate.kind, mark) if mark and candidate.rank in (Rank.LATEST, Rank.CHANGE) else None


def _changes_of_few_groups(chapters: Sequence[Chapter], sizes: Counter[str | None]) -> set[Hashable]:
    """The changes that under half of the groups of a split show."""
    showing = Counter(
        (chapter.split, change)
        for chapter in chapters
        if chapter.part_of_data and chapter.split
        for change in {_change(found) for section in chapter.sections for found in section.findings}
    )
    return {change for (split, change), count in showing.items() if change and 2 * count < sizes[split]}


def _of_group(candidate: Candidate, chapter: Chapter, n_groups: int) -> Candidate:
    """The candidate with its group's name. A test that is repeated in each group is easier to pass once."""
    trust = candidate.trust
    if n_groups > 1 and candidate.tested_by_group and candidate.rank != Rank.WARNING:
        trust += f" Be careful: {n_groups:,} groups were each examined, so one may stand out by chance."
    return replace(candidate, text=f"{chapter.title} — {candidate.text}", trust=trust)
