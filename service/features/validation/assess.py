"""The four checks of a stored network: how their verdicts are stored, and how the report shows them."""

import pandas as pd

from pathloom.analyses.validation.assessment import Assessment, assess_network
from pathloom.analyses.validation.options import AssessOptions
from pathloom.cypher.findings import Nodes
from pathloom.service.engine.context import Outcome, findings_of
from pathloom.service.engine.targets import Target
from pathloom.service.features.markov import markov_order
from pathloom.service.features.validation import dropping, reliability
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Part, Section, Table, columns
from pathloom.service.report.wording import people, students


def run(target: Target, options: AssessOptions) -> Outcome[Assessment]:
    """Assess the network. Each check is stored as if it had run by itself, beside the verdicts."""
    result = assess_network(target.any_network(), options)
    checks = [reliability.findings(result.reliability)]
    if result.casedrop is not None:
        checks.append(dropping.findings("casedrop", result.casedrop))
    if result.stability is not None:
        checks.append(dropping.findings("stability", result.stability))
    if result.order is not None:
        checks.append(markov_order.findings(result.order))
    values = {
        "assessment_passed": result.passed,
        "assessment": result.conclusion,
        "assessment_units": result.n_units,
        "tied_share": result.tied_share,
    }
    verdicts = findings_of(
        "assess", result, options, values=values, nodes=[Nodes("Verdict", result.to_frame())]
    )
    return Outcome(result, [*checks, verdicts])


def section(view: View) -> Section | None:
    if "assess" not in view.runs:
        return None
    verdicts = columns(view.nodes("Verdict"), "level", "criterion", "value", "verdict", "claim")
    passed = (verdicts["verdict"] == "pass").sum()
    parts: list[Part] = [
        view["assessment"] or f"The network passes {passed} of {len(verdicts)} checks.",
        Table(
            "verdicts",
            verdicts[["level", "verdict", "claim", "criterion", "value"]],
            wordy=True,
            title="Each check, and what it allows one to say",
        ),
    ]
    return Section("What may be claimed", parts, findings=_found(view, verdicts), check=True)


def _found(view: View, verdicts: pd.DataFrame) -> list[Candidate]:
    """Whether the picture as a whole can be relied on. The other checks matter only to those who rank."""
    by_level = verdicts.set_index("level")
    if "whole network" not in by_level.index:
        return []
    count = (people if view["signed"] else students)(view["actors"])
    verdict = by_level.loc["whole network", "verdict"]
    trust = f"The data of the {count} were split in two at random, many times, and the halves were compared."
    if by_level["value"].get("model") == 0 and view["method"] != "co_occurrence":
        text = "No shared order was found in what students do, so do not read the arrows as habits."
        trust = f"The steps of {count} were compared with the same events in a random order."
    elif verdict == "pass":
        text = "The overall picture is reliable: it comes out much the same from either half of the data."
        return [Candidate(Rank.DESCRIPTION, "assess", text, trust)]
    elif verdict == "fail":
        text = "Treat the overall picture as a first look: two halves of the data give different ones."
    else:
        text = "There are too few data to tell how reliable the overall picture is."
        trust = f"It rests on {count}. Read it as a description of them alone."
    return [Candidate(Rank.WARNING, "assess", text, trust)]
