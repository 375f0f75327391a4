"""The entropy of a stored network over time: how it is stored, and how a report shows it."""

from typing import Any

import pandas as pd

from pathloom.analyses.core.result import Grouped
from pathloom.analyses.core.wording import counted
from pathloom.analyses.entropy.chain import unit_of
from pathloom.analyses.entropy.options import TrajectoryOptions
from pathloom.analyses.entropy.trajectory import Trajectories, Trajectory, describe_trend, trace_entropy
from pathloom.cypher.datasets import prefixed
from pathloom.cypher.findings import Nodes
from pathloom.errors import InputError
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.entropy.estimates import confidence_level, stored_estimate
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.siblings import groups_drawn_together
from pathloom.service.report.wording import students

MAX_WINDOWS = 200_000


def run(target: Target, options: TrajectoryOptions) -> Outcome[Trajectory]:
    if options.clock == "row":
        raise InputError("The graph keeps no row numbers, so the clock cannot be row. Set clock to step.")
    result = trace_entropy(target.network(), options)
    if len(result.entropy) > MAX_WINDOWS:
        raise InputError(
            f"That makes {len(result.entropy):,} windows, and at most {MAX_WINDOWS:,} are stored. "
            "Set a larger step."
        )
    values = prefixed("trajectory_", result.statistics() | result.trend_change.columns("trend_change_"))
    nodes = [Nodes("Window", result.to_frame())]
    details = {"clock": result.clock}
    return Outcome(
        result,
        [findings_of("entropy-trajectory", result, options, values=values, nodes=nodes, details=details)],
    )


def together(groups: Grouped[Any]) -> Trajectories:
    """The trajectories of the groups, which one plot draws."""
    return Trajectories(groups.members, titles=groups.titles, notes=groups.notes)


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("entropy-trajectory")) is None:
        return None
    from pathloom.analyses.entropy import plots

    windows = _windows(view)
    unit = unit_of(stored_run["option_base"])
    size = stored_run["option_window"]
    hidden = view.hidden_nodes("Window")
    banded = windows["trend_lower"].notna().any()
    parts: list[Part] = []
    found = []
    if len(windows):
        entropy = windows["entropy"]
        trend = windows["trend"]
        text = (
            f"The entropy averages {entropy.mean():.3f} {unit} in {counted(len(windows), 'window')}, and "
            f"lies between {entropy.min():.3f} and {entropy.max():.3f}."
        )
        if "option_ci" in stored_run and trend.notna().all() and not hidden:
            change = stored_estimate(view, "trajectory_trend_change")
            text += f" {describe_trend(trend.iloc[0], trend.iloc[-1], change, stored_run['option_ci'])}"
            if change.lower > 0 or change.upper < 0:
                found.append(_found(view, stored_run["clock"], rose=change.lower > 0))
        caption = "How hard the next step is to foresee. Each point is a window of transitions."
        if trend.notna().any():
            band = f", in its {confidence_level(stored_run)} band" if banded else ""
            caption += f" The line is their trend{band}."
        parts += [
            text,
            Figure(plots.draw_trajectories({"": windows}, stored_run["clock"], unit), caption),
            Table("entropy-windows", windows, shown=0, title="The entropy of each window"),
        ]
    if hidden:
        parts.append(
            f"Left out as resting on fewer than {view.min_actors} actors: {counted(hidden, 'window')}."
        )
    siblings = groups_drawn_together(view, "entropy-trajectory")
    groups = {name: frame for name, other in siblings.items() if len(frame := _windows(other))}
    if len(groups) > 1:
        parts.append(
            Figure(
                plots.draw_trajectories(groups, stored_run["clock"], unit),
                "Entropy, with the groups together.",
            )
        )
    pairs = "the network's own transitions"
    if not stored_run["option_within_sessions"]:
        pairs = "each actor's neighbouring events, paired also across the pauses between sessions"
    order = "how far each actor had come" if stored_run["clock"] == "step" else "time"
    method = (
        f"Entropy was followed over {pairs}, in the order of {order}. Windows held up to {size:,} "
        f"transitions and began every {stored_run.get('option_step', size // 5):,}, and the trend was a "
        f"loess of span {stored_run['option_span']:g}."
    )
    if banded:
        level = confidence_level(stored_run)
        method += f" Its pointwise {level} band came from a jackknife by {stored_run['option_unit']}."
    return Section("Entropy over time", parts, view.notes("entropy-trajectory"), method, found)


def _found(view: View, clock: str, *, rose: bool) -> Candidate:
    when = "As students went on" if clock == "step" else "As time went on"
    text = f"{when}, their next step became {'harder' if rose else 'easier'} to foresee."
    trust = (
        f"Unlikely to be chance. It rests on {students(view['actors'])}, but those at the end need not be "
        "those at the start."
    )
    return Candidate(Rank.STRUCTURE, "entropy-trajectory", text, trust)


def _windows(view: View) -> pd.DataFrame:
    times = ("time_start", "time_end", "time")
    values = ("n_states", "actors", "entropy", "entropy_norm", "trend", "trend_lower", "trend_upper")
    return columns(view.nodes("Window"), "window", *times, *values)
