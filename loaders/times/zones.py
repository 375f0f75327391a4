"""Place readings of a local clock in a time zone."""

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools, Ints, run_starts, stable_runs
from pathloom.analyses.core.wording import counted
from pathloom.loaders.times.reading import DAY, SECOND


def to_utc(micros: Ints, local: Bools | bool, zone: str, actors: Ints, notes: list[str]) -> Ints:
    """The instants. Row order tells apart the two passes of the hour that ends summer time, where it can."""
    if zone == "UTC" or not np.any(local):
        return micros
    # Offsets change on whole minutes, so each distinct minute is looked up once.
    codes, minutes = pd.factorize(micros - micros % (60 * SECOND))
    clock = pd.DatetimeIndex(minutes.view("datetime64[us]"))

    def shifts(summer: bool) -> Ints:
        placed = clock.tz_localize(zone, ambiguous=np.full(len(clock), summer), nonexistent="NaT")
        skipped = placed.isna()
        shift: Ints = placed.tz_convert(None).to_numpy().view(np.int64) - minutes
        if skipped.any():
            before = clock[skipped] - pd.Timedelta(days=1)
            shift[skipped] = (before.tz_localize(zone).tz_convert(None) - before).to_numpy().view(np.int64)
        return shift

    one = shifts(True)
    other = shifts(False)
    early, late = (micros + np.where(local, pick(one, other)[codes], 0) for pick in (np.minimum, np.maximum))
    twice = early != late
    if not twice.any():
        return early
    second, decided = _second_pass(micros, twice, np.zeros(len(micros), dtype=np.int32))
    if not decided.any():
        second, decided = _second_pass(micros, twice, actors)
    if doubtful := int((twice & ~decided).sum()):
        notes.append(
            f"{counted(doubtful, 'time is', 'times are')} in the hour that {zone} repeats when summer time "
            "ends, and row order does not show in which pass. The first was taken."
        )
    return np.where(second, late, early)


def _second_pass(micros: Ints, twice: Bools, streams: Ints) -> tuple[Bools, Bools]:
    """Which rows come after the clock went back, and for which that is known, if each stream is sorted."""
    second = np.zeros(len(micros), dtype=bool)
    decided = np.zeros(len(micros), dtype=bool)
    order, starts = stable_runs(streams)
    inside = ~starts[1:] & ~(twice[order][1:] & twice[order][:-1])
    steps = np.diff(micros[order])[inside]
    if (steps < 0).any():
        if (steps > 0).any():
            return second, decided
        order = order[::-1]
    rows = order[twice[order]]
    for night in np.split(rows, np.flatnonzero(run_starts(streams[rows], micros[rows] // DAY))[1:]):
        back = np.flatnonzero(np.diff(micros[night]) < 0)
        if len(back) == 1:
            decided[night] = True
            second[night[back[0] + 1 :]] = True
    return second, decided
