"""Study designs, from tidy ones to those likeliest to break a method, and the logs that they give.

A simulated learner follows a personal matrix, drawn around one shared matrix, over several sessions. Every
log has the columns learner, session, state and side ("a" or "b"). Unless an effect is planted, both sides
come from one population.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import pathloom
from pathloom.analyses.core.arrays import offsets_of, rownorm, run_numbers
from pathloom.analyses.simulation import walk

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SESSIONS = 7
CONCENTRATION = {"none": None, "mild": 30.0, "strong": 6.0}
"""Of the Dirichlet distribution that a learner's rows are drawn from. Less means stronger habits."""
PLANTED_ODDS = 3.0
REAL_LOGS = {
    "moodle": ("logs/moodle_report_en.csv", {}),
    "video": ("logs/xapi_video.jsonl.gz", {}),
    "coding": (
        "human_long.csv",
        {"actor": "project", "session": "session_id", "action": "code", "order": "order_in_session"},
    ),
}


@dataclass(frozen=True)
class Design:
    name: str
    learners: int = 100
    share_a: float = 0.5
    """The share of the learners on side a, where the sides are apart."""
    activity: str = "equal"
    """equal; fifth (side a has a fifth of the sessions); heavy (a heavy tail); giant (one has half)."""
    habits: str = "mild"
    drift: bool = False
    """Whether each learner's habits move at random between the sides."""
    sides: str = "apart"
    """apart; one, half or all shared; or all on side a, of whom 30% leave at random or by habit."""
    states: int = 6
    lone_state: bool = False
    """Whether some sessions of side a open in a state that side b never has."""
    log: str = ""
    """A real log, whose learners are dealt to the sides at random."""
    kept: float = 1.0
    """In a real log, the share of side a's sessions that are kept."""

    @property
    def repeated(self):
        """Whether most learners are on both sides, as in two periods."""
        return self.sides not in ("apart", "one")

    @property
    def networks_alike(self):
        """Whether the sides' probabilities are the same. Leaving by habit changes them, though no learner."""
        return self.sides != "leave by habit"

    @property
    def equally_active(self):
        """Whether a learner's expected counts are the same on both sides."""
        return self.networks_alike and self.activity != "fifth" and self.kept == 1


DESIGNS = (
    Design("12 learners", learners=12),
    Design("30 learners", learners=30),
    Design("100 learners"),
    Design("1,000 learners", learners=1000),
    Design("30 learners, 1 to 4, strong habits", learners=30, share_a=0.2, habits="strong"),
    Design("No habits, 1 to 4", share_a=0.2, habits="none"),
    Design("A fifth as active", activity="fifth"),
    Design("1 to 4, a fifth as active", share_a=0.2, activity="fifth"),
    Design("4 to 1, a fifth as active, strong habits", share_a=0.8, activity="fifth", habits="strong"),
    Design("12 learners, a fifth as active", learners=12, activity="fifth"),
    Design("1,000 learners, 1 to 4, a fifth as active", learners=1000, share_a=0.2, activity="fifth"),
    Design("Heavy-tailed activity, strong habits", activity="heavy", habits="strong"),
    Design("30 learners, 1 to 4, heavy-tailed", learners=30, share_a=0.2, activity="heavy"),
    Design("One learner has half of the events", activity="giant", habits="strong"),
    Design("30 states", states=30),
    Design("30 states, 1 to 4, a fifth as active", states=30, share_a=0.2, activity="fifth"),
    Design("30 states, 30 learners, heavy-tailed", states=30, learners=30, activity="heavy", habits="strong"),
    Design("A state that one side has", lone_state=True, share_a=0.2),
    Design("One learner shared", sides="one"),
    Design("Half shared, a fifth as active", sides="half", activity="fifth"),
    Design("All shared, strong habits", sides="all", habits="strong"),
    Design("All shared, drifting, 12 learners", sides="all", drift=True, learners=12),
    Design("All shared, drifting, 30 states", sides="all", drift=True, states=30, activity="fifth"),
    Design("Some leave, drifting, heavy-tailed", sides="leave", drift=True, learners=30, activity="heavy"),
    Design("Leaving depends on habit", sides="leave by habit", habits="strong", drift=True),
    Design("Moodle log", log="moodle"),
    Design("Moodle log, half keep 30%", log="moodle", kept=0.3),
    Design("Video log, a fifth keep 30%", log="video", share_a=0.2, kept=0.3),
    Design("Video log, a tenth keep 10%", log="video", share_a=0.1, kept=0.1),
    Design("Coding log, half keep 30%", log="coding", kept=0.3),
)


def named(name):
    return next(design for design in DESIGNS if design.name == name)


@dataclass(frozen=True, eq=False)
class Study:
    design: Design
    seed: int
    planted: bool
    """Whether side a takes `planted_edge(design)` more often."""
    log: pd.DataFrame

    @cached_property
    def events(self):
        return pathloom.read_events(self.log, actor="learner", session="session", action="state")

    @cached_property
    def whole(self):
        return pathloom.build_network(self.events)

    @cached_property
    def sides(self):
        return self.sides_by()

    def sides_by(self, **options):
        """The networks "a" and "b"."""
        return pathloom.build_network(self.events, by="side", **options)


def study(design, seed, planted=False):
    rng = np.random.default_rng([seed, planted, *design.name.encode()])
    return Study(design, seed, planted, (_dealt if design.log else _simulated)(design, rng, planted))


@cache
def population(design, planted=False):
    """A study of so many learners that its networks are the truth. Only for simulated designs."""
    activity = "equal" if design.activity in ("giant", "heavy") else design.activity
    learners = 30_000 if design.states <= 6 else 6_000  # each learner's matrix costs states² random numbers
    return study(replace(design, learners=learners, share_a=0.5, activity=activity), 0, planted)


def state_names(states):
    return np.char.mod("s%02d", np.arange(states))


@cache
def shared_matrix(states):
    """Few states have common edges. Many have uneven ones, of which most are rare."""
    rng = np.random.default_rng(states)
    if states <= 6:
        return rownorm(rng.gamma(3.0, size=(states, states)))
    return rownorm(rng.gamma(0.5, size=(states, states)) / (1 + np.arange(states)))


@cache
def planted_edge(design):
    """The source and target of the edge that a planted effect raises: a common one out of a common state."""
    if design.log:
        network = pathloom.build_network(
            _real(design.log), actor="learner", session="session", action="state"
        )
        source = network.counts.sum(axis=1).argmax()
        return network.states[source], network.states[np.argsort(network.counts[source])[-2]]
    names = state_names(design.states).tolist()
    return names[0], names[1 + shared_matrix(design.states)[0, 1:].argmax()]


def _around(matrices, concentration, rng):
    return matrices if concentration is None else rownorm(rng.gamma(concentration * matrices) + 1e-300)


def _simulated(design, rng, planted):
    size, names = design.states, state_names(design.states).tolist()
    source, target = map(names.index, planted_edge(design))
    shared = np.broadcast_to(shared_matrix(size), (design.learners, size, size))
    habits = _around(shared, CONCENTRATION[design.habits], rng)

    on_a, on_b = _members(design, habits[:, source, target], rng)
    learner = np.concatenate([on_a, on_b])
    is_a = np.arange(len(learner)) < len(on_a)
    matrices = _around(habits[learner], 30.0 if design.drift else None, rng)
    if planted:
        matrices[is_a, source, target] *= PLANTED_ODDS
        matrices = rownorm(matrices)

    row = np.repeat(np.arange(len(learner)), _session_counts(design, learner, is_a, rng))
    lengths = 2 + rng.poisson(9, len(row))
    codes = walk(matrices, row, rng.integers(size, size=len(row)), lengths, rng)
    offsets = offsets_of(lengths)
    if design.lone_state:
        opening = np.flatnonzero(is_a[row] & (rng.random(len(row)) < 0.2))
        codes[offsets[opening]] = size
    session = run_numbers(offsets)
    return pd.DataFrame(
        {
            "learner": learner[row][session],
            "session": session,
            "state": pd.Categorical.from_codes(codes, state_names(size + 1)).remove_unused_categories(),
            "side": pd.Categorical.from_codes(~is_a[row][session] * 1, ["a", "b"]),
        }
    )


def _members(design, habit, rng):
    """The learners of each side."""
    everyone, cut = np.arange(design.learners), round(design.share_a * design.learners)
    quarter = design.learners // 4
    staying = round(0.7 * design.learners)
    return {
        "apart": (everyone[:cut], everyone[cut:]),
        "one": (everyone[: cut + 1], everyone[cut:]),
        "half": (everyone[:-quarter], everyone[quarter:]),
        "all": (everyone, everyone),
        "leave": (everyone, np.sort(rng.permutation(everyone)[:staying])),
        "leave by habit": (everyone, np.sort(np.argsort(-habit)[:staying])),
    }[design.sides]


def _session_counts(design, learner, is_a, rng):
    mean = np.full(len(learner), float(SESSIONS))
    if design.activity == "fifth":
        mean[is_a] /= 5
    if design.activity == "heavy":
        mean *= rng.lognormal(-0.72, 1.2, design.learners)[learner]
    if design.activity == "giant":
        mean[learner == rng.integers(design.learners)] *= design.learners
    return 1 + rng.poisson(np.maximum(mean - 1, 0))


@cache
def _real(name):
    path, columns = REAL_LOGS[name]
    sequences = pathloom.build_network(pathloom.read_events(DATA / path, **columns)).sequences
    return pd.DataFrame(
        {
            "learner": sequences.units("actor")[sequences.sequence_of_event],
            "session": sequences.sequence_of_event,
            "state": pd.Categorical.from_codes(sequences.codes, sequences.states),
        }
    )


def _dealt(design, rng, planted):
    log = _real(design.log)
    learner, session = log["learner"].to_numpy(), log["session"].to_numpy()
    count = learner.max() + 1
    is_a = (rng.permutation(count) < round(design.share_a * count))[learner]
    log = log.assign(side=pd.Categorical.from_codes(~is_a * 1, ["a", "b"]))
    if planted:
        source, target = planted_edge(design)
        follows = (log["state"].shift() == source) & (log["session"].diff() == 0)
        log.loc[follows & is_a & (rng.random(len(log)) < 0.25), "state"] = target
    return log[~is_a | (rng.random(session.max() + 1) < design.kept)[session]].reset_index(drop=True)
