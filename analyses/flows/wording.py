"""What flows, funnels and times say, in the same words for a notebook, a plot and a report."""

import pandas as pd

from pathloom.analyses.core.wording import counted, units_of
from pathloom.analyses.flows.options import END, START, FlowOptions, FunnelOptions

OTHER = "(other)"
MISSING = "(missing)"
NOT_BEGUN = "(before the start)"
ENDED = "(ended)"
INACTIVE = "(inactive)"
NO_STATES = (OTHER, MISSING, NOT_BEGUN, ENDED, INACTIVE)
"""What a column may hold besides the network's states, in the order in which they are drawn."""


def flow_sentence(options: FlowOptions, n_cases: int) -> str:
    """What a flow follows."""
    if options.period:
        return f"{units_of(n_cases, options.unit)}, each by their commonest state in each {options.period}."
    if options.anchor in (START, END):
        return f"{counted(n_cases, 'sequence')}, lined up on their {options.anchor.strip('()')}."
    if options.occurrence == "all":
        return f"The events around {counted(n_cases, 'occurrence')} of {options.anchor}."
    return f"{counted(n_cases, 'sequence')}, lined up on their {options.occurrence} {options.anchor}."


def commonest_sentence(nodes: pd.DataFrame, options: FlowOptions) -> str:
    """What is commonest in the columns that a reader asks about first."""
    if options.period:
        places = {int(nodes["offset"].max()): f"in the last {options.period}"}
    elif options.anchor in (START, END):
        places = {0: f"at the {options.anchor.strip('()')}"}
    else:
        places = {-1: "just before", 1: "just after"}
    named = nodes[nodes["state"] != OTHER].sort_values("count", ascending=False, kind="stable")
    tops = named.drop_duplicates("offset").set_index("offset")
    found = [
        f"{tops['state'][offset]} {place} ({tops['share'][offset]:.0%})"
        for offset, place in places.items()
        if offset in tops.index
    ]
    return f"The commonest is {', and '.join(found)}." if found else ""


def column_titles(nodes: pd.DataFrame, options: FlowOptions) -> dict[int, str]:
    """What each column of a flow is called, by its offset and in order."""
    columns = nodes.drop_duplicates("offset").sort_values("offset")
    if options.period:
        return dict(zip(columns["offset"], columns["period"], strict=True))
    if options.anchor == START:
        return {offset: str(offset + 1) for offset in columns["offset"]}
    anchor = "last" if options.anchor == END else "0"
    return {
        offset: f"{offset:+}".replace("-", "\N{MINUS SIGN}") if offset else anchor
        for offset in columns["offset"]
    }


def axis_title(options: FlowOptions) -> str:
    """What the columns of a flow are."""
    if options.period:
        return f"The commonest state in each {options.period}"
    if options.anchor in (START, END):
        return f"Events from the {options.anchor.strip('()')} of a sequence"
    which = "each" if options.occurrence == "all" else f"a sequence's {options.occurrence}"
    return f"Events from {which} {options.anchor}"


def rules(options: FunnelOptions) -> str:
    """What it takes to go on to a funnel's next step."""
    where = "in one sequence" if options.per == "sequence" else "in any session"
    between = "no other event" if options.direct else "any events"
    limit = f", and within {duration(options.within, digits=6)} of the first" if options.within else ""
    return f"Steps are taken in order {where}, with {between} between them{limit}."


def step_name(states: tuple[str, ...]) -> str:
    return " or ".join(states)


def outcome_sentence(steps: pd.DataFrame) -> str:
    """How many get to the last of these steps, and where the largest share is lost."""
    last = steps.iloc[-1]
    if len(steps) < 2 or pd.isna(last["share_of_first"]):
        return ""
    sentence = (
        f"{last['share_of_first']:.0%} of those go on to step {last['step']}, {step_name(last['states'])}."
    )
    going_on = steps["share_of_previous"].dropna()
    if len(going_on) < 2 or going_on.min() == 1:
        return sentence
    worst = steps.loc[[going_on.idxmin()]].iloc[0]
    return (
        f"{sentence} The largest share stops before step {worst['step']}, {step_name(worst['states'])}: "
        f"{1 - worst['share_of_previous']:.0%} of those who got that far."
    )


def duration(seconds: float, digits: int = 2) -> str:
    """A time in the unit that suits it, such as "45 s" or "2.5 min"."""
    for unit, length, most in (("s", 1, 99.5), ("min", 60, 99.5), ("h", 3600, 47.5)):
        if seconds / length < most:
            return f"{seconds / length:.{digits}g} {unit}"
    return f"{seconds / 86_400:.{max(digits, len(str(round(seconds / 86_400))))}g} d"
