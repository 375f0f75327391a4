"""What goes with an outcome in a stored network: how it is stored, and how a report shows it."""

from itertools import pairwise

import pandas as pd

from pathloom.analyses.core.wording import counted
from pathloom.analyses.outcomes.effects import OutcomeEffects, relate_to_outcome
from pathloom.analyses.outcomes.options import OutcomeOptions
from pathloom.analyses.outcomes.sentences import NAMING, feature_states, findings, strongest_first
from pathloom.analyses.patterns.options import WILDCARD
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import NOT_PROOF_OF_NONE, NOT_THE_CAUSE, evidence, path_name, students

_TEST = ("slope", "ci_lower", "ci_upper", "p", "p_adjusted", "significant")
_SHOWN = (*_TEST, *(f"beyond_{name}" for name in _TEST))
"""No count is shown: the network's less that of the learners with an outcome would be the others'."""
_POOLED = ("groups", "held", "pooled_slope", "pooled_ci_lower", "pooled_ci_upper", "tau")
_NAMED_BY = {"edges": ("source", "target"), "states": ("state",), "patterns": ("pattern",)}
_SHARES = {
    "edges": "Each edge's probability",
    "states": "Each state's share of the events",
    "patterns": "Each pattern's share of the windows of its length",
}


def run(target: Target, options: OutcomeOptions) -> Outcome[OutcomeEffects]:
    result = relate_to_outcome(target.network(), options)
    table = result.to_frame()
    paths = feature_states(table)
    table = table.assign(outcome=options.outcome, meaning=result.meaning, states=pd.Series(paths))
    if "pattern" in table:
        table["pattern"] = pd.Series(paths)
        table["states"] = pd.Series([[state for state in path if state != WILDCARD] for path in paths])
    # The features of one family share their trials, so their slopes sum to 0.
    shared = table["source"] if "source" in table else pd.Series([*map(len, paths)])
    table["family"] = pd.factorize(shared)[0]
    table["family_size"] = table.groupby("family")["family"].transform("size")
    details = {
        "rows": result.n_rows,
        "actors": result.n_actors,
        "levels": list(result.levels),
        "level_actors": list(result.level_actors),
        "sd": result.sd,
    }
    nodes = [Nodes("OutcomeEffect", table)]
    return Outcome(result, [findings_of("outcomes", result, options, nodes=nodes, details=details)])


def section(view: View) -> Section | None:
    if (run := view.runs.get("outcomes")) is None:
        return None
    from pathloom.analyses.outcomes import plots

    outcome = run["option_outcome"]
    features = run["option_features"]
    title = f"What goes with {outcome}"
    stored = view.nodes("OutcomeEffect")
    if stored.empty or min(run.get("level_actors") or [run["actors"]]) < view.min_actors:
        return Section(title, ["It is withheld, as it would describe too few people, or name someone."])
    within = run.get("option_within")
    pooled = _POOLED if within else ()
    table = columns(_shown(view, stored), *_NAMED_BY[features], *_SHOWN, *pooled)
    if table.empty:
        return Section(title, ["It is withheld, as it would describe too few people."])
    meaning = stored["meaning"].iloc[0]
    text = (
        f"{findings(table, features, outcome, within)} A slope is the change in probability {meaning}. "
        "That something goes with the outcome does not show that it leads to it."
    )
    if features != "patterns":
        text += " Probabilities sum to 1, so one effect also shows, reversed, on its neighbours."
    if withheld := len(stored) + view.hidden_nodes("OutcomeEffect") - len(table):
        text += f" To protect a few people, {counted(withheld, 'more is', 'more are')} withheld."
    parts: list[Part] = [
        text,
        Figure(
            plots.draw_effects(table, meaning, run["option_alpha"]),
            f"How far each goes with {outcome}, with its interval. "
            "Plain slopes compare all learners. Those beyond activity compare learners who did equally much.",
        ),
    ]
    if features == "edges" and table["significant"].any():
        drawing = plots.draw_slopes(view.states[["state"]], table, outcome, run.get("levels", ()))
        parts.append(Figure(drawing, f"The edges that go with {outcome}, with their plain slopes."))
    table = strongest_first(table)
    found = _found(table, run)
    if features == "patterns":
        table = table.assign(pattern=table["pattern"].map(" → ".join))
    brief = [*NAMING, "slope", "ci_lower", "ci_upper", "p_adjusted", "beyond_slope", "beyond_p_adjusted"]
    parts.append(
        Table(
            "outcomes-strongest",
            table.filter([*brief, "held", "groups"]).head(15),
            title="The strongest effects",
        )
    )
    parts.append(Table("outcomes", table, shown=0, title="Every effect and its test"))
    return Section(title, parts, view.notes("outcomes"), _method(run), found)


def _found(table: pd.DataFrame, run: Row) -> list[Candidate]:
    """The strongest effect of the table, which has the strongest first."""
    outcome = run["option_outcome"]
    basis = students(run["actors"])
    top = table[table["significant"]].head(1)
    if top.empty:
        text = f"Of what can be shown here, nothing that students do clearly goes with {outcome}."
        return [Candidate(Rank.NOTHING_CLEAR, "outcomes", text, f"It rests on {basis}. {NOT_PROOF_OF_NONE}")]
    row = top.iloc[0]
    [states] = feature_states(top)
    who = f"with a higher {outcome}"
    if levels := run.get("levels"):
        who = f"whose {outcome} is {levels[0]} rather than {levels[1]}"
    verb = "choose" if len(states) == 1 else "take"
    text = f"Students {who} {verb} {path_name(states)} {'more' if row['slope'] > 0 else 'less'} often."
    beyond = "It also holds among equally active students."
    if not row["beyond_significant"]:
        beyond = "It may only reflect how active they are."
    trust = f"{evidence(row['p_adjusted'], basis, run['option_adjust'])} {beyond} {NOT_THE_CAUSE}"
    return [Candidate(Rank.DIFFERENCE, "outcomes", text, trust, (outcome, *states))]


def _shown(view: View, stored: pd.DataFrame) -> pd.DataFrame:
    """The rows that take no withheld step, and from which no withheld slope follows.

    The slopes of one state's edges sum to 0, as do those of all states and of all patterns of one length. So
    where one alone is missing from such a sum, the one that the fewest actors have goes too.
    """
    hidden = set(view.hidden["edges"][["source", "target"]].itertuples(index=False, name=None))
    shown = stored[[hidden.isdisjoint(pairwise(path)) for path in feature_states(stored)]]
    lone = shown.groupby("family")["family"].transform("size") == shown["family_size"] - 1
    return shown.drop(shown[lone].groupby("family")["actors"].idxmin())


def _method(run: Row) -> str:
    adjusted = ""
    if covariates := run.get("option_covariates"):
        adjusted += f", adjusted for {' and '.join(covariates)}"
    if within := run.get("option_within"):
        adjusted += f", within each {within}"
    text = (
        f"{_SHARES[run['option_features']]} was regressed on {run['option_outcome']} among "
        f"{counted(run['actors'], 'actor')}{adjusted}, with and without the logarithm of their activity. "
        f"Slopes were tested by flipping the signs of each {run['option_unit']}'s score (seed {run['seed']}; "
        f"adjustment: {run['option_adjust']}). A slope beyond activity took the larger of the two tests' "
        "p-values, and counted only where both slopes had one sign."
    )
    if within:
        text += f" Each {within}'s own slopes were pooled by a random-effects model (REML)."
    if until := run.get("option_until"):
        text += f" Only events up to {until} counted, of those who were active after it."
    return text
