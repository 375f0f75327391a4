"""The rows of the test of an outcome: learners, or learners in courses, with their facts."""

import re
from dataclasses import dataclass

import numpy as np

from pathloom.analyses.core.arrays import Bools, Floats, Ints, opens_pair, tuple_codes
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import MISSING
from pathloom.analyses.data.columns import event_column, instant, times_of
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.network.splitting import learners_in_courses
from pathloom.analyses.outcomes.options import OutcomeOptions
from pathloom.analyses.outcomes.values import Fact, read_fact, read_outcome
from pathloom.errors import InputError
from pathloom.notes import Note, Plain

LEAST_ROWS = 20
LEAST_OF_A_VALUE = 10
MOST_LEVELS = 12
"""Of a covariate of words. `within` takes any number."""
_LEAVING = re.compile(r"drop(ped|s)?[ _-]?out|dropped|withdr[ae]w|attrition|churn|\bquit\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Learners:
    """The rows that have an outcome, and their sequences. Arrays are by row unless they say otherwise."""

    sequences: Sequences
    row: Ints
    """Of each sequence."""
    actor: Ints
    unit: Ints
    x: Floats
    """The outcome, in standard deviations or as 0 and 1."""
    levels: tuple[str, ...]
    """The outcome's values at 0 and 1. Empty for a number."""
    sd: float | None
    """Of an outcome that is a number."""
    covariates: Floats
    """Rows × columns, with an indicator for each word but the first."""
    group: Ints
    """The value of `within`, as an index of `groups`. It is 0 without that option."""
    groups: tuple[str, ...]
    transitions: Floats
    notes: list[str]

    def __len__(self) -> int:
        return len(self.x)


def choose_learners(sequences: Sequences, options: OutcomeOptions) -> Learners:
    """The learners who have every fact that the options name, and something to count."""
    events = sequences.events
    outcome = read_outcome(event_column(events, options.outcome), options.outcome, options.contrast)
    facts = [outcome, *(read_fact(event_column(events, n), n, "A covariate") for n in options.covariates)]
    _require_until(outcome, options, timed=events.time_us is not None)
    within = sequences.attribute(options.within).in_reading_order() if options.within else None
    group = np.zeros(len(sequences), dtype=np.int32) if within is None else within.codes
    unit = sequences.units(options.unit)
    row, values = _rows(sequences, facts, [group, unit])
    first = np.unique(row, return_index=True)[1]
    noun = "actor" if len(first) == len(np.unique(sequences.actor.codes)) else "enrolment"
    last_time = _last_times(sequences, row)

    lacks = "another or no" if len(options.contrast) == 2 else "no"
    reasons = {f"{lacks} {outcome.name}": np.isnan(values[0])}
    reasons |= {f"no {fact.name}": np.isnan(own) for fact, own in zip(facts[1:], values[1:], strict=True)}
    reasons[f"no {options.within}"] = group[first] < 0
    if options.until:
        sequences, reasons[f"no event after {options.until}"] = _before(sequences, last_time, options.until)
    present = sequences.codes >= 0
    transitions = np.bincount(row, sequences.count(opens_pair(present, sequences.offsets))).astype(np.float64)
    if options.features == "states":
        reasons["no events to count"] = np.bincount(row, sequences.count(present)) == 0
    else:
        reasons["no transitions to count"] = transitions == 0
    kept, left_out = _kept(reasons, noun)
    if np.count_nonzero(kept) < LEAST_ROWS:
        raise InputError(
            f"An outcome is tested on at least {LEAST_ROWS} learners, and there are {kept.sum()}. "
            f"{' '.join(left_out)}".strip()
        )

    x, levels, sd = _scaled(outcome, values[0][kept])
    at = first[kept]
    notes = left_out
    if levels and not options.until and events.time_us is not None:
        notes += _early_leavers(sequences, last_time[kept], x, group[at])
    used_groups, group_of_row = np.unique(group[at], return_inverse=True)
    columns = [_columns(fact, own[kept]) for fact, own in zip(facts[1:], values[1:], strict=True)]
    return Learners(
        sequences=sequences.select(kept[row]),
        row=(np.cumsum(kept) - 1)[row[kept[row]]],
        actor=sequences.actor.codes[at],
        unit=np.unique(unit[at], return_inverse=True)[1],
        x=x,
        levels=levels,
        sd=sd,
        covariates=np.hstack([np.empty((len(x), 0)), *columns]),
        group=group_of_row,
        groups=() if within is None else tuple(within.labels.take(used_groups).to_pylist()),
        transitions=transitions[kept],
        notes=notes,
    )


def _require_until(outcome: Fact, options: OutcomeOptions, *, timed: bool) -> None:
    if timed and not options.until and any(map(_LEAVING.search, (outcome.name, *outcome.levels))):
        raise InputError(
            f"The outcome {outcome.name} is about dropping out, so it needs until, as in until='2026-10-01'. "
            "Only earlier events are then used, of those who are still active. Otherwise leaving would "
            "predict itself."
        )


def _range_by_row(values: Floats, sequences: Sequences, row: Ints) -> tuple[Floats, Floats]:
    """The lowest and the highest of each row's events' values. Both are NaN where there is none."""
    ends = []
    for extreme in (np.fmin, np.fmax):
        by_row = np.full(row.max() + 1, np.nan)
        extreme.at(by_row, row, extreme.reduceat(values, sequences.offsets[:-1]))
        ends.append(by_row)
    return ends[0], ends[1]


def _rows(sequences: Sequences, facts: list[Fact], keys: list[Ints]) -> tuple[Ints, list[Floats]]:
    """Each sequence's row, and each row's facts. Sequences that differ in one of `keys` are kept apart.

    A row is an actor. It is an actor in a course if a fact differs between anyone's courses.
    """
    enrolment = tuple_codes(learners_in_courses(sequences.events)[sequences.offsets[:-1]], *keys)
    values = []
    for fact in facts:
        low, high = _range_by_row(fact.values, sequences, enrolment)
        if (varies := low < high).any():
            at = varies.argmax()
            raise InputError(
                f"{fact.name} must have one value for each learner in a course, and someone has both "
                f"{fact.text(low[at])} and {fact.text(high[at])}. If those are of different courses, read "
                "the log with its column of courses as course, or name that column with within."
            )
        values.append(low)
    person = tuple_codes(sequences.actor.codes, *keys)
    merged = [own[enrolment[np.unique(person, return_index=True)[1]]] for own in values]
    pairs = zip(values, merged, strict=True)
    if all(np.array_equal(own[enrolment], once[person], equal_nan=True) for own, once in pairs):
        return person, merged
    return enrolment, values


def _last_times(sequences: Sequences, row: Ints) -> Floats:
    """Each row's latest time, or NaN."""
    times = sequences.events.time_us
    if times is None:
        return np.full(row.max() + 1, np.nan)
    return _range_by_row(times.astype(np.float64), sequences, row)[1]


def _before(sequences: Sequences, last_time: Floats, until: str) -> tuple[Sequences, Bools]:
    """The sequences with later events missing, and which rows had already left."""
    times = times_of(sequences.events, "until")
    cut = instant(sequences.events, until, end_of_day=True)
    if not times.min() < cut <= times.max():
        span = sequences.events.take(np.array([times.argmin(), times.argmax()])).local_times()
        raise InputError(
            f"until needs events before it and after it, and the network runs from {span[0]:%Y-%m-%d} to "
            f"{span[1]:%Y-%m-%d}; got {until}. Later events show who was still active, so build the network "
            "without until."
        )
    return sequences.with_codes(np.where(times < cut, sequences.codes, MISSING)), last_time < cut


def _kept(reasons: dict[str, Bools], noun: str) -> tuple[Bools, list[str]]:
    """The rows to which no reason applies, and a note on the others. Each is counted under its first."""
    kept = np.ones(len(next(iter(reasons.values()))), dtype=bool)
    parts = []
    for reason, applies in reasons.items():
        if count := np.count_nonzero(kept & applies):
            parts.append(f"{counted(count, noun)} with {reason}")
        kept &= ~applies
    return kept, [Note("Left out: {who}.", who=Plain("; ".join(parts)))] if parts else []


def _scaled(outcome: Fact, values: Floats) -> tuple[Floats, tuple[str, ...], float | None]:
    """x, with the two levels or the standard deviation that it is measured in."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == 1:
        raise InputError(f"The outcome {outcome.name} is {outcome.text(distinct[0])} for everyone.")
    if len(values) - counts.max() < LEAST_OF_A_VALUE:
        raise InputError(
            f"At least {LEAST_OF_A_VALUE} learners must have the rarer outcome, and {outcome.name} is "
            f"{outcome.text(distinct[counts.argmax()])} for all but {len(values) - counts.max()}."
        )
    if len(distinct) == 2:
        return (values == distinct[1]).astype(np.float64), tuple(map(outcome.text, distinct)), None
    sd = float(values.std(ddof=1))
    return (values - values.mean()) / sd, (), sd


def _columns(fact: Fact, values: Floats) -> Floats:
    if not fact.levels:
        return values[:, None]
    used = np.unique(values)
    if len(used) > MOST_LEVELS:
        raise InputError(
            f"The covariate {fact.name} has {len(used):,} values, and at most {MOST_LEVELS} are allowed. "
            f"Use within={fact.name!r}, which takes any number."
        )
    return np.asarray(values[:, None] == used[1:], dtype=np.float64)


def _early_leavers(sequences: Sequences, last_time: Floats, x: Floats, group: Ints) -> list[str]:
    """A note if the outcome seems to be dropping out: one side has mostly gone by the last fifth."""
    group = np.unique(group, return_inverse=True)[1]
    end = np.full(group.max() + 1, -np.inf)
    np.maximum.at(end, group, last_time)
    start = times_of(sequences.events, "until").min()
    gone = last_time < (end - (end - start) / 5)[group]
    fewer, more = sorted(float(gone[x == side].mean()) for side in (0, 1))
    if more - fewer < 0.5:
        return []
    return [
        Note(
            "{more:.0%} of those with one outcome have no event in the last fifth of the time, and "
            "{fewer:.0%} of the others. If the outcome is dropping out, give until, or leaving predicts "
            "itself.",
            more=more,
            fewer=fewer,
        )
    ]
