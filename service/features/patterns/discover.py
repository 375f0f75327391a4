"""The patterns of a stored network or of its groups: how they are stored, and how a report shows them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name
from pathloom.analyses.clusters.partition import Partition
from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.wording import counted
from pathloom.analyses.patterns.comparison import (
    PatternComparison,
    compare_cluster_patterns,
    compare_patterns,
)
from pathloom.analyses.patterns.discovery import Patterns, discover, written_out
from pathloom.analyses.patterns.margins import unlisted_actors
from pathloom.analyses.patterns.options import WILDCARD, PatternOptions
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Findings, Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target, find_targets, recipe
from pathloom.service.privacy.paths import OVERLAPPING, rounding_sentence
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table
from pathloom.service.report.siblings import groups_drawn_together
from pathloom.service.report.wording import evidence, only_counted, path_name, students

_MOST_DRAWN_GROUPS = 12
_CAPTIONS = {
    "times": "The patterns that occur most often.",
    "actors": "The patterns that most students have.",
}


def run(targets: Mapping[str, Target], options: PatternOptions) -> Outcome[Patterns | PatternComparison]:
    first = next(iter(targets.values()))
    if len(targets) == 1:
        found = discover(first.network(), options)
        unlisted = unlisted_actors(found.occurrences, found.occurrences.windows.group)
        rows = found.table.assign(
            **{f"unlisted_{name}": own[0, found.table.index] for name, own in unlisted.items()}
        )
        return Outcome(found, by_group={first.group: [_findings(found, rows, {})]})

    if first.stored_network.properties["job"] in ("cluster", "mixture"):
        result = compare_cluster_patterns(_clusters_again(first), options)
        names = {f"Cluster {group}": group for group in targets}
    else:
        result = compare_patterns({group: target.network() for group, target in targets.items()}, options)
        names = {group: group for group in targets}
    rows_of = dict(list(_group_rows(result).groupby("group")))
    details = {"groups": len(result.groups), "held_out": result.held_out}
    by_group = {
        group: [_findings(result, rows_of.get(name, pd.DataFrame()), details)]
        for name, group in names.items()
    }
    return Outcome(result, by_group=by_group)


def _clusters_again(cluster: Target) -> Partition:
    """The fit that made a cluster, which the graph lacks. Its stored seed gives the same clusters."""
    job, options = recipe(cluster.stored_network)
    [parent] = find_targets(cluster.snapshot, cluster.stored_network.properties["derived_from"])
    partition: Partition = job.run()(parent, options.but(test="none")).result
    return partition


def _group_rows(result: PatternComparison) -> pd.DataFrame:
    """The patterns that each group has or significantly lacks, with what the privacy gate needs."""
    rows = result.by_group
    group = pd.Index(result.groups).get_indexer(pd.Index(rows["group"]))
    windows = result.occurrences.windows
    unlisted = unlisted_actors(result.occurrences, result.group_of_sequence)
    sizes = (
        pd.Series(windows.actor)
        .groupby(result.group_of_sequence)
        .nunique()
        .to_numpy(np.int64)[: len(result.groups)]
    )
    rows = rows.assign(
        **{f"unlisted_{name}": own[group, rows.index] for name, own in unlisted.items()},
        other_actors=_most_of_the_others(rows["actors"].to_numpy(np.int64).reshape(-1, len(sizes))).ravel(),
        other_groups_actors=_most_of_the_others(sizes[None].astype(np.int64))[0, group],
    )
    if "changed" in result.table:
        change = result.table[["change", "change_p_adjusted", "changed"]]
        rows = rows.assign(
            **{str(name): column.loc[rows.index].to_numpy() for name, column in change.items()}
        )
    return rows[(rows["times"] > 0) | rows["significant"]]


def _most_of_the_others(counts: Ints) -> Ints:
    """For each entry, the largest of the other entries in its row."""
    ordered = np.sort(counts, axis=1)
    return np.where(counts == ordered[:, -1:], ordered[:, -2:-1], ordered[:, -1:])


def _findings(result: Patterns | PatternComparison, rows: pd.DataFrame, details: Row) -> Findings:
    nodes = [Nodes("Pattern", rows.drop(columns="group", errors="ignore"))] if len(rows) else []
    return findings_of("patterns", result, result.options, nodes=nodes, details=details)


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("patterns")) is None:
        return None
    from pathloom.analyses.patterns import plots

    shown = view.nodes("Pattern")
    parts: list[Part] = ["No pattern is found in enough actors to be shown."]
    if len(shown):
        measure = "times" if "times" in shown else "actors"
        summary = [f"{counted(len(shown), 'pattern is', 'patterns are')} shown."]
        if hidden := view.hidden_nodes("Pattern"):
            summary.append(f"Another {hidden:,} rest on few actors, or would give away a withheld count.")
        if measure == "actors":
            summary.append(f"{OVERLAPPING} Only numbers of people are given.")
        parts = [
            " ".join([*summary, rounding_sentence(view.min_actors)]).strip(),
            Figure(plots.draw_patterns(shown, measure), _CAPTIONS[measure]),
            *_differences(view, shown),
        ]
        if "ratio_ci_lower" in shown and (shown["length"] > 2).any():
            caption = (
                "A ratio above 1 means that a run is commoner than the network's edges alone would make it."
            )
            parts.append(Figure(plots.draw_ratios(shown, stored_run["option_alpha"]), caption))
        parts.append(Table("patterns", written_out(shown), title="The patterns"))
    return Section(
        "Patterns", parts, view.notes("patterns"), _method(stored_run), _found(view, shown, stored_run)
    )


def _found(view: View, shown: pd.DataFrame, run: Row) -> list[Candidate]:
    """The pattern that most marks this group out, or without groups the most widespread longer one."""
    if shown.empty:
        return []
    if "significant" in shown:
        marking = shown[shown["significant"] & shown["more"]] if "more" in shown else shown[:0]
        if marking.empty:
            return []
        top = marking.nsmallest(1, "p_adjusted").iloc[0]
        text = f"Students take {_named(top['pattern'])} more often than in the other groups."
        trust = evidence(top["p_adjusted"], f"this group's {students(view['actors'])}", run["option_adjust"])
        about = tuple(top["pattern"])
        return [Candidate(Rank.DIFFERENCE, "patterns", text, trust, about, tested_by_group=False)]
    longer = shown[shown["pattern"].map(lambda pattern: len(pattern) > 2 and len(set(pattern)) > 1)]
    if longer.empty:
        return []
    top = longer.nlargest(1, "actors").iloc[0]
    roughly = "About " if view.min_actors > 1 else ""
    text = (
        f"{roughly}{students(top['actors'])} took {_named(top['pattern'])}, the most widespread longer path."
    )
    trust = f"{only_counted(students(view['actors']))} A path can be common just because its activities are."
    return [Candidate(Rank.DESCRIPTION, "patterns", text, trust)]


def _named(pattern: list[str]) -> str:
    return path_name(pattern).replace(activity_name(WILDCARD), "anything")


def _differences(view: View, shown: pd.DataFrame) -> list[Part]:
    from pathloom.analyses.patterns import plots

    if "significant" not in shown:
        return []
    more = shown.loc[shown["significant"], "more"]
    larger = counted(more.sum(), "pattern has", "patterns have")
    found = f"{larger} a larger share here than in the other groups, and {(~more).sum():,} a smaller one."
    parts: list[Part] = [found if len(more) else "None of these differs significantly from the other groups."]
    if view.runs["patterns"]["groups"] > _MOST_DRAWN_GROUPS:
        return parts
    groups = {name: other.nodes("Pattern") for name, other in groups_drawn_together(view, "patterns").items()}
    groups = {name: own for name, own in groups.items() if {"share", "significant"} <= set(own)}
    if len(groups) < 2:
        return parts
    cells = pd.concat(groups, names=["group"]).reset_index(level=0)
    cells = cells.sort_values(["p_adjusted", "times"], ascending=[True, False], kind="stable")
    if len(groups) == 2:
        drawing = plots.draw_two_groups(cells, list(groups))
    else:
        drawing = plots.draw_by_group(cells, "share", "Share of the windows")
    return [
        *parts,
        Figure(drawing, "The patterns in which the groups differ most. A gap is zero, or withheld."),
    ]


def _method(run: Row) -> str:
    counted_as = {
        "runs": f"runs of {', '.join(map(str, run['option_lengths']))} states",
        "gapped": f"pairs of states with {', '.join(map(str, run['option_gaps']))} events between",
        "template": "the ways of filling a template",
    }[run["option_kind"]]
    text = (
        f"Patterns were {counted_as}, counted in overlapping windows. Of those that at least "
        f"{counted(run['option_min_actors'], 'actor')} had, up to {run['option_limit']:,} were kept."
    )
    if "groups" not in run:
        return text
    where = " on events that had no part in making the clusters" * run["held_out"]
    return (
        f"{text} Each group's share was tested against the others' by flipping the signs of the units' "
        f"scores{where} (seed {run['seed']}), and adjusted over all patterns ({run['option_adjust']})."
    )
