"""What became of every row of a load."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import pandas as pd

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.events import Origin
from pathloom.cypher.database import Row

_MOST_FILES_NAMED = 3


def all_set_aside(origin: Origin, more: Mapping[str, Ints]) -> pd.DataFrame:
    """The rows that reading set aside, and then `more` of them by reason."""
    parts = [origin.set_aside, *(pd.DataFrame({"row": rows, "reason": why}) for why, rows in more.items())]
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


@dataclass(frozen=True, slots=True, eq=False)
class FileAccount:
    """What a load did with the rows of one file."""

    file: str
    format: str
    digest: str
    rows: int
    added: int
    repeated: int
    """Events that were already there."""
    set_aside: pd.DataFrame
    updated: int = 0
    span: tuple[datetime, datetime] | None = None
    """The times of its first and last event."""

    def properties(self) -> Row:
        """The properties of the file's Load node."""
        reasons = self.set_aside["reason"].astype(str).value_counts()
        counts = {
            name: getattr(self, name)
            for name in ("file", "format", "digest", "rows", "added", "repeated", "updated")
        }
        counts |= dict(zip(("first_event", "last_event"), self.span or (), strict=False))
        return counts | {
            "rejected": len(self.set_aside),
            "reasons": list(reasons.index),
            "reason_counts": reasons.tolist(),
        }


@dataclass(frozen=True, eq=False, repr=False)
class LoadReport(Result):
    """What a load did with every row: added it, found it already stored, or set it aside.

    `to_frame()` has a row for each file, and `set_aside` lists the rows that were left out, with the reason.
    """

    dataset: str
    """The dataset's name."""
    files: tuple[FileAccount, ...]
    """The counts of each file, in the order in which the files were given."""
    changed: bool
    """Whether the load changed the dataset, which makes its stored results stale."""
    totals: Row = field(default_factory=dict)
    """The dataset as it now is: revision, actors, sessions, events."""
    set_aside_file: str | None = None
    """The path of a CSV file that lists the rows that were set aside, if there are any."""
    remarks: tuple[str, ...] = ()
    """Further lines of the headline, such as what the gap cut."""
    held_back: Mapping[str, int] = field(default_factory=dict)
    """In a replay, by the name of each file that has later events: when the first is, in microseconds."""

    @property
    def added(self) -> int:
        """The number of events, or other records, that were new."""
        return sum(file.added for file in self.files)

    @property
    def repeated(self) -> int:
        """The number of events, or other records, that were already stored."""
        return sum(file.repeated for file in self.files)

    @property
    def rejected(self) -> int:
        """The number of rows that were set aside."""
        return sum(len(file.set_aside) for file in self.files)

    @property
    def set_aside(self) -> pd.DataFrame:
        """The rows that gave no event: file, row and reason."""
        frames = [file.set_aside.assign(file=file.file)[["file", *file.set_aside]] for file in self.files]
        return pd.concat(frames or [pd.DataFrame(columns=["file", "row", "reason"])], ignore_index=True)

    def _holdings(self) -> str:
        if "ties" in self.totals:
            ties, actors, networks = (
                counted(self.totals[f"{kind}s"], kind) for kind in ("tie", "actor", "network")
            )
            return f"{ties} among {actors} in {networks}"
        kinds = [
            kind for kind in ("event", "session", "actor", "course", "enrolment") if f"{kind}s" in self.totals
        ]
        return ", ".join(counted(self.totals[f"{kind}s"], kind) for kind in kinds)

    def headline(self) -> str:
        now = self._holdings()
        lines = [
            f"{'Loaded' if self.changed else 'Nothing new for'} {self.dataset}"
            + (f": it has {now}." if now else "."),
            *self.remarks,
        ]
        if self.set_aside_file:
            lines.append(
                f"The {counted(self.rejected, 'row that was set aside is', 'rows that were set aside are')} "
                f"listed in {self.set_aside_file}"
            )
        return "\n".join(lines)

    def to_frame(self) -> pd.DataFrame:
        columns = ["file", "format", "rows", "added", "repeated", "rejected"]
        return pd.DataFrame([file.properties() for file in self.files], columns=columns)

    def facts(self) -> Row:
        counts = {
            name: getattr(self, name)
            for name in ("dataset", "changed", "added", "repeated", "rejected", "set_aside_file")
        }
        return counts | self.totals


def joined(reports: Sequence[LoadReport]) -> LoadReport:
    """One report of several loads into a dataset, in their order."""
    files = tuple(file for report in reports for file in report.files)
    return LoadReport(
        reports[0].dataset,
        files,
        any(report.changed for report in reports),
        {name: total for report in reports for name, total in report.totals.items()},
        remarks=reports[-1].remarks,
        held_back={name: time for report in reversed(reports) for name, time in report.held_back.items()},
        notes=without_repeats((note for report in reports for note in report.notes), files),
    )


def without_repeats(notes: Iterable[str], files: Sequence[FileAccount]) -> tuple[str, ...]:
    """Each note once. One that many files have, after their names, is given for them together."""
    names = {account.file for account in files}
    alike = defaultdict(list)
    for note in dict.fromkeys(notes):
        name, _, text = note.partition(": ")
        alike[text if name in names else note].append(note)
    kept = []
    for text, own in alike.items():
        first = own[0].partition(": ")[0]
        kept += own if len(own) <= _MOST_FILES_NAMED else [f"{first} and {len(own) - 1:,} more files: {text}"]
    return tuple(kept)
