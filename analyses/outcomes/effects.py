"""Which edges, states or patterns go with an outcome, such as a grade or dropping out."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathloom.analyses.comparison.by_learner import Slopes, slopes_by_learner
from pathloom.analyses.comparison.replicates import Rule
from pathloom.analyses.comparison.scores import Fit, Rows, Sparse
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.arrays import Ints, count_distinct, run_numbers
from pathloom.analyses.core.result import Kinds, Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.network.model import BaseNetwork, Network, of_transitions
from pathloom.analyses.network.plain import plain_sequences
from pathloom.analyses.outcomes.features import count_features
from pathloom.analyses.outcomes.learners import Learners, choose_learners
from pathloom.analyses.outcomes.options import OutcomeOptions
from pathloom.analyses.outcomes.sentences import NAMING, findings, meaning_of, strongest_first
from pathloom.analyses.outcomes.within import LEAST_IN_GROUP, GroupSlopes, within_groups
from pathloom.errors import InputError, listing
from pathloom.notes import Note, Plain

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing


@dataclass(frozen=True, eq=False, repr=False)
class OutcomeEffects(Result):
    """How each edge, state or pattern goes with an outcome. It shows no cause.

    `to_frame()` has a row for each, with its `slope`, interval and p-values. The columns that begin with
    `beyond_` give the same among learners who are equally active, and ask whether a plain slope also holds
    there.
    """

    network: Network
    table: pd.DataFrame
    n_rows: int
    """How many learners were tested, or learners in courses."""
    n_actors: int
    levels: tuple[str, ...]
    """For an outcome with two values: a slope is the share at the first less the share at the second."""
    level_actors: tuple[int, ...]
    """How many actors have each of `levels`."""
    sd: float | None
    """For an outcome that is a number: its standard deviation, the step that a slope is given for."""
    groups: tuple[str, ...]
    """The values of the column `within`."""
    by_group: GroupSlopes | None
    options: OutcomeOptions

    @property
    def meaning(self) -> str:
        """What a slope is, in words."""
        return meaning_of(self.options.outcome, self.levels, self.sd)

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def group_frame(self) -> pd.DataFrame:
        """With `within`: a row for each `group` and feature, with its own `slope` and `standard_error`."""
        if self.by_group is None:
            raise InputError("Slopes of single groups need the option within, as in within='course'.")
        group, feature = np.nonzero(~np.isnan(self.by_group.slopes))
        frame = self.table.filter(NAMING).iloc[feature].reset_index(drop=True)
        frame.insert(0, "group", pd.Index(self.groups).take(group))
        return frame.assign(
            slope=self.by_group.slopes[group, feature],
            standard_error=np.sqrt(self.by_group.variances[group, feature]),
        )

    def preview(self) -> pd.DataFrame:
        shown = ["slope", "ci_lower", "ci_upper", "p_adjusted", "beyond_slope", "beyond_p_adjusted"]
        return strongest_first(self.table).filter([*NAMING, *shown, "held", "groups"])

    def headline(self) -> str:
        options = self.options
        who: str = counted(self.n_actors, "actor")
        if self.n_rows > self.n_actors:
            who = f"{counted(self.n_rows, 'enrolment')} of {who}"
        found = findings(self.table, options.features, options.outcome, options.within)
        return f"{found} A slope is the change in probability {self.meaning}, among {who}."

    def plot_kinds(self) -> Kinds:
        kinds = {"forest": self._forest}
        if self.options.features == "edges":
            kinds["network"] = self._network
        return kinds

    def _forest(self) -> "Drawing":
        from pathloom.analyses.outcomes.plots import draw_effects

        return draw_effects(self.table, self.meaning, self.options.alpha)

    def _network(self) -> "Drawing":
        from pathloom.analyses.outcomes.plots import draw_slopes

        return draw_slopes(self.network.state_frame(), self.table, self.options.outcome, self.levels)


def relate_to_outcome(network: BaseNetwork, options: OutcomeOptions) -> OutcomeEffects:
    """Test each feature by learner, plainly and beyond activity."""
    learners = choose_learners(plain_sequences(network), options)
    features = count_features(learners, options)
    plain = Rows(
        features.hits,
        features.trials,
        features.family,
        learners.unit,
        learners.x,
        learners.covariates,
        features.icc,
    )
    beyond = replace(plain, covariates=np.column_stack([learners.covariates, np.log1p(learners.transitions)]))
    fits = [Fit(within_groups(rows, learners.group)) for rows in (plain, beyond)]
    if not fits[0].information.any():
        held = [*options.covariates, *filter(None, [options.within])]
        raise InputError(
            f"{options.outcome} does not vary among those alike in {listing(held)}. Adjust for less."
            if held
            else f"Learners who differ in {options.outcome} never leave the same state."
        )
    rule = Rule(options.seed, options.iterations, options.alpha, options.adjust)
    tests = [slopes_by_learner(fit, rule) for fit in fits]

    counts = np.bincount(features.hits.indices, features.hits.data, len(features.family))
    parts = [
        features.names,
        _test_columns(tests[0], options),
        _test_columns(_where_plain_agrees(*tests), options).add_prefix("beyond_"),
        pd.DataFrame({"share": counts / features.trials.sum(axis=0)[features.family]}),
        pd.DataFrame({"count": counts.astype(np.int64), **_actor_columns(features.hits, learners)}),
    ]
    by_group = GroupSlopes.of(plain, learners.group) if options.within else None
    notes = [*learners.notes]
    if by_group is not None:
        parts.append(by_group.pooled(tests[0].estimate, options.alpha))
        if small := np.count_nonzero(np.bincount(learners.group) < LEAST_IN_GROUP):
            notes.append(
                Note(
                    "{groups} of {within} had fewer than {least} learners: counted, but not fitted alone.",
                    groups=counted(small, "value"),
                    within=Plain(options.within),
                    least=LEAST_IN_GROUP,
                )
            )
    if not all(test.settled for test in tests):
        notes.append(Note("Some p-values needed more replicates than were affordable. Test fewer features."))
    sides = [learners.actor[learners.x == side] for side in (1, 0) if learners.levels]
    return OutcomeEffects(
        network=of_transitions(network),
        table=pd.concat(parts, axis=1),
        n_rows=len(learners),
        n_actors=len(np.unique(learners.actor)),
        levels=learners.levels[::-1],
        level_actors=tuple(len(np.unique(side)) for side in sides),
        sd=learners.sd,
        groups=learners.groups,
        by_group=by_group,
        options=options,
        notes=tuple(notes),
    )


def _where_plain_agrees(plain: Slopes, beyond: Slopes) -> Slopes:
    """The test beyond activity, claiming no more than the plain test does in the same direction.

    Where one side's log lacks some sessions, equally active learners are those who really did less. Holding
    activity constant then makes slopes out of nothing. The interval still leaves out 0 just where p is small.
    """
    p_values = np.maximum(plain.p_values, beyond.p_values)
    return replace(
        beyond,
        p_values=np.where((plain.estimate * beyond.estimate < 0) & ~np.isnan(p_values), 1.0, p_values),
        lower=np.where(plain.lower > 0, beyond.lower, np.minimum(beyond.lower, 0)),
        upper=np.where(plain.upper < 0, beyond.upper, np.maximum(beyond.upper, 0)),
    )


def _test_columns(test: Slopes, options: OutcomeOptions) -> pd.DataFrame:
    adjusted = adjust(test.p_values, options.adjust)
    return pd.DataFrame(
        {
            "slope": test.estimate,
            "ci_lower": test.lower,
            "ci_upper": test.upper,
            "p": test.p_values,
            "p_adjusted": adjusted,
            "significant": adjusted < options.alpha,
        }
    )


def _actor_columns(hits: Sparse, learners: Learners) -> dict[str, Ints]:
    """How many actors have each feature: in all, and with the first and the second of two outcomes."""
    row = run_numbers(hits.indptr)
    among = {"actors": np.ones(len(row), dtype=bool)}
    if learners.levels:
        among |= {"actors_a": learners.x[row] == 1, "actors_b": learners.x[row] == 0}
    return {
        name: count_distinct(learners.actor[row[chosen]], hits.indices[chosen], hits.shape[1])
        for name, chosen in among.items()
    }
