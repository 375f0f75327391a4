"""Entropy over time, in windows that slide over the pooled transitions of a group."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathloom.analyses.arrays import Floats, Ints, owners, run_starts, stable_order, to_offsets
from pathloom.analyses.entropy import sliding
from pathloom.analyses.entropy.chain import unit_of
from pathloom.analyses.entropy.loess import loess
from pathloom.analyses.memory.paths import single_actions
from pathloom.analyses.network.model import Network
from pathloom.analyses.options.base import document
from pathloom.analyses.options.entropy import TrajectoryOptions
from pathloom.analyses.result import Grouped, Result, for_each, warned
from pathloom.errors import InputError

if TYPE_CHECKING:
    from pathloom.analyses.plots.drawing import Drawing


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory(Result):
    """Arrays with an entry for each window."""

    options: TrajectoryOptions
    clock: str
    """What the times are: `time` (seconds since 1970 UTC), `row` of the table, or `step` of each actor."""
    timezone: str
    n_transitions: int
    """In each window."""
    time_start: Floats
    time_end: Floats
    entropy: Floats
    n_states: Ints
    actors: Ints
    trend: Floats
    """The loess of the entropy on the windows' midpoints."""

    @property
    def entropy_norm(self) -> Floats:
        return np.asarray(self.entropy * np.log(self.options.base) / np.log(np.maximum(self.n_states, 2)))

    def statistics(self) -> dict[str, float]:
        """Of the windows' entropies. `change` is the last minus the first."""
        values = pd.Series(self.entropy)
        found = {"mean": values.mean(), "sd": values.std(), "min": values.min(), "max": values.max()}
        return {"windows": len(values), **found, "change": float(self.entropy[-1] - self.entropy[0])}

    def facts(self) -> dict[str, Any]:
        return super().facts() | self.statistics()

    def headline(self) -> str:
        mean = f"{self.entropy.mean():.3f} {unit_of(self.options.base)}"
        if len(self.entropy) == 1:
            return f"The entropy is {mean}, in one window of {self.n_transitions:,} transitions."
        windows = f"{len(self.entropy):,} windows of {self.n_transitions:,} transitions"
        trend = (
            ""
            if np.isnan(self.trend[0])
            else f" Its trend goes from {self.trend[0]:.3f} to {self.trend[-1]:.3f}."
        )
        return f"The entropy averages {mean} in {windows}.{trend}"

    def to_frame(self) -> pd.DataFrame:
        times: dict[str, Any] = {
            "time_start": self.time_start,
            "time_end": self.time_end,
            "time": (self.time_start + self.time_end) / 2,
        }
        if self.clock == "time":
            times = {
                name: pd.to_datetime(np.rint(seconds * 1e6).astype(np.int64), unit="us", utc=True).tz_convert(
                    self.timezone
                )
                for name, seconds in times.items()
            }
        names = ("n_transitions", "n_states", "actors", "entropy", "entropy_norm", "trend")
        columns = {name: getattr(self, name) for name in names}
        return pd.DataFrame({"window": np.arange(len(self.entropy)) + 1, **times, **columns})

    def preview(self) -> pd.DataFrame:
        return pd.DataFrame([self.statistics()])

    def drawing(self) -> "Drawing":
        from pathloom.analyses.plots.entropy import draw_trajectories

        return draw_trajectories({"": self.to_frame()}, self.clock, unit_of(self.options.base))


@dataclass(frozen=True, eq=False, repr=False)
class Trajectories(Grouped[Trajectory]):
    """The groups, drawn on one pair of axes."""

    def drawing(self) -> "Drawing":
        from pathloom.analyses.plots.entropy import draw_trajectories

        first = next(iter(self.values()))
        frames = {group: member.to_frame() for group, member in self.items()}
        return draw_trajectories(frames, first.clock, unit_of(first.options.base))


def _transitions(network: Network, options: TrajectoryOptions) -> tuple[Ints, Ints, Ints, str]:
    """The first and second event of every transition, the time of the second, and the clock of that time."""
    sequences, events = network.sequences, network.sequences.events
    kept = np.flatnonzero(single_actions(network))
    heads = sequences.offsets[:-1]
    new_key = run_starts(events.actor.codes[heads], *(key.codes[heads] for key in events.keys.values()))
    opens = np.ones(len(sequences), dtype=bool)
    if network.gap is not None and events.time_us is not None and not options.within_sessions:
        # A cut without such a pause was made by a filter, and stays.
        paused = events.time_us[heads[1:]] - events.time_us[heads[1:] - 1] > round(network.gap * 1e6)
        opens[1:] = new_key[1:] | ~paused | (np.diff(sequences.numbers) != 1)
    owner, present = sequences.owner[kept], sequences.codes[kept] >= 0
    ends = np.flatnonzero(~run_starts(np.cumsum(opens)[owner])[1:] & present[:-1] & present[1:]) + 1
    first, second = kept[ends - 1], kept[ends]

    if options.clock == "auto" and events.time_us is not None:
        return first, second, events.time_us[second], "time"
    if options.clock == "auto" and events.order is None and events.rows is not None:
        rows = events.rows[second]
        if (rows != events.rows[first]).all():  # in a wide table a row is an actor, and no moment
            return first, second, rows + 1, "row"
    offsets = to_offsets(run_starts(np.cumsum(new_key)[owner]))
    return first, second, ends - offsets[owners(offsets)[ends]] + 1, "step"


def trace_entropy(network: Network, options: TrajectoryOptions) -> Trajectory:
    first, second, times, clock = _transitions(network, options)
    if len(times) < 2:
        raise InputError(f"A trajectory needs at least two transitions, and the network has {len(times)}.")
    codes, actors = network.sequences.codes, network.sequences.events.actor.codes[second]
    order = stable_order(actors)
    order = order[np.argsort(times[order], kind="stable")]
    steps = np.stack([codes[first[order]], codes[second[order]]], axis=1)

    width, notes = min(options.window, len(times)), []
    starts = np.arange(0, len(times) - width + 1, options.step or options.window // 5)
    cells = steps[:, 0] * len(network.states) + steps[:, 1]
    entropy = sliding.conditional_entropy(steps[:, 0], cells, starts, width) / np.log(options.base)
    begins, ends = (times[order[at]] / (1e6 if clock == "time" else 1) for at in (starts, starts + width - 1))
    if width < options.window:
        notes.append(f"There are only {width:,} transitions, so they make one window.")
    if clock == "row":
        notes.append(
            "The events have no times, so the windows follow the rows. If those are sorted by actor, the "
            "trajectory runs over actors: set clock to step."
        )
    if 2 * len(np.unique(cells)) > options.window:
        notes.append(
            f"A window of {options.window:,} transitions is small for so many edges, which makes its entropy "
            "too low. Compare windows only with each other, or widen them."
        )
    return Trajectory(
        options=options,
        clock=clock,
        timezone=network.sequences.events.timezone,
        n_transitions=width,
        time_start=begins,
        time_end=ends,
        entropy=entropy,
        n_states=sliding.distinct(steps.ravel(), 2 * starts, 2 * width),
        actors=sliding.distinct(actors[order], starts, width),
        trend=np.maximum(loess((begins + ends) / 2, entropy, options.span), 0),
        notes=tuple(notes),
    )


def entropy_trajectory(network: Network | Mapping[str, Network], /, **options: Any) -> Any:
    """The entropy of the next state in sliding windows, with a trend: a `Trajectory`, or one for each group.

    Each actor's events are paired in order, also across the pauses between sessions, and then pooled by time.
    """
    chosen = TrajectoryOptions(**options)
    if isinstance(network, Mapping) and network:
        groups = for_each(network, lambda member: trace_entropy(member, chosen))
        return warned(Trajectories(groups.members, notes=groups.notes))
    if not isinstance(network, Network):
        raise InputError(
            f"entropy_trajectory takes a network from build_network, not a {type(network).__name__}."
        )
    return warned(trace_entropy(network, chosen))


document(entropy_trajectory, entropy_trajectory, TrajectoryOptions)
