"""Read a survey from a file or a frame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Floats, Ints
from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import Origin
from pathloom.analyses.data.surveys import CorrelationMatrix, Survey
from pathloom.errors import InputError, listing
from pathloom.loaders.common.pseudonyms import KeySource
from pathloom.loaders.common.reader import Reader
from pathloom.loaders.common.row_account import EMPTY
from pathloom.loaders.events.formats.state_columns import named_columns
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.events.remembered import RULES, follows_first_rules
from pathloom.loaders.surveys.answers import RESPONDENT, counts_rows, is_id_name, read_answers, total_row
from pathloom.loaders.surveys.codes import refuse_missing_codes
from pathloom.loaders.surveys.levels import is_ordered, require_levels, scales_of, worded_answers
from pathloom.loaders.surveys.matrix import correlation_matrix, looks_like_matrix
from pathloom.loaders.surveys.options import SurveyOptions
from pathloom.loaders.surveys.qualtrics import label_rows, recorded_columns, trial_rows
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.sources import Source, open_table
from pathloom.loaders.tables.table import folded

_MOST_RESPONSES_EACH = 20
_LASTING = ("missing", "levels")
"""Options that hold for a dataset's later files too."""


def read_survey_table(
    source: Source,
    options: SurveyOptions,
    *,
    key: KeySource,
    keep_all: bool = False,
    previous: Mapping[str, Any] | None = None,
) -> Survey | CorrelationMatrix:
    """The responses of a table, or its correlations if `options.n` is set.

    With `keep_all`, every column that is not a variable is kept for grouping.

    `previous` holds the `Origin.facts` of the dataset's last survey file, and its "variables".
    """
    previous = previous or {}
    lasting = {name: previous[name] for name in _LASTING if previous.get(name) and not getattr(options, name)}
    options = options.but(**lasting) if lasting else options
    if isinstance(source, np.ndarray) and source.ndim == 2:
        source = pd.DataFrame(source, columns=[f"V{place + 1}" for place in range(source.shape[1])])
    elif options.n and isinstance(source, pd.DataFrame) and set(source.index) == set(source.columns):
        source = source.loc[source.columns]
    survey = _plain(source, options) or _read(
        source, options, key, previous, keep_all=keep_all or bool(options.n)
    )
    if options.n:
        return correlation_matrix(survey, options.n)
    if looks_like_matrix(survey.values):
        raise InputError(
            f"{survey.origin.name} is a symmetric matrix, and no table of responses. Set {option('n')} to "
            "the number of responses behind it."
        )
    if "none" not in options.missing and not follows_first_rules(previous):
        refuse_missing_codes(survey, options.missing)
    if follows_first_rules(previous):
        facts = {name: value for name, value in survey.origin.facts.items() if name != "rules"}
        survey = replace(survey, origin=replace(survey.origin, facts=facts))
    return survey


@lru_cache(maxsize=16)
def _frame_origin(rows: int) -> Origin:
    return Origin("the frame", "survey", rows, facts={"rules": RULES})


def _plain(source: Source, options: SurveyOptions) -> Survey | None:
    """The survey of a frame that holds only numeric answers, or None for any other source.

    This is a short cut: reading column by column takes longer than fitting a small network.
    """
    if not isinstance(source, pd.DataFrame) or options.model_fields_set - {"n"} or any(source.index.names):
        return None
    names = tuple(str(name).strip() for name in source.columns.tolist())
    values = source.to_numpy()
    if values.dtype.kind not in "fi" or not values.size or len({*names, ""}) <= len(names):
        return None
    values = values.astype(np.float64)
    if not np.isfinite(values).all() or any(map(is_id_name, names)) or any(map(counts_rows, values.T)):
        return None
    if total_row(values) is not None:
        return None
    return Survey(names, values, np.arange(len(values)), _frame_origin(len(values)))


def _read(
    source: Source, options: SurveyOptions, key: KeySource, previous: Mapping[str, Any], *, keep_all: bool
) -> Survey:
    reading = options.only(ReadOptions)
    reader = Reader(open_table(source, reading), reading)
    table = reader.table
    if not table.names:
        raise InputError(f"{table.name} has no columns.")
    row_account = reader.fetch(table.names, ragged=bool(options.n))
    reader.set_aside_headers(table.names[-1], table.names)
    row_account.set_aside(label_rows(table), "question labels")
    row_account.set_aside(trial_rows(table), "preview, test or spam")
    who = _respondent_columns(reader, options)
    keep = [table.find(name, "keep") for name in options.keep]
    others = [name for name in table.names if name not in who and name not in keep]
    asked = named_columns(table, options.columns, [*who, *keep]) if options.columns else []
    answers, dropped = _answers(reader, asked or others, options, previous, demanded=bool(asked))

    unanswered = np.isfinite(list(answers.values())).sum(axis=0) == 0
    for name in dropped if options.n else ():  # a triangle without its diagonal has a row with only a name
        unanswered &= table.text(name).codes < 0
    row_account.set_aside(unanswered, "no answers" if dropped or who else EMPTY)
    actor = Coded.tuples([reader.ids(name) for name in who]) if who else None
    if actor is not None:
        row_account.set_aside(actor.codes < 0, "no actor")
    rows = _response_rows(reader, answers, matrix=bool(options.n))

    for name, values in answers.items():
        if np.isnan(values[rows]).all() and (not options.n or name.startswith("(column ")):
            dropped[name] = "empty"
        elif not asked and counts_rows(values[rows]):
            dropped[name] = "identifier"
    variables = tuple(name for name in answers if name not in dropped)
    for reason in dict.fromkeys(dropped.values()) if not options.n else ():
        named = [name for name, why in dropped.items() if why == reason and not name.startswith("(column ")]
        if named:
            reader.notes.append(f"These columns are not variables ({reason}): {listing(named)}.")
    kept = [*keep, *(name for name in others if keep_all and name not in variables)]
    columns = {name: table.text(name).take(rows) for name in kept}
    columns |= {name: reader.labels(columns[name], reader.where(name)) for name in keep}
    reader.facts |= {"actor": who, "keep": keep, "rules": RULES}
    reader.facts |= {name: list(getattr(options, name)) for name in _LASTING}
    return Survey(
        variables=variables,
        values=np.array([answers[name][rows] for name in variables]).reshape(len(variables), len(rows)).T,
        numbers=np.arange(len(rows)),
        actor=None if actor is None else reader.named(actor.take(rows).compact(), key),
        columns=columns,
        dropped=dropped,
        origin=reader.origin("survey", rows),
    )


def _answers(
    reader: Reader,
    names: Sequence[str],
    options: SurveyOptions,
    previous: Mapping[str, Any],
    *,
    demanded: bool,
) -> tuple[dict[str, Floats], dict[str, str]]:
    """The columns that hold answers, and why each other one does not."""
    table = reader.table
    answers = {}
    dropped = {}
    stored = previous.get("variables", ())
    recorded = recorded_columns(table) - set(stored)
    missing = [mark for mark in options.missing if mark != "none"]
    scales = scales_of(options.levels)
    for name in names:
        if not demanded and name in recorded:
            dropped[name] = "recorded by Qualtrics"
        elif not demanded and is_id_name(name):
            dropped[name] = "identifier"
        elif (
            stored and name not in stored and not demanded and not options.levels and is_ordered(table, name)
        ):
            dropped[name] = "not numeric"
        elif (values := worded_answers(reader, name, scales, missing, demanded=demanded)) is not None:
            answers[name] = values
        elif (values := read_answers(reader, name, missing, demanded=demanded)) is None:
            dropped[name] = "not numeric"
        else:
            answers[name] = values
    if not stored and not options.n:
        worded = [name for name, why in dropped.items() if why == "not numeric"]
        require_levels(reader, worded, missing, alone=not answers)
    if not answers:
        fix = f"Code the answers as numbers, or give their words in order as {option('levels')}."
        if len(table.names) == 1:
            fix += f" If spaces separate its cells, set {option('delimiter', 'space')}."
        raise InputError(f"{table.name} has no numeric columns. {fix}")
    return answers, dropped


def _response_rows(reader: Reader, answers: Mapping[str, Floats], *, matrix: bool) -> Ints:
    """The rows that are still kept, down to a spreadsheet's totals."""
    row_account = reader.row_account
    rows = row_account.rows
    if not len(rows):
        raise row_account.nothing_left("responses")
    complete = [values[rows] for values in answers.values() if not np.isnan(values[rows[-1]])]
    if matrix or (place := total_row(np.array(complete).T)) is None:
        return rows
    row_account.set_aside(rows[place:], "total or summary")
    return rows[:place]


def _respondent_columns(reader: Reader, options: SurveyOptions) -> list[str]:
    table = reader.table
    if options.n or (options.actor == ("none",) and "none" not in table.names):
        return []
    if options.actor:
        return [table.find(name, "actor") for name in options.actor]
    taken = {folded(name) for name in (*options.keep, *options.columns)}
    # A column called "subject" with a handful of values names courses, and not people.
    found = [
        name
        for name in table.names
        if folded(name) in RESPONDENT - taken
        and len(table.text(name).labels) * _MOST_RESPONSES_EACH >= table.length
    ]
    if len(found) > 1:
        raise InputError(
            f"The respondent in {table.name} may be any of {listing(found)}. Set {option('actor')}."
        )
    if found:
        reader.notes.append(f"Going by its name, column {found[0]!r} says who answered.")
    return found
