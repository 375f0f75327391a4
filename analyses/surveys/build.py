"""Build one association network, or one for each group, from a survey or a correlation matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from pathloom.analyses.core.arrays import Floats
from pathloom.analyses.core.result import Grouped, for_each
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.ranges import grouping_column
from pathloom.analyses.data.subsets import group_codes, group_members, group_name, passing
from pathloom.analyses.data.surveys import MOST_VARIABLES, CorrelationMatrix, Survey
from pathloom.analyses.surveys.correlation import REDUNDANT, correlations, is_singular, redundancies
from pathloom.analyses.surveys.estimator import Estimate, estimate
from pathloom.analyses.surveys.model import AssociationNetwork
from pathloom.analyses.surveys.options import AssociationEstimatorOptions, AssociationOptions
from pathloom.errors import InputError, listing, unknown
from pathloom.notes import Note, Plain

_LARGEST = 1e150
"""Beyond this, or its inverse, squares leave the range of a float."""
_MISSING_CODES = {-9, *(sign * code for sign in (1, -1) for code in (66, 77, 88, 98, 99, 888, 999, 9999))}


def build_associations(
    data: Survey | CorrelationMatrix, options: AssociationOptions
) -> AssociationNetwork | Grouped[AssociationNetwork]:
    estimator = options.only(AssociationEstimatorOptions)
    if isinstance(data, CorrelationMatrix):
        if options.by or options.where:
            raise InputError(
                "A correlation matrix has no rows to group or filter. Load the responses instead."
            )
        chosen = _places(data.variables, options.variables)
        names = tuple(data.variables[place] for place in chosen)
        _require_variables(names, {})
        return _network(names, data.matrix[np.ix_(chosen, chosen)], data.n, estimator)

    survey = data.take(passing(options.where, data.column, len(data))) if options.where else data
    splits = [
        grouping_column(text, options.cuts if place == 0 else (), survey.column, "response")
        for place, text in enumerate(options.by)
    ]
    by = [split.groups for split in splits]
    if options.variables or options.by:
        grouping = {survey.name_of(split.name) for split in splits if split.name != "actor"}
        chosen = [
            p for p in _places(survey.variables, options.variables) if survey.variables[p] not in grouping
        ]
        others = {name: survey.column(name) for name in grouping}
        survey = replace(
            survey,
            variables=tuple(survey.variables[place] for place in chosen),
            values=survey.values[:, chosen],
            columns={**survey.columns, **others},
        )
    if not by:
        return _of_responses(survey, estimator, None)
    codes = group_codes(by)
    first = {group_name(by, rows[0]): rows[0] for rows in group_members(codes)}
    groups = for_each(
        {name: name for name in first},
        lambda name: _of_responses(survey.take(codes == codes[first[name]]), estimator, name),
    )
    return replace(groups, notes=(*(note for split in splits for note in split.notes), *groups.notes))


def _places(variables: Sequence[str], wanted: Sequence[str]) -> list[int]:
    for name in wanted:
        if name not in variables:
            raise unknown("variable", name, variables)
    return [variables.index(name) for name in dict.fromkeys(wanted or variables)]


def _of_responses(
    survey: Survey, options: AssociationEstimatorOptions, group: str | None
) -> AssociationNetwork:
    """Drop empty columns, then incomplete rows, then constant columns."""
    whole = len(survey)
    missing = np.isnan(survey.values)
    notes: list[str] = []
    dropped: dict[str, str] = {}
    if missing.any():
        gaps = missing.sum(axis=0)
        empty = gaps == whole
        dropped |= {name: "empty" for name, gone in zip(survey.variables, empty, strict=True) if gone}
        worst = int(np.where(empty, -1, gaps).argmax())
        survey = survey.take(missing[:, ~empty].sum(axis=1) == 0)
        if len(survey) < whole:
            notes.append(
                Note(
                    "{count:,} of {whole:,} responses are incomplete, and are left out: {variable!r} lacks "
                    "the most answers, {gaps:,}.",
                    count=whole - len(survey),
                    whole=whole,
                    variable=Plain(survey.variables[worst]),
                    gaps=gaps[worst],
                )
            )
    if len(survey) < 3:
        there = "is 1" if len(survey) == 1 else f"are {len(survey)}"
        raise InputError(" ".join([f"A network needs 3 complete responses, and there {there}.", *notes]))
    by_variable = np.ascontiguousarray(survey.values.T)
    low = by_variable.min(axis=1)
    high = by_variable.max(axis=1)
    constant = high - low <= 1e-14 * np.abs(high)
    if dropped or constant.any():
        dropped |= {name: "constant" for name, same in zip(survey.variables, constant, strict=True) if same}
        used = np.array([name not in dropped for name in survey.variables])
        names = tuple(name for name in survey.variables if name not in dropped)
        survey = replace(survey, variables=names, values=survey.values[:, used])
        low = low[used]
        high = high[used]
        for why in dict.fromkeys(dropped.values()):
            left_out = Plain(listing(name for name in dropped if dropped[name] == why))
            notes.append(Note("Left out as {why}: {variables}.", why=Plain(why), variables=left_out))
    _require_variables(survey.variables, {**survey.dropped, **dropped})
    if (extreme := (high - low > _LARGEST) | (high - low < 1 / _LARGEST)).any():
        raise InputError(
            f"The values of {survey.variables[extreme.argmax()]!r} are too extreme. Rescale them."
        )
    notes += _missing_codes(survey, {*low.tolist(), *high.tolist()})
    if survey.n_actors < len(survey):
        notes.append(
            Note(
                "The {responses:,} responses come from {actors}, so the network mixes how people differ with "
                "how they change. Build one for each wave with by.",
                responses=len(survey),
                actors=counted(survey.n_actors, "actor"),
            )
        )
    s = correlations(survey.values, options.correlation)
    return _network(
        survey.variables,
        s,
        len(survey),
        options,
        notes,
        survey,
        group,
        {**survey.dropped, **dropped},
        whole - len(survey),
    )


def _missing_codes(survey: Survey, extremes: set[float]) -> list[str]:
    """A note for each value such as -99 that lies far outside a variable's other answers."""
    notes: list[str] = []
    for code in sorted(extremes & _MISSING_CODES):
        coded = survey.values == code
        low = survey.values.min(axis=0, where=~coded, initial=np.inf)
        high = survey.values.max(axis=0, where=~coded, initial=-np.inf)
        far = coded.any(axis=0) & (high > low) & (np.maximum(low - code, code - high) > 1.5 * (high - low))
        if far.any():
            notes.append(
                Note(
                    "{code:g} is far from the other answers to {variables}. If it means no answer, add it to "
                    "missing when the survey is read.",
                    code=code,
                    variables=Plain(listing(compress(survey.variables, far))),
                )
            )
    return notes


def _require_variables(variables: Sequence[str], dropped: Mapping[str, str]) -> None:
    if len(variables) < 2:
        why = "".join(f" {name!r} is {reason}." for name, reason in list(dropped.items())[:8])
        raise InputError(
            f"A network needs 2 variables, and there {'is 1' if variables else 'are none'}.{why}"
        )
    if len(variables) > MOST_VARIABLES:
        raise InputError(
            f"There are {len(variables):,} variables. Name at most {MOST_VARIABLES} with variables."
        )


def _network(
    variables: tuple[str, ...],
    s: Floats,
    n: int,
    options: AssociationEstimatorOptions,
    notes: Sequence[str] = (),
    source: Survey | None = None,
    group: str | None = None,
    dropped: Mapping[str, str] = {},
    n_incomplete: int = 0,
) -> AssociationNetwork:
    eigenvalues = np.linalg.eigvalsh(s)
    diagnosis = ""
    if n <= len(s):
        diagnosis = Note("There are {size:,} variables and only {n:,} complete responses.", size=len(s), n=n)
    elif eigenvalues[0] < REDUNDANT and (clauses := redundancies(s, variables)):
        diagnosis = Note(
            "Some variables are redundant: {how}. Leave those out.", how=Plain("; ".join(clauses[:8]))
        )
    n_cases = n if source is None or options.independent_rows else max(source.n_actors, 2)
    found = estimate(s, n_cases, options)
    if np.isnan(found.weights).any():
        what, fix = (
            ("unshrunk weights", "leave refit off")
            if options.refit
            else ("partial correlations", "use glasso")
        )
        cause = (
            "The correlation matrix is singular" if is_singular(eigenvalues) else "The fit does not converge"
        )
        parts = [
            f"{cause}, so there are no {what}.",
            diagnosis,
            f"To go on with all variables, {fix}.",
            *notes,
        ]
        raise InputError(" ".join(filter(None, parts)))
    return AssociationNetwork(
        states=variables,
        weights=found.weights,
        options=options,
        n=n,
        n_cases=n_cases,
        correlations=s,
        theta=found.theta,
        predictability=found.predictability,
        dropped=dropped,
        n_incomplete=n_incomplete,
        penalty=found.penalty,
        source=source,
        group=group,
        notes=tuple(filter(None, (*notes, diagnosis, *_doubts(found, s, n, options)))),
    )


def _doubts(found: Estimate, s: Floats, n: int, options: AssociationEstimatorOptions) -> list[str]:
    notes: list[str] = []
    penalty = found.penalty
    if not found.weights.any():
        unthresholded = np.count_nonzero(found.theta) > len(s) or not penalty
        if options.threshold and unthresholded:
            notes.append(
                Note(
                    "The network is empty: no weight reaches the threshold, {threshold:g}.",
                    threshold=options.threshold,
                )
            )
        else:
            notes.append(
                Note(
                    "The network is empty, which is a finding: the largest correlation is {largest:.3f}, and "
                    "{n:,} responses are too little evidence for any edge.{advice}",
                    largest=np.abs(s - np.eye(len(s))).max(),
                    n=n,
                    advice=Plain(
                        " A lower gamma asks for less evidence." if penalty and options.gamma else ""
                    ),
                )
            )
    if penalty and penalty.index == len(penalty.lambdas) - 1:
        notes.append(
            Note(
                "The smallest penalty was chosen, so the network may be dense and its faint edges spurious. "
                "Compare it with pcor, or lower lambda_min_ratio."
            )
        )
    if penalty and not penalty.converged:
        notes.append(
            Note("The lasso did not converge, as the variables are nearly redundant. The weights are rough.")
        )
    return notes
