"""The higher-order network, which remembers only where that changes what follows (Xu and others, 2016)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, rel_entr

from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide
from pathloom.analyses.core.wording import counted
from pathloom.analyses.markov.finding import POOLING
from pathloom.analyses.markov.graph import PathNetwork, first_numbers, path_tables
from pathloom.analyses.markov.options import HonOptions, OrderOptions
from pathloom.analyses.markov.order_test import OrderTest, order_of_paths
from pathloom.analyses.markov.paths import Layer, Paths
from pathloom.analyses.network.model import Network
from pathloom.errors import InputError

NODE_ALPHA = 0.05
"""Under the tested rule, the chance that noise gives any node of one order."""


@dataclass(frozen=True, eq=False, repr=False)
class HigherOrder(PathNetwork):
    """A network in which a state has a node for each past that changes what follows it."""

    options: HonOptions
    """The options that were used, with the seed."""
    max_order: int
    """The most states that a node was allowed to hold."""
    order_test: OrderTest | None
    """The test that set `max_order`, unless that was given."""

    @property
    def nodes_per_order(self) -> Ints:
        """The number of nodes of each order, beginning with order 1."""
        return np.bincount(self.nodes["order"])[1:]

    @property
    def max_order_observed(self) -> int:
        """The most states that any node holds."""
        return len(self.nodes_per_order)

    @property
    def rule(self) -> str:
        """The rule that chose the nodes: tested or classic."""
        return _rule_of(self.options)

    def reason(self) -> str:
        """Sentences that say what set the highest order, and whether that order reflects memory."""
        allowed = f"Orders up to {self.max_order} were allowed"
        if self.order_test is None:
            return f"{allowed}. {POOLING}" if self.max_order > 1 else f"{allowed}."
        found = self.order_test.memory.describe()
        return f"{allowed}, by the Markov-order test (seed {self.options.seed}). {found}"

    def headline(self) -> str:
        return (
            f"Higher-order network of {counted(self.n_nodes, 'node')}, {self.nodes_per_order[1:].sum():,} of "
            f"them with a longer past, and {counted(self.n_edges, 'edge')}. {self.reason()}"
        )


def _rule_of(options: HonOptions) -> str:
    if options.rule is not None:
        return options.rule
    return "tested" if options.max_order is None else "classic"


def _paths_with_nodes(
    layers: Sequence[Layer], counts: Sequence[Ints], chances: Sequence[Floats], *, tested: bool
) -> list[Bools]:
    """For each layer but the last, the paths that become nodes.

    This is Xu's rule extraction, a layer at a time. A context's rule is the suffix that predicts its next
    state. It inherits that rule from the context one state shorter, unless its next states diverge enough
    (Kullback-Leibler) for it to be a rule itself. The rule of a context that cannot be extended is accepted,
    and with it its prefixes. If `tested`, a divergence must also pass a G² test, with Bonferroni's adjustment
    for the contexts of its length.
    """
    first = first_numbers(layers)
    accepted = np.zeros(first[-2], dtype=bool)
    rule: Ints = np.arange(len(layers[0]))
    predicted = chances[1]
    for length in range(1, len(layers)):
        # Invariant: `rule` is the suffix that predicts for each context, and `predicted` holds its chances.
        contexts = layers[length - 1]
        steps = layers[length]
        support = np.bincount(steps.context, counts[length], len(contexts))
        if length == 1:
            accepted[: first[1]] = support > 0
        else:
            inherited = predicted[steps.suffix]
            divergence = np.bincount(steps.context, rel_entr(chances[length], inherited), len(contexts))
            diverges = divergence / np.log(2) > divide(length, np.log2(1 + support), empty=np.inf)
            if tested:
                successors = np.bincount(
                    layers[length - 1].context, counts[length - 1] > 0, len(layers[length - 2])
                )
                freedom = np.maximum(successors[contexts.suffix] - 1, 1)
                p_values = chdtrc(freedom, 2 * support * np.maximum(divergence, 0))
                diverges &= p_values * np.count_nonzero(support) < NODE_ALPHA
            rule = np.where(diverges, np.arange(first[length - 1], first[length]), rule[contexts.suffix])
            predicted = np.where(diverges[steps.context], chances[length], inherited)
        leaf = np.bincount(steps.context, minlength=len(contexts)) > 0
        if length + 1 < len(layers):
            leaf[steps.suffix[layers[length + 1].context]] = False
        accepted[rule[leaf]] = True

    rules = np.split(accepted, first[1:-2])
    for index in range(len(rules) - 1, 0, -1):
        rules[index - 1][layers[index].context[rules[index]]] = True
    return rules


def grow_higher_order(network: Network, options: HonOptions) -> HigherOrder:
    """Give a state one node for each past that changes what follows it.

    Xu's rule also finds memory in noise and in people's habits. So by default it may look only as far back as
    the Markov-order test finds within actors, and each node must differ from its suffix beyond chance.
    """
    tested = _rule_of(options) == "tested"
    test = None
    max_order = options.max_order
    if max_order is None:
        unmarked = Paths.of(network, collapse_repeats=options.collapse_repeats)
        test = order_of_paths(unmarked, OrderOptions(seed=options.seed))
        max_order = max(test.memory.supported if tested else test.optimal_order, 1)
    paths = Paths.of(network, markers=True, collapse_repeats=options.collapse_repeats)
    layers = paths.layers(max_order)
    counts = [np.where(layer.counts >= options.min_freq, layer.counts, 0) for layer in layers]
    if not counts[1].any():
        raise InputError(
            f"No transition occurs {options.min_freq:,} times. Set min_freq to "
            f"{layers[1].counts.max():,} or less."
        )
    chances = [layer.probabilities(kept) for layer, kept in zip(layers, counts, strict=True)]
    rules = _paths_with_nodes(layers, counts, chances, tested=tested)
    first = first_numbers(layers)

    # `node` is the longest suffix of each path that is a rule, or else its last state.
    node: Ints = np.arange(len(layers[0]))
    found = []
    for order, layer in enumerate(layers[1:], 1):
        numbers = np.arange(first[order], first[order + 1])
        node = node[layer.suffix]
        if order < len(rules):
            node = np.where(rules[order], numbers, node)
        taken = rules[order - 1][layer.context] & (counts[order] > 0)
        found.append((numbers[taken], node[taken], chances[order][taken]))
    steps, targets, weights = map(np.concatenate, zip(*found, strict=True))
    return HigherOrder(*path_tables(paths, layers, steps, targets, weights), options, max_order, test)
