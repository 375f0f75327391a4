"""Store the sizes and spreads of a network's data, and show them in the report."""

from collections.abc import Mapping

import pandas as pd

from pathloom.analyses.core.wording import counted
from pathloom.analyses.descriptions.groups import WHOLE
from pathloom.analyses.descriptions.options import DescribeOptions
from pathloom.analyses.descriptions.overview import (
    ALL,
    Description,
    as_printed,
    describe_groups,
    side_by_side,
)
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome
from pathloom.service.engine.targets import Target
from pathloom.service.features.descriptions.together import Shown, findings_by_group, groups_in
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import students

_COUNTED = ("actors", "sequences", "events")
_OF_EVENTS = ("events per actor", "events per sequence")
_SPREAD = ("sequences per actor", "active days per actor", "minutes per sequence", *_OF_EVENTS)


def run(targets: Mapping[str, Target], options: DescribeOptions) -> Outcome[Description]:
    result = describe_groups(groups_in(targets), options)
    nodes = [[_statistics(own)] for own in (result.groups or {WHOLE: result.whole}).values()]
    return Outcome(result, by_group=findings_by_group("describe", targets, result, options, nodes))


def _statistics(values: Mapping[tuple[str, str], float]) -> Nodes:
    """Only what readers may see counts its actors: the gate withholds any other row.

    A minimum or a maximum is one person's, a fact may single people out, and the number of transitions less
    those of the edges that are shown would be that of the withheld ones.
    """
    rows = side_by_side({"value": values})
    spread = rows["measure"].isin(_SPREAD) & ~rows["statistic"].isin(("min", "max"))
    shown = spread | (rows["measure"].isin(_COUNTED) & (rows["statistic"] == "count"))
    actors = pd.Series(int(values["actors", "count"]), rows.index, dtype="Int64")
    return Nodes("Statistic", rows.assign(actors=actors.where(shown)))


def section(view: View) -> Section | None:
    from pathloom.analyses.descriptions.summary_plots import draw_spreads

    if (shown := Shown.of(view, "describe")) is None:
        return None
    values = {}
    headings = {}
    for name, title in shown.titles.items():
        own = shown.views[name]
        column = f"{own['group_by'] or 'group'} {name}" if name else ALL
        values[column] = _shown_values(own)
        if title != name:
            headings[column] = title
    table = side_by_side(values)
    parts: list[Part] = [
        Table("description", as_printed(table), title="The size and spread of the data", headings=headings),
        Figure(
            draw_spreads(table.rename(columns=headings)),
            "The median of each measure, and the range of its middle half.",
        ),
        Table("description-values", table, shown=0, title="The same values, one in each cell"),
    ]
    if any(own.left_out["states"] for own in shown.views.values()):
        parts.append(
            "Where a state is withheld, so are the numbers of events, from which its count would follow."
        )
    return Section("How much students do", parts, view.notes("describe"), findings=_found(shown))


def _shown_values(view: View) -> dict[tuple[str, str], float]:
    rows = columns(view.nodes("Statistic"), "measure", "statistic", "value")
    if view.left_out["states"]:
        rows = rows[~rows["measure"].isin(("events", *_OF_EVENTS))]
    return {(measure, statistic): value for measure, statistic, value in rows.itertuples(index=False)}


def _found(shown: Shown) -> list[Candidate]:
    if len(shown.views) > 1:
        return []
    [view] = shown.views.values()
    values = _shown_values(view)
    sessions = values.get(("sequences per actor", "median"), float("nan"))
    minutes = values.get(("minutes per sequence", "median"), float("nan"))
    if pd.isna(sessions):
        return []
    text = f"A typical student has {counted(round(sessions), 'session')}"
    if minutes >= 1:
        text += f", and a typical session lasts {counted(round(minutes), 'minute')}"
    trust = f"These are the middle values among {students(view['actors'])}: half have more, and half less."
    return [Candidate(Rank.DESCRIPTION, "describe", f"{text}.", trust)]
