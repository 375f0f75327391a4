"""Find the patterns that the options ask for, and count them for any rows of sequences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathloom.analyses.comparison.scores import Sparse
from pathloom.analyses.core.arrays import Bools, Ints, count_distinct
from pathloom.analyses.data.sequences import Sequences
from pathloom.analyses.patterns.options import WILDCARD, PatternChoice
from pathloom.analyses.patterns.windows import Windows, tallied
from pathloom.errors import unknown


@dataclass(frozen=True, slots=True)
class Shape:
    """The length of a pattern's window, and the places in it whose states make the pattern."""

    length: int
    places: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Occurrences:
    """The patterns that were kept, the most frequent first, and where each occurs."""

    windows: Windows
    shapes: tuple[Shape, ...]
    family: Ints
    """Each pattern's index in `shapes`. The patterns of one shape share their windows."""
    example: Ints
    """For each pattern, the event at which one of its occurrences begins."""
    actors: Ints
    """How many actors have each pattern."""
    start: Ints
    """For each occurrence, the event at which it begins."""
    pattern: Ints
    """For each occurrence, its pattern."""
    n_passing: int
    """How many patterns passed the filters, before the limit."""

    def __len__(self) -> int:
        return len(self.family)

    @cached_property
    def lengths(self) -> Ints:
        """Of each pattern's window."""
        return np.array([shape.length for shape in self.shapes])[self.family]

    @cached_property
    def codes(self) -> Ints:
        """Patterns × places: each state's index, and -1 at a wildcard and past the pattern's end."""
        codes = np.full((len(self), self.shapes[-1].length), -1)
        for number, shape in enumerate(self.shapes):
            own = np.flatnonzero(self.family == number)[:, None]
            codes[own, shape.places] = self.windows.codes[self.example[own] + shape.places]
        return codes

    @cached_property
    def patterns(self) -> list[tuple[str, ...]]:
        """Each pattern's states, with "*" for any one event."""
        names = np.array([*self.windows.states, WILDCARD], dtype=object)[self.codes].tolist()
        return [tuple(row[:length]) for row, length in zip(names, self.lengths.tolist(), strict=True)]

    def hits(self, rows: Ints, n_rows: int, room: Ints | None = None) -> Sparse:
        """Rows × patterns: the occurrences in each row's sequences. `rows` gives the row of each sequence.

        With the `room` of a copy of the windows in which some events are missing, those events do not count.
        """
        start = self.start
        pattern = self.pattern
        if room is not None:
            fits = room[start] >= self.lengths[pattern]
            start = start[fits]
            pattern = pattern[fits]
        return tallied(rows[self.windows.sequence[start]], pattern, (n_rows, len(self)))

    def trials(self, rows: Ints, n_rows: int, room: Ints | None = None) -> Sparse:
        """Rows × shapes: the windows in each row's sequences. The arguments are those of `hits`."""
        room = self.windows.room if room is None else room
        firsts = self.windows.offsets[:-1]
        by_sequence = [np.add.reduceat(room >= shape.length, firsts, dtype=np.int64) for shape in self.shapes]
        return Sparse(np.column_stack([np.bincount(rows, own, n_rows) for own in by_sequence]))


def find_patterns(groups: Sequence[Sequences], choice: PatternChoice) -> Occurrences:
    """The patterns of all these sequences together, which have no Start or End.

    Examples
    --------
    >>> import pathloom
    >>> sequences = pathloom.build_network([["A", "A", "A", "B"], ["A", "B"]]).sequences
    >>> found = find_patterns([sequences], PatternChoice(lengths=2, min_actors=1))
    >>> found.patterns, found.hits(np.arange(2), 2).toarray().tolist()
    ([('A', 'A'), ('A', 'B')], [[2.0, 1.0], [0.0, 1.0]])
    """
    windows = Windows.of(groups)
    shapes = _shapes(choice)
    found = [_passing(windows, shape, choice) for shape in shapes]
    times = np.concatenate([own.times for own in found])
    kept = np.argsort(-times, kind="stable")[: choice.limit]
    rank = np.full(len(times), -1, dtype=np.int32)
    rank[kept] = np.arange(len(kept))

    sizes = [len(own.times) for own in found]
    ranks = np.split(rank, np.cumsum(sizes)[:-1])
    pattern = np.concatenate(
        [np.append(own_ranks, np.int32(-1))[own.pattern] for own, own_ranks in zip(found, ranks, strict=True)]
    )
    listed = pattern >= 0
    return Occurrences(
        windows=windows,
        shapes=shapes,
        family=np.repeat(np.arange(len(shapes)), sizes)[kept],
        example=np.concatenate([own.example for own in found])[kept],
        actors=np.concatenate([own.actors for own in found])[kept],
        start=np.concatenate([own.start for own in found])[listed],
        pattern=pattern[listed],
        n_passing=len(times),
    )


def pattern_text(pattern: Sequence[str]) -> str:
    """A pattern for people to read. It is stored as a list, since a state's name may hold an arrow."""
    return " → ".join(pattern)


def _shapes(choice: PatternChoice) -> tuple[Shape, ...]:
    if choice.kind == "gapped":
        return tuple(Shape(gap + 2, (0, gap + 1)) for gap in choice.gaps)
    lengths = choice.lengths if choice.kind == "runs" else (len(choice.template),)
    return tuple(Shape(length, tuple(range(length))) for length in lengths)


@dataclass(frozen=True, slots=True, eq=False)
class _OfOneShape:
    """The patterns of one shape that pass the filters. A window that is none of them has the pattern -1."""

    times: Ints
    actors: Ints
    example: Ints
    start: Ints
    pattern: Ints


def _passing(windows: Windows, shape: Shape, choice: PatternChoice) -> _OfOneShape:
    start = windows.starts(shape.length)
    wanted = [((0,), choice.starts), ((shape.length - 1,), choice.ends), (shape.places, choice.contains)]
    wanted += [((place,), (state,)) for place, state in enumerate(choice.template) if state != WILDCARD]
    for places, states in wanted:
        if states:
            marked = _marked(windows.states, states)
            start = start[np.any([marked[windows.codes[start + place]] for place in places], axis=0)]

    keys, span = windows.numbered(start, shape.places)
    actors = count_distinct(windows.actor[windows.sequence[start]], keys, span)
    passing = np.flatnonzero(actors >= choice.min_actors)
    example = np.zeros(span, dtype=np.int64)
    example[keys] = start
    number = np.full(span, -1, dtype=np.int32)
    number[passing] = np.arange(len(passing))
    times = np.bincount(keys, minlength=span)
    return _OfOneShape(times[passing], actors[passing], example[passing], start, number[keys])


def _marked(states: tuple[str, ...], names: tuple[str, ...]) -> Bools:
    for name in names:
        if name not in states:
            raise unknown("state", name, states)
    return np.array([state in names for state in states])
