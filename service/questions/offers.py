"""The questions and the analyses that can be asked about what is on the screen, with their forms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pathloom.analyses.core.naming import short_name
from pathloom.analyses.data.columns import PERIODS
from pathloom.analyses.structure.options import MEASURES, SIGNED_MEASURES
from pathloom.cypher.database import Row
from pathloom.cypher.surveys import find_survey
from pathloom.service.engine.job import Job
from pathloom.service.features.catalog import jobs
from pathloom.service.questions.fields import Field, fields_of
from pathloom.service.questions.screen import Screen
from pathloom.service.questions.wording import analysis_place, analysis_title, topic_of, value_label, words

_WHOLE_GRADE = re.compile("course total|final (grade|mark|score|result)", re.IGNORECASE)
_GRADE = re.compile("grade|mark|score|result", re.IGNORECASE)
_OF_COLUMNS = (
    *("facts", "covariates", "within", "actor_type", "block_by", "same", "difference"),
    *("sender_covariates", "receiver_covariates"),
)
_OF_STATES = ("state", "state_list", "starts", "ends", "contains", "favourable")


@dataclass(frozen=True, slots=True)
class Question:
    """A question in a researcher's words, and the analyses that bear on it."""

    id: str
    text: str
    about: str
    answered_by: Sequence[str]
    """The first of these jobs that can run gives the answer."""
    also: Sequence[str]


QUESTIONS = (
    Question(
        "do",
        "What do students do?",
        "How often each state occurs, and how many students use it.",
        ["frequencies", "centrality", "network", "glasso"],
        ["sequences", "patterns", "flow", "centrality", "describe", "times"],
    ),
    Question(
        "differ",
        "How do two groups differ?",
        "Tests each edge for a difference between groups of students, or between periods.",
        ["compare"],
        ["frequencies", "patterns", "among", "entropy-compare"],
    ),
    Question(
        "grade",
        "What goes with the grade?",
        "Tests which edges go with a grade or another outcome. That is no proof of a cause.",
        ["outcomes"],
        ["describe", "actor-networks"],
    ),
    Question(
        "changed",
        "What changed?",
        "Looks for the weeks from which students behaved differently.",
        ["change-points"],
        ["trend", "changes", "alerts", "entropy-trajectory"],
    ),
    Question(
        "kinds",
        "Which kinds are there?",
        "Sorts people by what they do, and says whether the kinds are really distinct.",
        ["cluster", "expsbm"],
        ["mixture", "communities"],
    ),
    Question(
        "trust",
        "How far can I trust it?",
        "Resamples the students, and says which claims about the network hold.",
        ["assess"],
        ["bootstrap", "reliability", "casedrop", "stability", "centrality-intervals"],
    ),
)


def offers(screen: Screen, *, stored_only: bool) -> Row:
    """`stored_only` leaves out the jobs that store nothing, whose results only the owner can be shown."""
    able = [job for job in jobs().values() if screen.why_not(job) is None and (job.stores or not stored_only)]
    able.sort(key=lambda job: analysis_place(job.name))
    choices = _choices(screen)
    names = [job.name for job in able]
    return {
        "questions": [_question(question, screen, names) for question in QUESTIONS],
        "analyses": [
            {
                "name": job.name,
                "title": analysis_title(job.name),
                "summary": job.summary,
                "topic": topic_of(job.name),
                "options": [field.shown() for field in _form(job, screen, choices)],
            }
            for job in able
        ],
    }


def _question(question: Question, screen: Screen, able: Sequence[str]) -> Row:
    # Building a network answers a question only where there is none, as it would replace one.
    fitting = [name for name in question.answered_by if not (jobs()[name].builds and screen.has_networks)]
    name = next((name for name in fitting if name in able), fitting[0])
    job = jobs()[name]
    preset, ask = _presets(name, screen) if name in able else ({}, [])
    return {
        "id": question.id,
        "text": question.text,
        "about": question.about if name == question.answered_by[0] else job.summary,
        "job": name,
        "options": preset,
        "ask": ask,
        "also": [other for other in question.also if other in able and other != name],
        "why_not": screen.why_not(job),
    }


def _presets(job: str, screen: Screen) -> tuple[Row, list[str]]:
    """The options with which a question runs its job, and those that the user is asked about first."""
    if job == "cluster":
        return {"unit": "actor"}, []
    if job == "outcomes":
        numbers_first = sorted(screen.columns, key=lambda column: not column.numeric)
        outcomes = [column.name for column in numbers_first if column.can_be_outcome]
        likely = [*filter(_WHOLE_GRADE.search, outcomes), *filter(_GRADE.search, outcomes), *outcomes]
        preset = {"outcome": likely[0]}
        return preset, ["outcome"]
    if job != "compare" or screen.beside:
        return {}, []
    if screen.groups:
        others = [group for group in screen.groups if group is not screen.view]
        return {"groups": [group["group"] for group in (screen.view, others[0]) if group]}, ["groups"]
    # A column that gives two groups comes first.
    ranked = sorted(screen.columns, key=lambda column: column.levels != 2)
    groupings = [column.grouping[0] for column in ranked if column.grouping and column.of_learners]
    if groupings:
        return {"by": groupings[:1]}, ["by"]
    return {}, ["by", "split_at", "phases"] if screen.dataset.get("timed") else ["by"]


def _choices(screen: Screen) -> dict[str, Mapping[str, str]]:
    """By the name of an option, the values that the dataset offers for it, with their labels."""
    view = screen.view
    columns = {column.name: column.name for column in screen.columns}
    periods = {period: period for period in PERIODS if screen.dataset.get("timed")}
    states = {state: short_name(state) for state in (view.states["state"] if view else ())}
    units = {unit: value_label("unit", unit) for unit in ("actor", "sequence")} | columns
    measures = SIGNED_MEASURES if view and view["signed"] else MEASURES
    survey = find_survey(screen.database, screen.name) or {}
    models = {name: name for name, one in screen.views.items() if one.stored_network.kind == "Model"}
    return {
        **dict.fromkeys(_OF_COLUMNS, columns),
        **dict.fromkeys(_OF_STATES, states),
        **dict.fromkeys(("unit", "phase_unit", "per"), units),
        **dict.fromkeys(("model", "models"), models),
        "by": dict(column.grouping for column in screen.columns if column.grouping) | periods,
        "period": periods | columns,
        "outcome": {column.name: column.name for column in screen.columns if column.can_be_outcome},
        "anchor": {"start": "the start", "end": "the end"} | states,
        "groups": {one["group"]: one["course_name"] or one["group"] for one in screen.groups},
        "measures": {measure: words(measure) for measure in measures},
        "variables": {name: name for name in survey.get("variables", ())},
    }


def _form(job: Job, screen: Screen, choices: Mapping[str, Mapping[str, str]]) -> list[Field]:
    settled = screen.settled(job)
    # A network's options may name people, in a filter or a state map.
    inherited = screen.inherited(job) if screen.view and screen.view.for_owner else {}
    return [
        replace(field, default=inherited.get(name, field.default)).offering(choices.get(name, ()))
        for name, field in fields_of(job.options, job.name).items()
        if name not in settled
    ]
