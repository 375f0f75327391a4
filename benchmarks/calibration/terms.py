"""A design of the grid as a term of weeks, for the claims about time.

The design's share of side a gives a group, a, of the learners. Where learners drift,
each one's habits take a random step every week. Where some leave, they do so in a random week, and all the
others become less active too. Unless an effect is planted, the population never changes.
"""

from functools import lru_cache

import numpy as np
import pandas as pd

import pathloom
from calibration.designs import (
    CONCENTRATION,
    _around,
    _real,
    planted_edge,
    shared_matrix,
    state_names,
)
from pathloom.analyses.core.arrays import offsets_of, rownorm, run_numbers
from pathloom.analyses.simulation import walk

WEEKS, CHANGE_WEEK = 14, 8
SESSIONS_A_WEEK = 2
WEEKLY_CONCENTRATION = 100.0
PLANTED_ODDS = 2.0


@lru_cache(maxsize=4)
def term(design, seed, planted=""):
    """The events. `planted` is "step" for a change in `CHANGE_WEEK`, or "slope" for a trend in group a."""
    rng = np.random.default_rng([seed, *planted.encode(), *design.name.encode()])
    log = _dealt(design, rng) if design.log else _simulated(design, rng, planted)
    return pathloom.read_events(log, actor="learner", session="session", action="state")


def _simulated(design, rng, planted):
    size, names = design.states, state_names(design.states).tolist()
    source, target = map(names.index, planted_edge(design))
    shared = np.broadcast_to(shared_matrix(size), (design.learners, size, size))
    weekly = [_around(shared, CONCENTRATION[design.habits], rng)]
    for _ in range(WEEKS - 1):
        weekly.append(_around(weekly[-1], WEEKLY_CONCENTRATION if design.drift else None, rng))
    matrices = np.array(weekly)
    in_a = np.arange(design.learners) < round(design.share_a * design.learners)
    rates = _rates(design, in_a, matrices[0, :, source, target], rng)
    if planted == "step":
        matrices[CHANGE_WEEK - 1 :, :, source, target] *= PLANTED_ODDS
    if planted == "slope":
        matrices[:, in_a, source, target] *= np.geomspace(1, PLANTED_ODDS**2, WEEKS)[:, None]

    row = np.repeat(np.arange(rates.size), rng.poisson(rates).ravel())
    lengths = 2 + rng.poisson(9, len(row))
    codes = walk(
        rownorm(matrices).reshape(-1, size, size), row, rng.integers(size, size=len(row)), lengths, rng
    )
    session = run_numbers(offsets_of(lengths))
    week, learner = np.divmod(row[session], design.learners)
    return pd.DataFrame(
        {
            "learner": learner,
            "session": session,
            "week": week + 1,
            "state": pd.Categorical.from_codes(codes, names),
            "side": pd.Categorical.from_codes(~in_a[learner] * 1, ["a", "b"]),
        }
    )


def _rates(design, in_a, habit, rng):
    """Weeks × learners: the expected number of sessions."""
    rates = np.full((WEEKS, design.learners), float(SESSIONS_A_WEEK))
    if design.activity == "fifth":  # group a fades, and ends at a fifth of the activity
        rates[:, in_a] *= np.geomspace(1, 0.2, WEEKS)[:, None]
    if design.activity == "heavy":
        rates *= rng.lognormal(-0.72, 1.2, design.learners)
    if design.activity == "giant":
        rates[:, rng.integers(design.learners)] *= design.learners
    if design.sides.startswith("leave"):
        order = np.argsort(habit) if design.sides == "leave by habit" else rng.permutation(design.learners)
        leaving = order[: design.learners // 2]
        rates[:, leaving] *= np.arange(WEEKS)[:, None] < rng.integers(2, WEEKS - 2, len(leaving))
        rates *= np.linspace(1, 0.5, WEEKS)[:, None]
    return rates


def _dealt(design, rng):
    """A real log whose sessions fall in random weeks. Those of group a come earlier, and are thinned."""
    log = _real(design.log)
    learner, session = log["learner"].to_numpy(), log["session"].to_numpy()
    count, sessions = learner.max() + 1, session.max() + 1
    in_a = (rng.permutation(count) < round(design.share_a * count))[learner]
    moment = rng.random(sessions)[session]
    log = log.assign(
        week=1 + (WEEKS * np.where(in_a, moment**2, moment)).astype(int),
        side=pd.Categorical.from_codes(~in_a * 1, ["a", "b"]),
    )
    return log[~in_a | (rng.random(sessions) < design.kept)[session]].reset_index(drop=True)
