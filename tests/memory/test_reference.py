"""Against the values of Nestimate, and those of our own rule for the information criteria."""

import pathloom
from support.networks import network_of
from support.shared import assert_matches, cases


def table_of(fit):
    names = ("n_events", "loglik", "dof", "aic_order", "bic_order")
    return {name: getattr(fit, name) for name in names} | {"AIC": fit.aic, "BIC": fit.bic}


def classic_table(fit):
    return table_of(fit) | {"n_sequences": fit.n_sequences, "layer_dof": fit.layer_dof}


@cases("markov_order")
def test_order_table(case):
    result = pathloom.markov_order_test(network_of(case), **case["parameters"], iterations=20)
    assert_matches(vars(result) | classic_table(result.classic), case["values"])


@cases("markov_order_permutation")
def test_order_permutations(case):
    options = case["parameters"] | {"iterations": case["check"]["iterations"], "seed": 1}
    result = pathloom.markov_order_test(network_of(case), **options)
    found = vars(result) | {"optimal_order": result.optimal_order}
    assert_matches(found, case["values"], case["check"]["tolerance"])


@cases("project_rules", keep=lambda case: case["id"].startswith("order_"))
def test_information_criteria(case):
    net, max_order = network_of(case), case["parameters"]["max_order"]
    assert_matches(table_of(pathloom.markov_order_test(net, max_order=max_order).fit), case["values"])
