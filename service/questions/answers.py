"""The answers of the latest jobs, which stay in memory so that they can be drawn again and saved."""

from contextlib import suppress
from dataclasses import dataclass, field

from pathloom.analyses.core.naming import short_name
from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Result
from pathloom.client import Dataset
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.recipes import read_recipes
from pathloom.cypher.values import records
from pathloom.errors import InputError, PathloomError
from pathloom.service.engine.job import Job
from pathloom.service.features.alerts.jobs import WatchOptions
from pathloom.service.privacy.gate import owners_views
from pathloom.service.questions.replacing import is_rerun
from pathloom.service.questions.watches import remember_watch
from pathloom.service.questions.wording import analysis_title, words
from pathloom.service.report.findings import Rank
from pathloom.service.report.section import sections_of

KEPT = 20
_ROWS_SHOWN = 200
_FINDINGS_SHOWN = 2
_COMPARING = ("compare", "changes")


@dataclass(slots=True, eq=False)
class Answer:
    """What one job was asked, and once it has run, what it found."""

    dataset: str
    job: Job
    options: Options
    network: str
    result: Result | None = None
    """Kept for the owner alone, as it has not passed the privacy gate."""
    networks: list[str] = field(default_factory=list)
    """The names of the networks, comparisons and models that the job stored."""
    findings: list[Row] = field(default_factory=list)
    """For the owner: what a report would say first of this result, in plain words."""
    lineage: str | None = None
    """The dataset's lineage when the job ran. None until it has run, and once data have been erased."""

    def compute(self, dataset: Dataset, *, keep_result: bool) -> None:
        database = dataset.connection.database
        lineage = lineage_of(database, self.dataset)
        chosen = self.options.model_fields_set | {"seed"}
        given = {name: value for name, value in self.options if name in chosen}
        if self.job.takes == "network":
            given["network"] = self.network
        result = dataset.run(self.job.name, **given)
        if isinstance(self.options, WatchOptions):
            remember_watch(database, self.dataset, self.options)
        self.networks = self._stored_names(database)
        if keep_result:
            self.result = result
            self.findings = self._findings(database)
        self.lineage = lineage

    def _stored_names(self, database: Database) -> list[str]:
        """What the job's recipe lists. That is not the latest recipe if a network was up to date already."""
        recipes = [one for one in read_recipes(database, self.dataset)[0] if one.job == self.job.name]
        recipes.sort(key=lambda one: (is_rerun(one, self.job, self.options), one.position))
        return recipes[-1].graphs if recipes else []

    def _findings(self, database: Database) -> list[Row]:
        """The findings on the network or comparison that the job is about. None if it is about several."""
        views = {view.stored_network.name: view for view in owners_views(database, self.dataset)}
        made = [views[name] for name in self.networks if name in views]
        comparisons = [view for view in made if view.stored_network.kind == "Comparison"]
        if self.job.name in _COMPARING:
            about = comparisons
        elif self.job.takes == "network" and not dict(self.options).get("by"):
            about = [views[self.network]] if self.network in views else []
        else:
            about = made
        if len(about) != 1:
            return []
        sections = [section for section in sections_of(about[0]) if self.job.name in section.jobs]
        offered = [finding for section in sections for finding in section.findings]
        # A job that makes networks also has their description, which does not answer its question.
        found = [one for one in offered if one.rank < Rank.DESCRIPTION or len(sections) == 1]
        return [{"text": finding.text, "trust": finding.trust} for finding in found[:_FINDINGS_SHOWN]]

    def shown(self) -> Row:
        """The answer as the API gives it, without the names of networks."""
        about: Row = {"dataset": self.dataset, "job": self.job.name, "title": analysis_title(self.job.name)}
        about |= {"findings": self.findings}
        if (result := self.result) is None:
            return about | {"sentence": None, "notes": [], "options": {}, "figure": None, "tables": []}
        return about | {
            "sentence": short_name(result.headline()),
            "notes": [str(note) for note in result.notes],
            "options": self.options.model_dump(mode="json"),
            "figure": _figure(result),
            "tables": _tables(result),
        }


def lineage_of(database: Database, dataset: str) -> str:
    """A text that changes whenever data of the dataset are erased, as by `forget`, `trim` or `drop`."""
    found = find_dataset(database, dataset)
    return str(found.get("lineage", "first")) if found else "none"


def _figure(result: Result) -> Row | None:
    try:
        result.drawing_of(None)
    except InputError:  # it has no plot
        return None
    return {"kinds": [{"value": kind, "label": words(kind)} for kind in result.plot_kinds()]}


def _tables(result: Result) -> list[Row]:
    frame = result.to_frame()
    if frame.empty:
        return []
    ranked = result.preview()
    shown = (ranked if len(ranked) == len(frame) else frame).head(_ROWS_SHOWN)
    return [
        {
            "name": "result",
            "title": "The result",
            "columns": list(map(str, shown.columns)),
            "rows": [list(row.values()) for row in records(shown)],
            "total": len(frame),
        }
    ]


class Answers:
    """The last `KEPT` answers, by the ids of their jobs."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept: dict[str, Answer] = {}

    def keep(self, job_id: str, answer: Answer) -> None:
        self._kept = dict([*self._kept.items(), (job_id, answer)][-KEPT:])

    def find(self, dataset: str, job_id: str) -> Answer | None:
        """The answer of a job that has run, unless data that it may show have been erased since."""
        self.drop_erased()
        answer = self._kept.get(job_id)
        return answer if answer and answer.lineage and answer.dataset == dataset else None

    def drop_erased(self) -> None:
        finished = [answer for answer in self._kept.values() if answer.lineage]
        with suppress(PathloomError):
            now = {name: lineage_of(self._database, name) for name in {one.dataset for one in finished}}
            for answer in finished:
                if answer.lineage != now[answer.dataset]:
                    answer.result = None
                    answer.networks = []
                    answer.findings = []
                    answer.lineage = None
