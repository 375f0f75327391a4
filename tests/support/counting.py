"""Awkward little logs, and the check that two networks are the same in all that a job stores."""

import numpy as np
import pandas as pd

TIMEZONE = "Europe/Helsinki"
ROLES = {"actor": "student", "action": "action", "time": "time", "keep": "device", "timezone": TIMEZONE}


def bursts(rng, count):
    """Bursts of events around midnights, so that many sessions run from one day or week into the next."""
    lengths = rng.integers(1, 7, count)
    midnight = pd.Timestamp("2026-10-19") + pd.to_timedelta(rng.choice([0, 2, 7, 13, 14], count), unit="D")
    minutes = np.concatenate([rng.choice([0, 4, 9, 14, 40], length).cumsum() - 20 for length in lengths])
    size = lengths.sum()
    return pd.DataFrame(
        {
            "student": rng.choice(["9", "10", "11", "ann", "bo"], count).repeat(lengths),
            "course": rng.choice(["X", "Y", "Z"], count).repeat(lengths),
            "time": midnight.repeat(lengths) + pd.to_timedelta(minutes, unit="min"),
            "action": rng.choice(list("ABCD"), size),
            "device": rng.choice(["pc", "phone"], size, p=[0.8, 0.2]),
        }
    )


def assert_same_tallies(ours, theirs):
    cells = np.arange(theirs.size**2)
    assert np.array_equal(ours.cells, theirs.cells)
    assert np.array_equal(ours.at(cells), theirs.at(cells))


def assert_same_networks(ours, theirs):
    """Networks, or the groups of a split."""
    if hasattr(theirs, "members"):
        assert sorted(ours) == sorted(theirs), (list(ours), list(theirs))
        for group in theirs:
            assert ours.title_of(group) == theirs.title_of(group)
            assert_same_networks(ours[group], theirs[group])
        return
    for name in ("states", "n_sequences", "gap", "cut", "group", "unenrolled", "notes"):
        assert getattr(ours, name) == getattr(theirs, name), name
    for name in ("weights", "counts", "initial"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name)), name
    assert ours.by_actor.actor.names == theirs.by_actor.actor.names
    assert ours.by_actor.span == theirs.by_actor.span
    assert_same_tallies(ours.by_actor.steps, theirs.by_actor.steps)
    assert_same_tallies(ours.by_actor.visits, theirs.by_actor.visits)
