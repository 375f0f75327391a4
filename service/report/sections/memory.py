"""How far back the past matters, and the networks that remember it."""

from pathloom.analyses.memory.order_test import describe_order
from pathloom.analyses.plots.memory import draw_criteria, draw_order_test, draw_path_network, draw_shifts
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.view import View

_FIT = ("order", "loglik", "dof", "aic", "bic")


def order_test(view: View) -> Section | None:
    if (run := view.runs.get("markov-order")) is None:
        return None
    orders = columns(
        view.nodes("MarkovOrder"), "order", "g2", "df", "null_mean", "null_sd", "p_permutation", "aic", "bic"
    )
    parts: list[Part] = [
        f"{describe_order(view['markov_order'], view['markov_order_at_least'])}. BIC, which asks whether "
        f"a longer memory is worth its parameters, prefers order {view['markov_order_bic']}.",
        Figure(draw_order_test(orders), "An order is needed where its G² stands above what chance gives."),
        Table("markov-order", orders),
    ]
    method = (
        f"Each Markov order up to {run['option_max_order']} was tested against the one below by G², in "
        f"{run['option_iterations']:,} permutations (seed {run['seed']}), at {run['option_alpha']:g}."
    )
    return Section("Memory beyond one step", parts, view.notes("markov-order"), method)


def multi_order(view: View) -> Section | None:
    if (run := view.runs.get("mogen")) is None:
        return None
    orders, criterion = columns(view.nodes("MarkovOrder"), *_FIT), run["option_criterion"].upper()
    chance = " What a longer past changes in it may be chance." * (view["order"] > view["optimal_order"])
    parts: list[Part] = [
        f"{criterion} chooses order {view['optimal_order']} for the network {view['derived_from']}. "
        f"This is its network of order {view['order']}.{chance}",
        Figure(draw_criteria(orders), "The ring marks the order that each criterion prefers."),
        Table("orders", orders),
        *_paths(view),
    ]
    method = (
        f"Markov orders up to {len(orders) - 1} were fitted to the same {run['scored_events']:,} events, and "
        f"compared by {criterion}."
    )
    return Section("The multi-order model", parts, view.notes("mogen"), method)


def higher_order(view: View) -> Section | None:
    if (run := view.runs.get("hon")) is None:
        return None
    parts: list[Part] = [
        f"No past changes what follows a state, so this is the network {view['derived_from']} again."
    ]
    if remembering := sum(view["nodes_per_order"][1:]):
        parts = [
            f"The states of the network {view['derived_from']} get a node for each past that changes what "
            f"follows them: {remembering:,} of the {view['n_states']:,} nodes remember.",
            *_paths(view),
        ]
    why = "" if "option_max_order" in run else f", as the Markov-order test allowed (seed {run['seed']})"
    method = (
        f"A higher-order network (Xu and others, 2016) was grown up to order "
        f"{view['max_order']}{why}, with a minimum path count of {run['option_min_freq']:,}"
        f"{' and repeats collapsed' * run['option_collapse_repeats']}."
    )
    return Section("The higher-order network", parts, view.notes("hon"), method)


def _paths(view: View) -> list[Figure | Table]:
    figures = [
        Figure(draw_path_network(view.states, view.edges), "A node is named by its path, oldest state first.")
    ]
    if view["order"] > 1:
        figures.append(Figure(draw_shifts(view.edges), "The steps whose probability the past changes most."))
    edges = view.edges.sort_values(["order", "count"], ascending=False, kind="stable")
    shown = columns(edges, "source", "target", "weight", "first_order_weight", "count", "actors")
    return [*figures, Table("paths", shown)]
