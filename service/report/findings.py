"""What a report says first: the findings that its sections offer, and the choice among them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import IntEnum

MOST_FINDINGS = 5
_MOST_OF_A_KIND = 2
"""One analysis gets more places only if the others of its standing leave them free."""


class Rank(IntEnum):
    """How much a finding matters to a reader: lowest first."""

    ALERT = 1
    LATEST = 2
    """What changed in the latest period, or that nothing clearly did."""
    WARNING = 3
    """A reason not to rely on the results."""
    CHANGE = 4
    DIFFERENCE = 5
    """Between groups, or with an outcome."""
    STRUCTURE = 6
    """Kinds, associations and patterns."""
    NOTHING_CLEAR = 7
    """A question was asked, and the data do not answer it."""
    DESCRIPTION = 8
    """A count, which no test lies behind."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A finding that a section offers for the first screen. It is made only from what the view shows."""

    rank: Rank
    kind: str
    """The name of the analysis, or an alert's kind."""
    text: str
    trust: str
    """How far to trust it, in a plain sentence or two."""
    about: Hashable = None
    """The edge or state. Of the candidates that are about the same thing, only the first is shown."""
    of_one_group: bool = True
    """Whether it is about its own network alone, so that it needs the name of that network's group."""
    tested_by_group: bool = True
    """False if its test allows for all the groups of a split, and was not just repeated in each."""
    week: date | None = None
    alert: str | None = None
    course: str | None = None
    new: bool = False


@dataclass(frozen=True, slots=True)
class Offer:
    """A candidate, and the place in the report from which it comes."""

    candidate: Candidate
    anchor: str
    subject: Hashable = None
    """Whose data it is about. The same edge is a repeat only within the same data."""


def choose(offers: Iterable[Offer]) -> list[Offer]:
    """The offers that matter most, in that order and without repeats. Ties keep the report's order."""
    distinct = _without_repeats(sorted(offers, key=_urgency))
    kinds: Counter[tuple[str, Rank]] = Counter()
    priority = []
    for position, offer in enumerate(distinct):
        rank = offer.candidate.rank
        kinds[offer.candidate.kind, rank] += 1
        count = kinds[offer.candidate.kind, rank]
        if rank >= Rank.NOTHING_CLEAR and count > 1:
            continue
        surplus = count > _MOST_OF_A_KIND and rank != Rank.ALERT
        priority.append((rank >= Rank.NOTHING_CLEAR, surplus, position))
    positions = sorted(position for *_, position in sorted(priority)[:MOST_FINDINGS])
    return [distinct[position] for position in positions]


def _urgency(offer: Offer) -> tuple[Rank, int]:
    """Of two changes, the later comes first."""
    rank, week = offer.candidate.rank, offer.candidate.week
    return rank, -week.toordinal() if week and rank == Rank.CHANGE else 0


def _without_repeats(offers: Sequence[Offer]) -> list[Offer]:
    seen: set[Hashable] = set()
    kept = []
    for offer in offers:
        marks: set[Hashable] = {offer.candidate.text}
        if offer.candidate.about is not None:
            marks.add((offer.subject, offer.candidate.about))
        if seen.isdisjoint(marks):
            kept.append(offer)
            seen |= marks
    return kept
