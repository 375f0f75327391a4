"""Store trends as Series nodes, and show them in the report."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from pathloom.analyses.core.wording import counted
from pathloom.analyses.trends.options import TrendOptions
from pathloom.analyses.trends.sentences import difference_sentence, trend_sentence
from pathloom.analyses.trends.trend import Trend, Trends, clearest_first, find_trend, find_trends
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Findings, Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.courses.titles import course_titles
from pathloom.service.features.trends.series import keys_of, shown_series, with_lists
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.titles import group_titles, with_titles
from pathloom.service.report.wording import (
    NOT_PROOF_OF_NONE,
    capitalised,
    evidence,
    path_name,
    states_of,
    students,
)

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
    return Outcome(replace(trends, titles=course_titles(targets)), by_group=found)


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
    found = []
    if len(nodes):
        slopes = clearest_first(columns(nodes, *keys_of(nodes), "slope", *_TEST))
        found = [_steepest(view, slopes, stored_run)]
        parts = [
            trend_sentence(slopes, period, view["trend_periods"], view["trend_scheme"]),
            Figure(
                draw_series({"": points}, with_slopes(slopes, period), period, alpha, states),
                f"The share in each {period}. A point is left out where few students are behind it.",
            ),
            Table("trends", slopes, shown=10, title="The clearest trends"),
            Table(
                "trend-periods", points.drop(columns="position"), shown=0, title="The shares in each period"
            ),
        ]
    differences = view.nodes("TrendDifference")
    if len(differences) and len(nodes):
        tests = columns(differences, "group_a", "group_b", *keys_of(differences), "diff", *_TEST)
        others = [other for name in differences["other_network"].unique() if (other := view.peer(name))]
        titles = group_titles({own["group"]: own for own in (view, *others)})
        series = {titles[view["group"]]: points}
        series |= {titles[other["group"]]: shown_series(other, "trend")[1] for other in others}
        titled = with_titles(tests, titles)
        cells = clearest_first(titled.rename(columns={"diff": "slope"}))
        found += _apart(cells, stored_run)
        parts += [
            difference_sentence(titled, period),
            Figure(
                draw_series(_with_points(series), cells, period, alpha, states),
                f"The same shares in each {period}, with the groups together.",
            ),
            Table(
                "trend-differences",
                tests.sort_values("p"),
                shown=10,
                title="Differences between the groups' trends",
                group_titles=titles,
            ),
        ]
    who = "within each" if view["trend_scheme"] == "within" else "by"
    method = (
        f"Linear trends over each {period} were tested {who} {stored_run['option_unit']} by a sign-flip "
        f"score test, with p-values adjusted ({stored_run['option_adjust']}) at α = {alpha:g}."
    )
    return Section("Trends", parts, view.notes("trend"), method, found)


def _points(slope: float, period: str) -> str:
    return f"about {100 * abs(slope):.2g} percentage points a {period}"


def _steepest(view: View, slopes: pd.DataFrame, run: Row) -> Candidate:
    period = run["option_period"]
    basis = f"{students(view['actors'])} over {counted(view['trend_periods'], period)}"
    clear = slopes[slopes["significant"].astype(bool)]
    if clear.empty:
        text = f"Nothing that is shown here clearly rose or fell from {period} to {period}."
        return Candidate(Rank.NOTHING_CLEAR, "trend", text, f"It rests on {basis}. {NOT_PROOF_OF_NONE}")
    top = clear.iloc[int(clear["slope"].abs().argmax())]
    way = "more" if top["slope"] > 0 else "less"
    text = (
        f"{capitalised(path_name(states_of(top)))} became {way} common, by {_points(top['slope'], period)}."
    )
    trust = evidence(top["p_adjusted"], basis, run["option_adjust"])
    return Candidate(Rank.CHANGE, "trend", text, trust, states_of(top))


def _apart(differences: pd.DataFrame, run: Row) -> list[Candidate]:
    """The first of the differences between trends, if it is significant."""
    top = differences.iloc[0]
    if not top["significant"]:
        return []
    ahead, behind = top["group_a"], top["group_b"]
    if top["slope"] < 0:
        ahead, behind = behind, ahead
    text = (
        f"In {path_name(states_of(top))}, “{ahead}” gained on “{behind}” by "
        f"{_points(top['slope'], run['option_period'])}."
    )
    trust = evidence(top["p_adjusted"], "the students of both groups", run["option_adjust"])
    return [Candidate(Rank.DIFFERENCE, "trend", text, trust, states_of(top), of_one_group=False)]


def _with_points(series: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {group: points for group, points in series.items() if len(points)}
