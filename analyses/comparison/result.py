"""What a comparison of two networks found."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.sentences import edges_sentence, side_name, whole_sentence
from pathloom.analyses.core.arrays import Bools, Floats, Ints, divide
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import units_of
from pathloom.analyses.network.model import cell_frame
from pathloom.analyses.validation.agreement import correlate


@dataclass(frozen=True, slots=True, eq=False)
class Difference:
    """A centrality of the first network less that of the second, by state."""

    diff: Floats
    p_values: Floats
    p_adjusted: Floats
    effect_size: Floats


@dataclass(frozen=True, slots=True)
class WholeNetwork:
    """Whether two networks differ at all. `total` is the test: the best of several would be no test."""

    total: float
    """The sum of the sizes of the edges' differences."""
    p: float
    """The p-value of `total`."""
    largest: float
    """The size of the largest difference."""
    largest_p: float
    """The p-value of `largest`."""
    strength: float | None = None
    """Of association networks: by how much the sums of the sizes of their edges differ."""
    strength_p: float | None = None
    """The p-value of `strength`."""


@dataclass(frozen=True, slots=True, eq=False)
class Support:
    """What one side's weights rest on, as K × K matrices."""

    counts: Floats | None
    """Absent in an association network."""
    actors: Ints


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Permutation(Result):
    """K × K matrices over the states of either network, where row = from.

    An edge whose source one side never leaves cannot be compared. Its difference, interval and p-value are
    NaN, except with `shuffle`.
    """

    options: PermutationOptions
    """The options that were used, with the seed."""
    names: tuple[str, str]
    """The names of side a and side b."""
    states: tuple[str, ...]
    """The states, in the order of the rows and columns."""
    node_types: Mapping[str, str]
    """In a heterogeneous network, the type of actor behind each state."""
    directed: bool
    """Whether an edge has a direction."""
    scheme: str
    """The question. "between" is whether the networks differ. "within" and "paired" are whether those on
    both sides changed. "both" is the first question, with the answer to the second in `changed`."""
    n_units: tuple[int, int]
    """How many units each side has."""
    n_shared: int
    """The units that are on both sides."""
    per_unit: bool
    """Whether the weights are counts for each unit, as totals would differ with the size of a side."""
    weights_a: Floats
    """The weights that were tested. Within units, they are the means of those on both sides."""
    weights_b: Floats
    """The same for side b."""
    is_edge: Bools
    """The cells that are an edge on either side."""
    ci_lower: Floats
    """The lower end of each difference's interval."""
    ci_upper: Floats
    """The upper end of each difference's interval."""
    p_values: Floats
    """The p-value of each edge, before any adjustment."""
    p_adjusted: Floats
    """The p-values, adjusted for the number of edges that were tested."""
    effect_size: Floats
    """The difference, in standard deviations of its replicates."""
    support: tuple[Support, Support]
    """Each side's counts, and the actors behind them."""
    shared_actors: Ints | None = None
    """Within units: how many of those who count made each edge, on either side."""
    whole: WholeNetwork
    """The tests of the whole network."""
    centralities: Mapping[str, Difference]
    """The differences of the centralities that `measures` names."""
    replicates: int
    """The most replicates that were drawn for any edge."""
    changed: "Permutation | None" = None
    """Where `scheme` is "both": whether those on both sides changed."""

    @property
    def diff(self) -> Floats:
        """Side a's weight less side b's."""
        return np.where(np.isnan(self.p_values), np.nan, self.weights_a - self.weights_b)

    @property
    def significant(self) -> Bools:
        """Whether each adjusted p-value is below `alpha`."""
        return self.p_adjusted < self.options.alpha

    @property
    def of_associations(self) -> bool:
        """Whether the networks are those of a survey."""
        return self.support[0].counts is None

    @property
    def shuffled(self) -> bool:
        """A survey has one response from each person, so people are exchangeable and are always shuffled."""
        return self.options.shuffle or self.of_associations

    def edges(self) -> tuple[Ints, Ints]:
        """The cells that are an edge on either side."""
        rows, columns = np.nonzero(self.is_edge if self.directed else np.triu(self.is_edge))
        return rows, columns

    def agreement(self) -> dict[str, float]:
        """How alike the two networks are, over all cells that can be compared, empty ones included."""
        comparable = ~np.isnan(self.diff)
        a, b = self.weights_a[comparable], self.weights_b[comparable]
        if not len(a):
            return {}
        gaps = np.abs(a - b)
        found = {
            "mean_abs_diff": gaps.mean(),
            "median_abs_diff": np.median(gaps),
            "rms_diff": np.sqrt(np.mean(gaps**2)),
            "max_abs_diff": gaps.max(),
            "pearson": correlate(a[None], b[None], "pearson")[0],
            "spearman": correlate(a[None], b[None], "spearman")[0],
            "cosine": divide(a @ b, np.sqrt((a @ a) * (b @ b)), empty=np.nan),
        }
        if min(a.min(), b.min()) >= 0:
            found["jaccard"] = divide(np.minimum(a, b).sum(), np.maximum(a, b).sum(), empty=np.nan)
        return {name: float(value) for name, value in found.items()}

    def finding(self) -> str:
        """How many edges differ, and whether the networks do as a whole."""
        edges = self.edges()
        tested = int(np.count_nonzero(~np.isnan(self.p_values[edges])))
        found = int(self.significant[edges].sum())
        within = self.scheme in ("within", "paired")
        who = units_of(self.n_shared, self.options.unit) if within else None
        return " ".join(
            [
                edges_sentence(found, tested, self.names, who),
                *([whole_sentence(self.whole.p, self.options.alpha, found, within=within)] if tested else []),
            ]
        )

    def headline(self) -> str:
        options = self.options
        method = (
            f"{'Shuffling' if self.shuffled else 'Test by learner'}, on {self.n_units[0]:,} and "
            f"{units_of(self.n_units[1], options.unit)}: up to {self.replicates:,} replicates, adjusted "
            f"p < {options.alpha:g} ({options.adjust}), seed {options.seed}."
        )
        parts = [self.finding(), *([self.changed.finding()] if self.changed else []), method]
        if self.per_unit:
            parts.append(f"Weights are means for each {options.unit}.")
        return "\n".join(parts)

    def whole_facts(self) -> dict[str, float]:
        """The tests of the whole network, by the names that they have in the graph."""
        whole = {"total": self.whole.total, "total_p": self.whole.p}
        whole |= {"largest": self.whole.largest, "largest_p": self.whole.largest_p}
        if self.whole.strength is not None and self.whole.strength_p is not None:
            whole |= {"strength": self.whole.strength, "strength_p": self.whole.strength_p}
        if self.changed:
            whole["change_total_p"] = self.changed.whole.p
        return whole

    def facts(self) -> dict[str, Any]:
        return super().facts() | self.whole_facts()

    def to_frame(self) -> pd.DataFrame:
        columns: dict[str, Any] = {
            "weight_a": self.weights_a,
            "weight_b": self.weights_b,
            "diff": self.diff,
            "ci_lower": self.ci_lower,
            "ci_upper": self.ci_upper,
            "effect_size": self.effect_size,
            "p": self.p_values,
            "p_adjusted": self.p_adjusted,
            "significant": self.significant,
        }
        for side, support in zip("ab", self.support, strict=True):
            if support.counts is not None:
                columns[f"count_{side}"] = support.counts
            columns[f"actors_{side}"] = support.actors
        if (shared_actors := (self.changed or self).shared_actors) is not None:
            columns["actors_both"] = shared_actors
        if self.changed:
            columns |= {
                "change": self.changed.diff,
                "change_ci_lower": self.changed.ci_lower,
                "change_ci_upper": self.changed.ci_upper,
                "change_p": self.changed.p_values,
                "change_p_adjusted": self.changed.p_adjusted,
                "changed": self.changed.significant,
            }
        return cell_frame(self.states, self.edges(), **columns)

    def state_frame(self) -> pd.DataFrame:
        """A row for each state, with the tested centralities."""
        frame: dict[str, Any] = {"state": self.states}
        if self.node_types:
            frame["type"] = [self.node_types.get(state) for state in self.states]
        for name, tested in self.centralities.items():
            frame |= {
                f"{name}_diff": tested.diff,
                f"{name}_p": tested.p_values,
                f"{name}_p_adjusted": tested.p_adjusted,
            }
        return pd.DataFrame(frame)

    def preview(self) -> pd.DataFrame:
        """The surest differences first, in as many columns as a terminal holds."""
        frame = self.to_frame()
        frame = frame.iloc[np.lexsort((-frame["effect_size"].abs(), frame["p"], ~frame["significant"]))]
        left_out = [
            "effect_size",
            "actors_both",
            "change_ci_lower",
            "change_ci_upper",
            "change_p",
            "change_p_adjusted",
        ]
        return frame.drop(columns=left_out, errors="ignore")

    def plot_kinds(self) -> Kinds:
        from pathloom.analyses.comparison.plots import draw_weights_against
        from pathloom.analyses.core.heatmap import draw_heatmap
        from pathloom.analyses.core.marks import draw_edge_intervals
        from pathloom.analyses.network.plots import draw_difference

        names = [side_name(name) for name in self.names]
        edges = self.to_frame().assign(directed=self.directed)
        rows, columns = np.nonzero(np.ones_like(self.is_edge))
        cells = cell_frame(self.states, (rows, columns), diff=self.diff, significant=self.significant)
        title = f"{names[0]} less {names[1]}"
        network = partial(draw_difference, self.state_frame(), edges, names, survey=self.of_associations)
        return {
            "significant": network,
            "differences": partial(network, every=True),
            "weights": lambda: draw_weights_against(edges, names, self.agreement()),
            "heatmap": lambda: draw_heatmap(cells, "diff", label=title, signed=True, directed=self.directed),
            "intervals": lambda: draw_edge_intervals(
                edges, "diff", f"{title}, with its interval", passed="significant"
            ),
        }

    def panel_size(self) -> str:
        return f"n = {self.n_units[0]:,} and {units_of(self.n_units[1], self.options.unit)}"

    def mirrored(self) -> "Permutation":
        """The same comparison with its sides the other way round. Adding 0.0 keeps a zero positive."""
        centralities = {
            name: replace(tested, diff=-tested.diff + 0.0, effect_size=-tested.effect_size + 0.0)
            for name, tested in self.centralities.items()
        }
        return replace(
            self,
            names=self.names[::-1],
            n_units=self.n_units[::-1],
            weights_a=self.weights_b,
            weights_b=self.weights_a,
            ci_lower=-self.ci_upper + 0.0,
            ci_upper=-self.ci_lower + 0.0,
            effect_size=-self.effect_size + 0.0,
            support=self.support[::-1],
            centralities=centralities,
            changed=self.changed and self.changed.mirrored(),
        )
