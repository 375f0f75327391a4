"""Entropy over time, in windows that slide over the pooled transitions of a group."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, Ints, run_numbers, run_starts, stable_order, to_offsets
from pathloom.analyses.core.result import Grouped, Result
from pathloom.analyses.entropy import sliding
from pathloom.analyses.entropy.chain import unit_of
from pathloom.analyses.entropy.jackknife import FEWEST_UNITS
from pathloom.analyses.entropy.loess import loess
from pathloom.analyses.entropy.options import TrajectoryOptions
from pathloom.analyses.markov.paths import single_actions
from pathloom.analyses.network.model import Network, of_transitions
from pathloom.analyses.validation.summary import Estimate
from pathloom.errors import InputError
from pathloom.notes import Note

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory(Result):
    """The entropy of the next state over time. Each array, and `to_frame()`, has an entry for each window."""

    options: TrajectoryOptions
    """The options that were used."""
    clock: str
    """What the times are: `time` (seconds since 1970 UTC), `row` of the table, or `step` of each actor."""
    timezone: str
    """The time zone that times are shown in."""
    n_transitions: int
    """How many transitions each window holds."""
    time_start: Floats
    """The time of each window's first transition, on the `clock`."""
    time_end: Floats
    """The time of each window's last transition."""
    entropy: Floats
    """The entropy of the next state, given the current one, in each window."""
    n_states: Ints
    """How many different states each window holds."""
    actors: Ints
    """How many different actors each window holds."""
    trend: Floats
    """The loess of the entropy on the windows' midpoints."""
    trend_lower: Floats
    """The lower limit of the trend's pointwise band. It is NaN where the trend rests on too few units."""
    trend_upper: Floats
    """The upper limit of that band."""
    trend_change: Estimate
    """The trend at the last window less that at the first. It is NaN where it is not assessable."""

    @property
    def entropy_norm(self) -> Floats:
        """Each window's entropy as a share of the most that its states allow."""
        return np.asarray(self.entropy * np.log(self.options.base) / np.log(np.maximum(self.n_states, 2)))

    def statistics(self) -> dict[str, float]:
        """A summary of the windows' entropies. `change` is the last minus the first."""
        values = pd.Series(self.entropy)
        found = {"mean": values.mean(), "sd": values.std(), "min": values.min(), "max": values.max()}
        return {"windows": len(values), **found, "change": float(self.entropy[-1] - self.entropy[0])}

    def facts(self) -> dict[str, Any]:
        return super().facts() | self.statistics() | self.trend_change.columns("trend_change_")

    def headline(self) -> str:
        mean = f"{self.entropy.mean():.3f} {unit_of(self.options.base)}"
        if len(self.entropy) == 1:
            return f"The entropy is {mean}, in one window of {self.n_transitions:,} transitions."
        windows = f"{len(self.entropy):,} windows of {self.n_transitions:,} transitions"
        average = f"The entropy averages {mean} in {windows}."
        if np.isnan(self.trend[0]):
            return average
        trend = describe_trend(self.trend[0], self.trend[-1], self.trend_change, self.options.ci)
        return f"{average} {trend}"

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
        names: tuple[str, ...] = ("n_transitions", "n_states", "actors", "entropy", "entropy_norm")
        names += ("trend", "trend_lower", "trend_upper")
        columns = {name: getattr(self, name) for name in names}
        return pd.DataFrame({"window": np.arange(len(self.entropy)) + 1, **times, **columns})

    def preview(self) -> pd.DataFrame:
        return pd.DataFrame([self.statistics()])

    def drawing(self) -> "Drawing":
        from pathloom.analyses.entropy.plots import draw_trajectories

        return draw_trajectories({"": self.to_frame()}, self.clock, unit_of(self.options.base))


def describe_trend(first: float, last: float, change: Estimate, ci: float) -> str:
    course = f"Its trend goes from {first:.3f} to {last:.3f}"
    if np.isnan(change.mean):
        return f"{course}. Whether that is a change is not assessable, as it rests on too few people."
    if change.lower > 0:
        verdict = "a rise"
    elif change.upper < 0:
        verdict = "a fall"
    else:
        verdict = "no clear change"
    interval = f"{ci * 100:g}% interval of the change {change.lower:+z.3f} to {change.upper:+z.3f}"
    return f"{course}, which is {verdict} ({interval})."


@dataclass(frozen=True, eq=False, repr=False)
class Trajectories(Grouped[Trajectory]):
    """A `Trajectory` for each group, by name. The plot draws them on one pair of axes."""

    def drawing(self) -> "Drawing":
        from pathloom.analyses.entropy.plots import draw_trajectories

        first = next(iter(self.values()))
        frames = {group: member.to_frame() for group, member in self.items()}
        return draw_trajectories(frames, first.clock, unit_of(first.options.base))


def _transitions(network: Network, options: TrajectoryOptions) -> tuple[Ints, Ints, Ints, str]:
    """The first and second event of every transition, the time of the second, and the clock of that time."""
    sequences = network.sequences
    events = network.sequences.events
    kept = np.flatnonzero(single_actions(network))
    heads = sequences.offsets[:-1]
    new_key = run_starts(events.actor.codes[heads], *(key.codes[heads] for key in events.keys.values()))
    starts_anew = np.ones(len(sequences), dtype=bool)
    if network.gap is not None and events.time_us is not None and not options.within_sessions:
        # Join the sequences that only a pause parts. A cut without such a pause was made by a filter.
        paused = events.time_us[heads[1:]] - events.time_us[heads[1:] - 1] > round(network.gap * 1e6)
        starts_anew[1:] = new_key[1:] | ~paused | (np.diff(sequences.numbers) != 1)
    sequence_of_event = sequences.sequence_of_event[kept]
    present = sequences.codes[kept] >= 0
    ends = (
        np.flatnonzero(
            ~run_starts(np.cumsum(starts_anew)[sequence_of_event])[1:] & present[:-1] & present[1:]
        )
        + 1
    )
    first = kept[ends - 1]
    second = kept[ends]

    if options.clock == "auto" and events.time_us is not None:
        return first, second, events.time_us[second], "time"
    if options.clock == "row":
        if events.rows is None or (events.rows[first] == events.rows[second]).any():
            raise InputError(
                "clock='row' needs a table in memory with a row for each event. Set clock to step."
            )
        return first, second, events.rows[second] + 1, "row"
    offsets = to_offsets(run_starts(np.cumsum(new_key)[sequence_of_event]))
    return first, second, ends - offsets[run_numbers(offsets)[ends]] + 1, "step"


def trace_entropy(network: Network, options: TrajectoryOptions) -> Trajectory:
    """Pool the transitions by time, and measure the entropy of each window and its trend."""
    first, second, times, clock = _transitions(of_transitions(network), options)
    if len(times) < 2:
        raise InputError(f"A trajectory needs at least two transitions, and the network has {len(times)}.")
    codes = network.sequences.codes
    actors = network.sequences.events.actor.codes[second]
    order = stable_order(actors)
    order = order[np.argsort(times[order], kind="stable")]
    steps = np.stack([codes[first[order]], codes[second[order]]], axis=1)

    width = min(options.window, len(times))
    starts = np.arange(0, len(times) - width + 1, options.step or options.window // 5)
    cells = steps[:, 0] * len(network.states) + steps[:, 1]
    entropy = sliding.conditional_entropy(steps[:, 0], cells, starts, width) / np.log(options.base)
    begins, ends = (times[order[at]] / (1e6 if clock == "time" else 1) for at in (starts, starts + width - 1))
    trend = loess((begins + ends) / 2, entropy, options.span)

    units = network.sequences.units(options.unit)[network.sequences.sequence_of_event[second[order]]]
    active = np.bincount(units) > 0
    half_width = np.full(len(starts), np.nan)
    change = Estimate(*[np.nan] * 4)
    if active.sum() >= FEWEST_UNITS and not np.isnan(trend[0]):
        from pathloom.analyses.entropy.band import Stream, trend_band  # numba takes half a second to import

        stream = Stream(steps[:, 0], cells, (np.cumsum(active) - 1)[units], starts, width)
        half_width, change = trend_band(stream, (begins + ends) / 2, trend, options)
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
        trend=np.maximum(trend, 0),
        trend_lower=np.maximum(trend - half_width, 0),
        trend_upper=np.maximum(trend + half_width, 0),
        trend_change=change,
        notes=tuple(_notes(width, clock, int(np.count_nonzero(np.bincount(cells))), options)),
    )


def _notes(width: int, clock: str, n_edges: int, options: TrajectoryOptions) -> list[str]:
    notes: list[str] = []
    if width < options.window:
        notes.append(Note("There are only {width:,} transitions, so they make one window.", width=width))
    if clock == "row":
        notes.append(Note("The windows follow the rows. If those are sorted by actor, so is the trajectory."))
    if 2 * n_edges > options.window:
        notes.append(
            Note(
                "A window of {window:,} transitions is small for so many edges, which makes its entropy too "
                "low. Compare windows only with each other, or widen them.",
                window=options.window,
            )
        )
    return notes
