"""What a section of the report is made of."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import pandas as pd

from pathloom.service.engine.job import Job
from pathloom.service.features.catalog import jobs
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate
from pathloom.service.report.titles import with_titles

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """A table in a section. The page has its first `shown` rows, and a CSV file beside it has them all."""

    name: str
    frame: pd.DataFrame
    shown: int = 15
    wordy: bool = False
    """Whether cells hold sentences, which wrap."""
    title: str = ""
    """What it lists, which stands above it and names its file."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """What the page calls some of its columns, such as the two sides of a comparison."""
    group_titles: Mapping[str, str] = field(default_factory=dict)
    """What the page calls the groups in its columns `group`, `group_a` and `group_b`."""

    def on_page(self) -> pd.DataFrame:
        """The rows that the page has."""
        return with_titles(self.frame.head(self.shown), self.group_titles)


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    """A drawing in a section, with its caption."""

    drawing: "Drawing"
    caption: str


Part = str | Figure | Table
"""A paragraph, a figure or a table."""


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    """One analysis's part of a chapter. Its text is plain, and is escaped on the way into the page."""

    title: str
    parts: Sequence[Part]
    notes: Sequence[str] = ()
    method: str = ""
    """Sentences for the methods paragraph, as a paper would put them."""
    findings: Sequence[Candidate] = ()
    """What it offers for the first screen. The section itself begins with these sentences."""
    check: bool = False
    """Whether it says how reliable a result is, and so comes after all the results."""
    empty: bool = False
    """Whether it found nothing to show, and only says so."""
    jobs: Sequence[str] = ()
    """The names of the jobs whose results it shows. `sections_of` fills it in."""


def sections_of(view: View, analyses: Collection[str] | None = None) -> list[Section]:
    """The sections of the job that made a result, and of the jobs that have run on it, or of some of those.

    The modules of other jobs are not imported.
    """
    ran = jobs_of(view, analyses)
    makers = defaultdict(list)
    for job in ran if view.runs else ():
        for maker in job.sections():
            makers[maker].append(job.name)
    return [replace(section, jobs=names) for maker, names in makers.items() if (section := maker(view))]


def jobs_of(view: View, analyses: Collection[str] | None = None) -> list[Job]:
    """The job that made a result, and then those that have run on it."""
    wanted = {view["job"], *(name for name in view.runs if analyses is None or name in analyses)}
    ran = [job for job in jobs().values() if job.name in wanted]
    return sorted(ran, key=lambda job: job.name != view["job"])


def columns(frame: pd.DataFrame, *names: str) -> pd.DataFrame:
    """These columns, including any that the graph lacks because all of its values are undefined."""
    return frame.reindex(columns=list(names))
