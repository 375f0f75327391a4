"""A real Moodle log, and its sequences worked out in plain Python, to check queries against."""

import csv
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise

import pandas as pd

from support.shared import shared

ROLES = {"actor": "student", "action": "event", "time": "time", "attr": "parity"}


def moodle_log():
    """Oldest first. Student 7 has the id 007, which must never become a number."""
    with shared("data/logs/moodle_report_en.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))[::-1]
    numbers = [int(row["User full name"].split()[-1]) for row in rows]
    return pd.DataFrame(
        {
            "student": [f"{number:03}" for number in numbers],
            "event": [row["Event name"] for row in rows],
            "time": [datetime.strptime(row["Time"], "%d/%m/%y, %H:%M").replace(tzinfo=UTC) for row in rows],
            "parity": ["odd" if number % 2 else "even" for number in numbers],
        }
    )


@dataclass(frozen=True)
class Counted:
    """(actor, states, times) for each sequence, in order of actor and time."""

    sequences: list

    @staticmethod
    def of(log, gap=900, without=(), renamed=None):
        by_actor, found = defaultdict(list), []
        for actor, event, time in log[["student", "event", "time"]].itertuples(index=False):
            by_actor[actor].append((time.to_pydatetime(), event))
        for actor, events in sorted(by_actor.items()):
            last = None
            for time, event in sorted(events, key=lambda pair: pair[0]):
                if event in without:
                    last = None
                    continue
                if last is None or (time - last).total_seconds() > gap:
                    found.append((actor, [], []))
                found[-1][1].append((renamed or {}).get(event, event))
                found[-1][2].append(last := time)
        return Counted(found)

    def runs(self, width):
        """(actor, states) for every run of this many neighbouring events."""
        return [
            (actor, tuple(states[at : at + width]))
            for actor, states, _ in self.sequences
            for at in range(len(states) - width + 1)
        ]

    def actors(self, width):
        return Counter(run for _, run in set(self.runs(width)))

    @cached_property
    def visits(self):
        return Counter(state for _, (state,) in self.runs(1))

    @cached_property
    def counts(self):
        return Counter(run for _, run in self.runs(2))

    @cached_property
    def chances(self):
        leaving = Counter(source for _, (source, _) in self.runs(2))
        return {edge: count / leaving[edge[0]] for edge, count in self.counts.items()}

    def chance(self, path):
        product = 1.0
        for edge in pairwise(path):
            product *= self.chances.get(edge, 0.0)
        return product
