"""Store the sequences' indices and the distribution of their states, and show their summaries."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.descriptions.groups import Groups
from pathloom.analyses.descriptions.options import SequenceTableOptions
from pathloom.analyses.descriptions.sequence_table import SequenceIndices, clusters_by_group, tabulate
from pathloom.analyses.network.numbering import name_sequences
from pathloom.cypher.findings import Links, Nodes
from pathloom.cypher.views import read_memberships
from pathloom.notes import Note
from pathloom.service.engine.context import Outcome
from pathloom.service.engine.targets import Target, find_targets
from pathloom.service.features.descriptions.together import Shown, findings_by_group, groups_in
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.titles import with_titles

MOST_STORED = 50_000
"""The most sequences that get a relationship each."""
_TEST = ["p", "p_adjusted", "significant"]


def run(targets: Mapping[str, Target], options: SequenceTableOptions) -> Outcome[SequenceIndices]:
    groups = groups_in(targets)
    result = tabulate(groups, options, _stored_clusters(targets, groups, options))
    n_sequences = sum(map(len, result.commonest))
    if n_sequences > MOST_STORED:
        note = Note(
            "Only the means are stored: the indices of single sequences are for up to {most:,}, and there "
            "are {count:,}. The result's table has them all.",
            most=MOST_STORED,
            count=n_sequences,
        )
        result = replace(result, notes=(*result.notes, note))

    nodes = []
    for group, target in enumerate(targets.values()):
        actors = target.stored_network.properties["actors"]
        own = [Nodes("SequenceIndex", result.index_rows(group).assign(actors=actors)), _steps(result, group)]
        if n_sequences <= MOST_STORED:
            own.append(_single_sequences(result, group))
        nodes.append(own)
    return Outcome(result, by_group=findings_by_group("sequences", targets, result, options, nodes))


def _single_sequences(result: SequenceIndices, group: int) -> Nodes:
    """A relationship from its actor for each sequence. The node counts no actors, so it is never shown."""
    rows = result.sequence_rows(group)
    stored = ["index", "start", "seconds", *result.indices, "first", "last", "commonest"]
    links = rows[[name for name in stored if name in rows]].assign(node=0, end=rows["actor"])
    return Nodes(
        "SequenceTable", pd.DataFrame({"sequences": [len(rows)]}), [Links("HAS_INDICES", "actor", links)]
    )


def _steps(result: SequenceIndices, group: int) -> Nodes:
    """A node for each position or period, with lists of its states, their events and their actors."""
    distribution = result.distribution
    counts = distribution.counts[group].rename(columns={"position": "step"})
    lists = {"names": ("state", list), "counts": ("count", list), "visitors": ("actors", list)}
    first = {name: (name, "first") for name in ("running", "entropy_norm")}
    steps = counts.groupby("step", as_index=False).agg(**lists, **first, actors=("actors", "max"))
    if distribution.periods:
        steps["period"] = [distribution.periods[step - 1] for step in steps["step"]]
    return Nodes("StateStep", steps.assign(axis=distribution.axis))


def _stored_clusters(
    targets: Mapping[str, Target], groups: Groups, options: SequenceTableOptions
) -> dict[str, list[Ints]]:
    """The clusters that are stored on these networks, or on the one that `by` has split."""
    clustered = list(targets.values())
    snapshot = clustered[0].snapshot
    if options.grouping():
        family = clustered[0].stored_network.family
        whole = snapshot.stored_networks.get(family.rpartition(" by ")[0] or "default")
        if whole and whole.kind == "Network" and not whole.stale:
            clustered = find_targets(snapshot, whole.name)
    found: dict[str, list[Ints]] = {}
    for at, target in enumerate(clustered):
        for analysis, members in read_memberships(snapshot.database, target.stored_network).items():
            network = target.network()
            sequences = name_sequences(network, network.sequences)
            if (members["index"] < 0).all():
                sequences["index"] = -1
            clusters = sequences.merge(members, "left")["cluster"].fillna(0).to_numpy(np.int64)
            by_group = clusters_by_group(groups, network.sequences.numbers, clusters)
            column = found.setdefault(analysis, [np.zeros_like(own) for own in by_group])
            for group in range(len(groups)) if len(clustered) == 1 else [at]:
                column[group] = by_group[group]
    return found


def section(view: View) -> Section | None:
    from pathloom.analyses.descriptions.summary_plots import draw_indices

    if (shown := Shown.of(view, "sequences")) is None:
        return None
    indices = shown.stacked([_shown_indices(own) for own in shown.views.values()])
    method = "Each index was averaged over the sequences."
    if shown.complete and indices["p"].notna().any():
        indices["significant"] = indices["significant"].astype(bool)
        method += shown.tested()
    else:
        indices = indices.drop(columns=_TEST)
    parts: list[Part] = [
        _distribution(shown),
        Figure(
            draw_indices(with_titles(indices, shown.titles)),
            "The indices of the sequences. Most grow with length, and the table says how closely.",
        ),
        Table(
            "sequence-indices", indices, shown=24, title="The mean of each index", group_titles=shown.titles
        ),
    ]
    return Section("The sequences", parts, view.notes("sequences"), method)


def _shown_indices(view: View) -> pd.DataFrame:
    """Where a state is withheld, the mean length could give its count away, and so could `integration`."""
    rows = columns(
        view.nodes("SequenceIndex"), "index", "units", "mean", "sd", "unit_mean", "length_correlation", *_TEST
    )
    return rows[~rows["index"].isin(("length", "integration"))] if view.left_out["states"] else rows


def _distribution(shown: Shown) -> Figure:
    from pathloom.analyses.descriptions.sequence_plots import Layout, draw_sequences

    counts = {title: shown_counts(shown.views[name]) for name, title in shown.titles.items()}
    steps = pd.concat(counts.values())
    axis = str(steps["axis"].iloc[0]) if len(steps) else "position"
    labels = steps.dropna(subset="period").groupby("position")["period"].first()
    periods = (
        labels.reindex(range(1, int(labels.index.max()) + 1), fill_value="").tolist() if len(labels) else []
    )
    states = sorted({state for view in shown.views.values() for state in view.states["state"]})
    caption = f"The states in each {axis}." if periods else "The states at each position of the sequences."
    if (least := next(iter(shown.views.values())).min_actors) > 1:
        caption += f" What fewer than {least} actors did is left out, and counts are rounded to {least}s."
    return Figure(draw_sequences(counts, Layout(states, shown.sizes(), axis, periods)), caption)


def shown_counts(view: View) -> pd.DataFrame:
    """The events of each position and state that rests on enough actors, rounded to multiples of that many.

    Exact counts, taken from a state's total or from those of the whole, would give the ones left out.
    """
    lists = ["names", "counts", "visitors"]
    cells = columns(view.nodes("StateStep"), "axis", "step", "period", *lists).explode(lists)
    cells = cells[(cells["visitors"] >= view.min_actors) & cells["names"].isin(view.states["state"])]
    rounded = (cells["counts"].astype(float) / view.min_actors).round() * view.min_actors
    renamed = cells.rename(columns={"step": "position", "names": "state"})
    return renamed[["axis", "position", "period", "state"]].assign(count=rounded.to_numpy())
