"""The lag test of a stored network: how it is stored, and how a report shows it."""

import pandas as pd

from pathloom.analyses.alerts.phrases import activity_name
from pathloom.analyses.patterns.lag import LagTest, lag_sentence, run_lag_test
from pathloom.analyses.patterns.options import LagOptions
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Nodes
from pathloom.errors import InputError
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table
from pathloom.service.report.wording import capitalised, evidence, states_of, students

MAX_PAIRS = 200_000


def run(target: Target, options: LagOptions) -> Outcome[LagTest]:
    result = run_lag_test(target.network(), options)
    pairs = result.table[(result.table["observed"] > 0) | result.table["p"].notna()]
    if len(pairs) > MAX_PAIRS:
        raise InputError(
            f"That makes {len(pairs):,} pairs, and at most {MAX_PAIRS:,} are stored. Test fewer lags, or map "
            "the events to fewer states."
        )
    return Outcome(result, [findings_of("lag", result, options, nodes=[Nodes("LagPair", pairs)])])


def section(view: View) -> Section | None:
    if (stored_run := view.runs.get("lag")) is None:
        return None
    from pathloom.analyses.patterns import lag_plots

    pairs = view.nodes("LagPair")
    states = list(view.states["state"])
    method = (
        "Pairs of states were tested against the same events in a random order within each sequence, by "
        f"{stored_run['option_unit']} and by event, with the larger p-value adjusted over all pairs "
        f"({stored_run['option_adjust']})."
    )
    parts: list[Part]
    if pairs.empty:
        parts = ["No pair of states rests on enough actors to be shown."]
    elif stored_run["option_repeats"]:
        table = pairs.sort_values("z", ascending=False, kind="stable").drop(columns="z_classic")
        parts = [
            lag_sentence(pairs, tuple(stored_run["option_lag"])),
            Figure(
                lag_plots.draw_above_chance(pairs, states), "The pairs that occur more often than by chance."
            ),
            Figure(lag_plots.draw_lag_heatmap(pairs, states), "How far each pair lies from chance."),
            Table("lag", table, title="Each pair of states against chance"),
        ]
    else:
        method = "Transitions were described by their adjusted residuals under quasi-independence."
        caption = "Classic residuals, which take everyone to have the same frequencies. They are no test."
        parts = [
            Figure(lag_plots.draw_classic(pairs, states), caption),
            Table(
                "lag", pairs[["source", "target", "z_classic"]], title="Each pair of states against chance"
            ),
        ]
    if len(pairs) and (hidden := view.hidden_nodes("LagPair")):
        parts.append(f"Another {hidden:,} rest on few actors, or on a withheld state or edge.")
    return Section(
        "Transitions above chance", parts, view.notes("lag"), method, _found(view, pairs, stored_run)
    )


def _found(view: View, pairs: pd.DataFrame, run: Row) -> list[Candidate]:
    """The pair of different states that lies most clearly above chance."""
    if pairs.empty or not run["option_repeats"]:
        return []
    above = pairs[pairs["significant"] & (pairs["z"] > 0) & (pairs["source"] != pairs["target"])]
    if above.empty:
        return []
    top = above.nlargest(1, "z").iloc[0]
    later = "straight after" if top["lag"] == 1 else f"{top['lag']} steps after"
    text = (
        f"{capitalised(activity_name(top['target']))} comes {later} {activity_name(top['source'])} more "
        "often than it would if students did the same things in a random order."
    )
    trust = evidence(top["p_adjusted"], students(view["actors"]), run["option_adjust"])
    return [Candidate(Rank.STRUCTURE, "lag", text, trust, states_of(top))]
