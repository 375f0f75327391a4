"""The Markov-order test of a stored network: how it is stored, and how the report shows it."""

from pathloom.analyses.markov.finding import Memory
from pathloom.analyses.markov.options import OrderOptions
from pathloom.analyses.markov.order_test import OrderTest, run_order_test
from pathloom.cypher.findings import Findings, Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import students


def run(target: Target, options: OrderOptions) -> Outcome[OrderTest]:
    result = run_order_test(target.network(), options)
    return Outcome(result, [findings(result)])


def findings(result: OrderTest) -> Findings:
    """The orders found as properties of the network, and a `MarkovOrder` node for each order."""
    values = {
        "markov_order": result.optimal_order,
        "markov_order_at_least": result.at_least,
        "markov_order_within": result.within_order,
        "markov_order_within_at_least": result.within_at_least,
        "markov_order_aic": result.fit.aic_order,
        "markov_order_bic": result.fit.bic_order,
    }
    nodes = [Nodes("MarkovOrder", result.to_frame())]
    details = {"scored_events": result.fit.n_events}
    return findings_of("markov-order", result, result.options, values=values, nodes=nodes, details=details)


def section(view: View) -> Section | None:
    from pathloom.analyses.markov.plots import draw_order_test

    stored_run = view.runs.get("markov-order")
    if stored_run is None:
        return None
    tests = ("g2", "df", "null_mean", "null_sd", "p_permutation", "p_within")
    orders = columns(view.nodes("MarkovOrder"), "order", *tests, "aic", "bic")
    method = (
        f"Each Markov order up to {stored_run['option_max_order']} was tested against the one below by G², "
        f"in {stored_run['option_iterations']:,} permutations (seed {stored_run['seed']}), at "
        f"{stored_run['option_alpha']:g}."
    )
    if view["markov_order_within"] is None:  # stored by a version that had no test within actors
        bound = "at least " if view["markov_order_at_least"] else ""
        finding = (
            f"With everyone pooled, the order is {bound}{view['markov_order']}. Run markov-order again to "
            "tell memory from differences between people."
        )
    else:
        finding = Memory(
            pooled=view["markov_order"],
            pooled_at_least=view["markov_order_at_least"],
            within=view["markov_order_within"],
            within_at_least=view["markov_order_within_at_least"],
        ).describe()
        method += (
            " Each order found was tested again within actors, against rearrangements of their own steps, "
            "by random signs."
        )
    parts: list[Part] = [
        f"{finding} BIC, which asks whether a longer past is worth its parameters, prefers order "
        f"{view['markov_order_bic']} for the pooled paths.",
        Figure(
            draw_order_test(orders),
            "G² is that of the pooled paths. An order is memory only if it also holds within actors.",
        ),
        Table("markov-order", orders, title="The test of each order"),
    ]
    return Section(
        "Memory beyond one step", parts, view.notes("markov-order"), method, _found(view), check=True
    )


def _found(view: View) -> list[Candidate]:
    """Memory is claimed only where it held within actors."""
    order = view["markov_order_within"] or 0
    if order < 2:
        return []
    text = (
        f"What a student does next depends on at least their last {order} activities, not just the last one."
    )
    trust = (
        f"It was tested within each of {students(view['actors'])}, so it is not just that students differ. "
        "Read each arrow by itself, and do not chain them into paths."
    )
    return [Candidate(Rank.STRUCTURE, "markov-order", text, trust)]
