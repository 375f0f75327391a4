"""Store trends as Series nodes, and show them in the report."""

from collections.abc import Mapping

import pandas as pd

from pathloom.analyses.trends.options import TrendOptions
from pathloom.analyses.trends.sentences import difference_sentence, trend_sentence
from pathloom.analyses.trends.trend import Trend, Trends, clearest_first, find_trend, find_trends
from pathloom.cypher.findings import Findings, Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.trends.series import keys_of, shown_series, with_lists
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns

_TEST = ("ci_lower", "ci_upper", "p", "p_adjusted", "significant")


def run(targets: Mapping[str, Target], options: TrendOptions) -> Outcome[Trend | Trends]:
    if len(targets) == 1:
        ((group, target),) = targets.items()
        trend = find_trend(target.network(), options)
        return Outcome(trend, by_group={group: [_findings(trend, [])]})
    trends = find_trends({group: target.network() for group, target in targets.items()}, options)
    found = {
        group: [_findings(trend, _differences(trends, group, targets))] for group, trend in trends.items()
    }
    return Outcome(trends, by_group=found)


def _findings(trend: Trend, differences: list[Nodes]) -> Findings:
    values = {
        "trend_scheme": trend.scheme,
        "trend_periods": len(trend.periods),
        "trends": int(trend.slopes["significant"].sum()),
    }
    series = Nodes("Series", with_lists(trend.slopes, trend.series))
    return findings_of("trend", trend, trend.options, values=values, nodes=[series, *differences])


def _differences(trends: Trends, group: str, targets: Mapping[str, Target]) -> list[Nodes]:
    """The tests in which this group is the first, each with its actors there and the other's network."""
    if trends.differences is None:
        return []
    rows = trends.differences[trends.differences["group_a"] == group]
    keys = keys_of(rows)
    rows = rows.merge(trends[group].slopes[[*keys, "actors"]], how="left", on=keys).fillna({"actors": 0})
    others = [targets[other].stored_network.name for other in rows["group_b"]]
    return [Nodes("TrendDifference", rows.astype({"actors": int}).assign(other_network=others))]


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("trend")) is None:
        return None
    from pathloom.analyses.trends.plots import draw_series, with_slopes

    period, alpha = stored_run["option_period"], stored_run["option_alpha"]
    states = list(view.states["state"])
    nodes, points = shown_series(view, "trend")
    parts: list[Part] = ["Too few actors are behind any edge or state to show its trend."]
    if len(nodes):
        slopes = clearest_first(columns(nodes, *keys_of(nodes), "slope", *_TEST))
        parts = [
            trend_sentence(slopes, period, view["trend_periods"], view["trend_scheme"]),
            Figure(
                draw_series({"": points}, with_slopes(slopes, period), period, alpha, states),
                f"Each point is one {period}, and is left out where few actors are behind it.",
            ),
            Table("trends", slopes, shown=10),
            Table("trend-periods", points.drop(columns="position"), shown=0),
        ]
    differences = view.nodes("TrendDifference")
    if len(differences) and len(nodes):
        tests = columns(differences, "group_a", "group_b", *keys_of(differences), "diff", *_TEST)
        series = {view["group"]: points}
        for name in differences["other_network"].unique():
            if other := view.peer(name):
                series[other["group"]] = shown_series(other, "trend")[1]
        cells = clearest_first(tests.rename(columns={"diff": "slope"}))
        parts += [
            difference_sentence(tests, period),
            Figure(draw_series(_with_points(series), cells, period, alpha, states), "The groups together."),
            Table("trend-differences", tests.sort_values("p"), shown=10),
        ]
    who = "within each" if view["trend_scheme"] == "within" else "by"
    method = (
        f"Linear trends over each {period} were tested {who} {stored_run['option_unit']} by a sign-flip "
        f"score test, with p-values adjusted ({stored_run['option_adjust']}) at α = {alpha:g}."
    )
    return Section("Trends", parts, view.notes("trend"), method)


def _with_points(series: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {group: points for group, points in series.items() if len(points)}
