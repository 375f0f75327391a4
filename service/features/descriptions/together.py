"""What the descriptions share: they are stored on each group, and shown once for all the groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pathloom.analyses.core.options import Options
from pathloom.analyses.core.result import Result
from pathloom.analyses.core.wording import counted
from pathloom.analyses.descriptions.groups import WHOLE, Groups
from pathloom.cypher.database import Row
from pathloom.cypher.findings import Findings, Nodes
from pathloom.service.engine.context import findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.privacy.view import View
from pathloom.service.report.titles import group_titles

_MOST_SHOWN_TOGETHER = 12


def groups_in(targets: Mapping[str, Target], *, one_hot: bool = False) -> Groups:
    """The groups to describe, in the order of the targets."""
    networks = {group: target.network() for group, target in targets.items()}
    alone = len(targets) == 1 and "group" not in next(iter(targets.values())).stored_network.properties
    return Groups.of(next(iter(networks.values())) if alone else networks, one_hot=one_hot)


def findings_by_group(
    job: str,
    targets: Mapping[str, Target],
    result: Result,
    options: Options,
    nodes: Sequence[Sequence[Nodes]],
) -> dict[str, list[Findings]]:
    """Each group's findings, from its nodes. Its Run names all the networks that were described together."""
    networks = [target.stored_network.name for target in targets.values()]
    details: dict[str, Any] = {"networks": networks} if len(networks) <= _MOST_SHOWN_TOGETHER else {}
    return {
        group: [findings_of(job, result, options, nodes=own, details=details)]
        for group, own in zip(targets, nodes, strict=True)
    }


@dataclass(frozen=True, slots=True)
class Shown:
    """The groups that one section shows."""

    run: Row
    views: Mapping[str, View]
    complete: bool
    """Whether no other group was described with these. A test between groups is shown only then."""

    @staticmethod
    def of(view: View, job: str) -> "Shown | None":
        """None if the job has not run here, or if the section of an earlier group shows this one too."""
        if (run := view.runs.get(job)) is None:
            return None
        names = run.get("networks", [])
        peers = (view if name == view["name"] else view.peer(name) for name in names)
        same = [peer for peer in peers if peer and _same_run(peer.runs.get(job, {}), run)]
        if len(same) < 2:
            return Shown(run, {WHOLE: view}, complete=len(names) == 1 or view["group"] is None)
        if same[0] is not view:
            return None
        return Shown(run, {str(peer["group"]): peer for peer in same}, complete=len(same) == len(names))

    @property
    def titles(self) -> dict[str, str]:
        """What the page calls each group. A network that is shown alone has no title."""
        return {WHOLE: WHOLE} if WHOLE in self.views else group_titles(self.views)

    def sizes(self) -> dict[str, str]:
        """By title, each group's number of actors in words."""
        return {title: counted(self.views[name]["actors"], "actor") for name, title in self.titles.items()}

    def stacked(self, frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """A frame for each group as one."""
        named = zip(self.views, frames, strict=True)
        frame = pd.concat([own.assign(group=name) for name, own in named], ignore_index=True)
        group = frame.pop("group")
        if len(self.views) > 1:
            frame.insert(0, "group", group)
        return frame

    def tested(self) -> str:
        """The sentence for the methods on the test between the groups."""
        run = self.run
        return (
            f" Each group was tested against the others by flipping the signs of each {run['option_unit']}'s "
            f"score (seed {run['seed']}), with further tests that allow for sparse counts and for single "
            f"busy learners. P-values were adjusted ({run['option_adjust']}), and judged at "
            f"{run['option_alpha']:g}."
        )


def _same_run(one: Row, other: Row) -> bool:
    return all(one.get(name) == other.get(name) for name in ("options", "networks", "revision"))
