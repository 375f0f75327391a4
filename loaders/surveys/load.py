"""Load a survey into a dataset: all of it at once, or none. A dataset holds one survey."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pathloom.analyses.arrays import Bools
from pathloom.analyses.association.survey import CorrelationMatrix, Survey
from pathloom.analyses.coded import Coded
from pathloom.analyses.wording import counted
from pathloom.cypher import surveys as graph
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.datasets import MAX_NAME
from pathloom.cypher.people import actor_nodes, stage_actors
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError, listing
from pathloom.loaders.admission import Admission, digest_of
from pathloom.loaders.ingest.account import LoadReport
from pathloom.loaders.ingest.load import MAX_REPLACED, Progress
from pathloom.loaders.options import option
from pathloom.loaders.pseudonyms import KeySource
from pathloom.loaders.surveys.stored import (
    assembled,
    description,
    pull_part,
    response_properties,
    row_batches,
)

_REPLACE = f"To put it in place of the stored survey, set {option('conflicts', 'replace')}"
Response = tuple[object, ...]
"""Its actor and its kept values as one tuple, then its answers."""


def load_survey(
    database: Database,
    name: str,
    files: Sequence[Survey | CorrelationMatrix],
    *,
    conflicts: str,
    key: KeySource,
    progress: Progress,
) -> LoadReport:
    if (longest := max(len(variable) for file in files for variable in ("", *file.variables))) > MAX_NAME:
        raise InputError(f"A variable has a name of {longest:,} characters; the limit is {MAX_NAME:,}.")
    surveys = [file for file in files if isinstance(file, Survey)]
    with Writer(database, name) as writer:
        load = Admission(writer, key)
        load.settings["survey"] = True
        stored = graph.find_survey(database, name)
        if len(surveys) == len(files):
            _load_responses(load, stored, surveys, conflicts, progress)
        elif len(files) == 1 and isinstance(files[0], CorrelationMatrix):
            _load_matrix(load, stored, files[0], conflicts)
        else:
            raise InputError("A dataset holds one correlation matrix. Load each into a dataset of its own.")
        writer.sweep()
        return load.report()


def _load_matrix(load: Admission, stored: Row | None, matrix: CorrelationMatrix, conflicts: str) -> None:
    described, size = description(matrix), len(matrix.variables)
    changed = stored is None or not described.items() <= stored.items()
    if stored and changed and conflicts != "replace":
        raise InputError(f"{load.name!r} already has another survey than {matrix.origin.name}. {_REPLACE}.")
    load.account(matrix.origin, digest_of(described), out=np.zeros(size, dtype=bool), added=size * changed)

    def finish(tx: Transaction) -> None:
        graph.withdraw_responses(tx, load.name, ())
        graph.describe_survey(tx, load.name, described)

    if changed:
        load.publish({}, {}, finish)


def _load_responses(
    load: Admission, stored: Row | None, files: Sequence[Survey], conflicts: str, progress: Progress
) -> None:
    replacing = conflicts == "replace" and stored is not None
    described = stored if stored and not replacing else description(files[0])
    old = _stored_survey(load, stored) if stored and not _difference(files[0], stored) else None
    before = Counter(_responses(old, described) if old else ())
    known = Counter[Response]() if replacing else before.copy()
    number, parts, accounts = int(old.numbers.max()) + 1 if old else 0, [], []
    for survey in files:
        if difference := _difference(survey, described):
            raise InputError(
                f"{survey.origin.name} does not fit the survey of {load.name!r}: {difference}. {_REPLACE}; "
                "or load it into another dataset."
            )
        survey, digest = _identified(survey)
        assert survey.actor is not None
        out = load.shut_out(survey.origin, survey.actor)
        admitted = survey.take(~out)
        fresh = _fresh(_responses(admitted, described), known, survey.origin.name, described, conflicts)
        parts.append(replace(admitted.take(fresh), numbers=number + np.arange(fresh.sum())))
        number += len(parts[-1])
        accounts.append((survey.origin, digest, out, len(parts[-1])))
    changed = known != before
    for origin, digest, out, added in accounts:
        load.account(origin, digest, out=out, added=added * changed)
    if changed:
        _write(load, described, parts, before.total() if replacing else None, progress)


def _stored_survey(load: Admission, stored: Row) -> Survey | None:
    ids = [actor["id"] for actor in graph.respondents(load.database, load.name)]
    parts = [pull_part(load.database, stored, ids[batch]) for batch in row_batches(len(ids), stored)]
    return assembled(stored, parts) if parts else None


def _difference(survey: Survey, described: Row) -> str:
    """Why these responses cannot join those that are described. A question that nobody answered may lack."""
    if "correlations" in described:
        return "that is a correlation matrix"
    if survey.anonymous != described["anonymous"]:
        return "only one of them says who answered"
    unanswered = {name for name, why in survey.dropped.items() if why == "empty"} & {*described["variables"]}
    if odd := {*survey.variables, *unanswered} ^ {*described["variables"]}:
        return f"only one of them has the variables {listing(sorted(odd))}"
    if odd := {*survey.columns} ^ {*described["columns"]}:
        return f"only one of them keeps {listing(sorted(odd))}"
    return ""


def _identified(survey: Survey) -> tuple[Survey, str]:
    """With its digest. An anonymous row gets an id from that, so a second load gives it the same one."""
    texts = [column.to_list() for column in (survey.actor, *survey.columns.values()) if column is not None]
    digest = digest_of([description(survey), texts], survey.values)
    ids = survey.actor or Coded.of([f"response-{digest[:8]}-{row + 1}" for row in range(len(survey))])
    return replace(survey, actor=ids), digest


def _responses(survey: Survey, described: Row) -> list[Response]:
    assert survey.actor is not None
    values = np.full((len(survey), len(described["variables"])), np.inf)
    values[:, [described["variables"].index(name) for name in survey.variables]] = survey.values + 0.0
    values[np.isnan(values)] = np.inf
    texts = [survey.actor.to_list(), *(survey.columns[name].to_list() for name in described["columns"])]
    return list(zip(zip(*texts, strict=True), map(np.ndarray.tobytes, values), strict=True))


def _fresh(
    responses: list[Response], known: Counter[Response], file: str, described: Row, conflicts: str
) -> Bools:
    """Which responses go beyond those that are `known`, to which they are then added."""
    seen, fresh = Counter[Response](), np.zeros(len(responses), dtype=bool)
    for row, response in enumerate(responses):
        seen[response] += 1
        fresh[row] = seen[response] > known[response]
    if conflicts == "error" and known and fresh.any():
        choice = f"{_REPLACE}. If they are further responses, set {option('conflicts', 'add')}."
        if described["anonymous"]:
            raise InputError(
                f"{file} does not say who answered, so its rows may repeat earlier ones. {choice}"
            )
        answered = {response[0] for response in known - seen}
        if clashes := sum(responses[row][0] in answered for row in np.flatnonzero(fresh).tolist()):
            raise InputError(
                f"In {file}, {counted(clashes, 'respondent already has', 'respondents already have')} other "
                f"answers. {choice}"
            )
    known |= seen
    return fresh


def _write(
    load: Admission, described: Row, parts: list[Survey], replaced: int | None, progress: Progress
) -> None:
    """Every response is staged. A new actor is the node that holds theirs, and an old one is handed them."""
    holders = [part.actor.to_list() if part.actor else [] for part in parts]
    ids = list(dict.fromkeys(id_ for own in holders for id_ in own))
    existing = actor_nodes(load.database, load.name, ids)
    if (moved := max(sum(id_ in existing for own in holders for id_ in own), replaced or 0)) > MAX_REPLACED:
        raise InputError(
            f"This load adds or replaces {moved:,} responses of actors who are already stored, and one load "
            f"takes at most {MAX_REPLACED:,}. Load it into a new dataset."
        )
    staged = stage_actors(load.writer, ids)
    with progress("Writing responses", sum(map(len, parts))) as advance:
        for part, own in zip(parts, holders, strict=True):
            for batch in row_batches(len(part), described):
                nodes, rows = [staged[id_] for id_ in own[batch]], response_properties(part, batch)
                load.writer.write(partial(graph.stage_responses, holders=nodes, rows=rows))
                advance(len(rows))

    def finish(tx: Transaction) -> None:
        graph.attach_responses(tx, [(staged[id_], node) for id_, node in existing.items()])
        graph.describe_survey(tx, load.name, described)

    new = {id_: node for id_, node in staged.items() if id_ not in existing}
    withdraw = partial(graph.withdraw_responses, dataset=load.name, kept_actors=existing)
    own_properties = {"anonymous": True} if described["anonymous"] else {}
    load.publish(new, own_properties, finish, first=None if replaced is None else withdraw)
