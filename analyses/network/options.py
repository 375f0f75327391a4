"""Options that choose the events, make them states, and weigh the edges."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pathloom.analyses.core.options import Options, Seconds, Several, several
from pathloom.analyses.data.conditions import parse_condition, typed_number

ALIASES = {
    "tna": "relative",
    "ftna": "frequency",
    "atna": "attention",
    "cna": "co_occurrence",
    "cooccurrence": "co_occurrence",
    "co-occurrence": "co_occurrence",
}
DEFAULT_WINDOW = 3


def _conditions(value: Any) -> Any:
    """Filters as texts, from texts or from a mapping such as {"course": "Maths", "grade>=": 50}."""
    if isinstance(value, Mapping):
        value = [
            f"{column}{one}" if str(column).rstrip().endswith(("<", ">", "=")) else f"{column}={one}"
            for column, wanted in value.items()
            for one in (wanted if isinstance(wanted, list | tuple | set) else [wanted])
        ]
    conditions = tuple(several(value))
    for condition in conditions:
        parse_condition(str(condition))
    return conditions


def _cuts(value: Any) -> Any:
    """Distinct numbers in ascending order."""
    cuts = set()
    for cut in several(value):
        number = None if "," in str(cut) else typed_number(str(cut))
        if number is None:
            raise ValueError(
                f"Each cut is one number, with a point for its decimals; got {cut!r}. For several, write "
                "cuts=[50, 70] (--cuts 50 --cuts 70)."
            )
        cuts.add(number)
    return sorted(cuts)


def require_column_to_cut(by: tuple[str, ...], cuts: tuple[float, ...]) -> None:
    if cuts and not by:
        raise ValueError("cuts needs the column to cut: name it with by, as in by='grade'.")


def _iso(value: Any) -> Any:
    """A date or a time as ISO text."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"Write a date as 2026-09-01 or '2026-09-01 14:30'; got {value!r}.") from None
    return text


Conditions = Annotated[tuple[str, ...], BeforeValidator(_conditions)]
Cuts = Annotated[
    tuple[float, ...],
    BeforeValidator(_cuts),
    Field(
        description="Cut the first column of by into ranges at these numbers. A cut belongs to the range "
        "above it: 50 gives the groups 'below 50' and '50 or more'."
    ),
]
Moment = Annotated[str, BeforeValidator(_iso)]
Method = Annotated[
    Literal["relative", "frequency", "attention", "co_occurrence", "mixed"],
    BeforeValidator(lambda name: ALIASES.get(str(name).lower(), str(name).lower())),
]
Scaling = Literal["minmax", "max", "rank", "normalize", "betweenness"]


class SequenceOptions(Options):
    """Which events count, as which states, in which sequences."""

    gap: Annotated[float | Literal["auto"] | None, Seconds] = Field(
        default="auto",
        description="The longest pause within a sequence, such as 900 (seconds), 15m or 2h. A longer pause "
        "starts a new sequence, and with none no pause does. auto takes the gap that the data were read "
        "with.",
    )
    where: Conditions = Field(
        default=(),
        description="Keep only the events that meet a filter: COLUMN=VALUE, COLUMN!=VALUE, or a comparison "
        "of numbers such as grade>=50, with <, <=, > or >=. An event must meet every filter, except that "
        "several values for one column are alternatives.",
    )
    since: Moment | None = Field(default=None, description="Keep events from this date or time on.")
    until: Moment | None = Field(
        default=None, description="Keep events before this time, or up to the end of this date."
    )
    states: dict[str, str] = Field(
        default={},
        description="The state map, which renames events to states: a mapping, or a file with the columns "
        "event and state. * in an event matches any text, and an empty state leaves the event out.",
    )
    unmapped: Literal["keep", "drop", "error"] = Field(
        default="keep",
        description="What becomes of events that the state map does not name: they keep their names, are "
        "dropped, or are an error.",
    )
    state_list: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="All of the network's states, in the order wanted. The list may include states that "
        "never occur.",
    )
    min_length: int = Field(
        default=1, ge=1, description="Leave out the sequences that have fewer events than this."
    )
    keep_staff: bool = Field(
        default=False,
        description="Count the staff too. By default, once enrolments are loaded, a person's events in a "
        "course where they are a teacher, tutor, manager or guest are left out.",
    )
    actor_type: str | None = Field(
        default=None, description="For a heterogeneous network: the column with each event's type of actor."
    )
    node_types: dict[str, str] = Field(
        default={},
        description="For a heterogeneous network without an actor_type column: each state's type of actor, "
        "as a mapping or a file with the columns state and type.",
    )
    disambiguate: bool = Field(
        default=False,
        description="In a heterogeneous network, rename every state to TYPE:STATE, so that two types of "
        "actor can use the same state.",
    )


class EstimatorOptions(Options):
    """How sequences become weights. Every replicate of a resampling applies all of these again."""

    method: Method = Field(
        default="relative",
        description="What an edge's weight is. relative (or tna): the probability of a transition. frequency "
        "(ftna): its count. attention (atna): how often one state precedes another, with nearer pairs "
        "counting for more. co_occurrence (cna): how often two states share a sequence or a window. mixed: "
        "two networks, of transitions between windows and of co-occurrence within them.",
    )
    lambda_: float = Field(
        default=1.0,
        gt=0,
        description="For the method attention: how far it reaches. A pair of events d steps apart counts for "
        "exp(-d / lambda).",
    )
    direction: Literal["forward", "backward", "both"] = Field(
        default="forward",
        description="For the method attention: whether edges lead to later states (forward), to earlier "
        "states (backward), or to both.",
    )
    window: int | None = Field(
        default=None,
        ge=1,
        le=10_000,
        description="Count pairs of states over windows of this many steps. By default there are no "
        f"windows, except of {DEFAULT_WINDOW} steps for one-hot data, the method mixed and the mode "
        "overlapping.",
    )
    mode: Literal["non-overlapping", "overlapping"] = Field(
        default="non-overlapping",
        description="Whether each window begins where the last one ended (non-overlapping), or one step "
        "after it began (overlapping).",
    )
    start: bool = Field(default=False, description="Put a state Start before every sequence.")
    end: bool = Field(default=False, description="Put a state End after every sequence.")
    weighted: bool = Field(default=False, description="Divide each sequence's counts by its length.")
    scaling: Annotated[tuple[Scaling, ...], Several] = Field(
        default=(),
        description="Rescale the weights: to run from 0 to 1 (minmax), by the largest (max), to their ranks "
        "(rank), or so that each row sums to 1 (normalize). Several scalings apply in the order given. "
        "betweenness replaces each weight by the edge's betweenness, and comes last, after any threshold.",
    )
    threshold: float = Field(
        default=0.0, ge=0, description="Set the weights below this to zero, after any scaling."
    )

    @model_validator(mode="after")
    def _options_suit_the_method(self) -> Self:
        if self.method != "attention" and (self.lambda_ != 1 or self.direction != "forward"):
            raise ValueError(f"lambda and direction belong to the method attention, not {self.method}.")
        if "betweenness" in self.scaling[:-1]:
            raise ValueError(f"betweenness must be the last scaling; got {', '.join(self.scaling)}.")
        if self.method == "attention" and self.window:
            raise ValueError("Attention has no windows: lambda sets how far it reaches.")
        if self.weighted and self.method not in ("relative", "frequency"):
            raise ValueError(f"weighted belongs to the methods relative and frequency, not {self.method}.")
        return self


class SplitOptions(Options):
    """How events are split into groups."""

    by: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Make a group for each value of these columns. grade:3 cuts a number into three ranges "
        "with about as many actors in each, and grade:each keeps every value apart. A log with times also "
        "has the columns day, week, month and year.",
    )
    cuts: Cuts = ()
    split_at: Annotated[tuple[Moment, ...], Several] = Field(
        default=(), description="Make a group for each period before, between and after these dates."
    )
    phases: int | None = Field(
        default=None,
        ge=2,
        le=100,
        description="Cut each actor's events in a course, in order of time, into this many equal parts, and "
        "make a group for each: 3 gives everyone's beginning, middle and end.",
    )
    phase_unit: str = Field(
        default="actor",
        description="Whose events phases cuts: each actor's, each sequence's, or those that share a value "
        "of a column, such as team.",
    )

    @property
    def splits(self) -> bool:
        """Whether these options make groups."""
        return bool(self.by or self.split_at or self.phases)

    @model_validator(mode="after")
    def _split_is_complete(self) -> Self:
        require_column_to_cut(self.by, self.cuts)
        if self.phase_unit != "actor" and not self.phases:
            raise ValueError("phase_unit needs phases, the number of parts.")
        return self


class NetworkOptions(SplitOptions, SequenceOptions, EstimatorOptions):
    """All the options of a network of events."""


class WtnaOptions(Options):
    """The options in which `wtna` differs from `build_network`."""

    method: Literal["transition", "cooccurrence", "both"] = Field(
        default="transition",
        description="Which pairs of states are counted: those in neighbouring windows (transition), those "
        "within one window (cooccurrence), or both, as two networks.",
    )
    type: Literal["frequency", "relative"] = Field(
        default="frequency",
        description="Whether the weights are counts (frequency), or shares that sum to 1 in each row "
        "(relative).",
    )
    window: int = Field(default=DEFAULT_WINDOW, description="How many steps make a window.")


class HtnaDefaults(Options):
    """The defaults in which `build_htna` differs from `build_network`. They are the R package htna's."""

    actor: str = Field(
        default="session_id", description="The column, or columns, that name each conversation."
    )
    action: str = Field(default="code", description="The column that says what happened.")
    actor_type: str = Field(
        default="actor_type",
        description="The column with each event's type of actor. Its default is not used if node_types is "
        "given.",
    )
    order: str = Field(
        default="order_in_session",
        description="A column of numbers that orders the events. Its default is not used if time is given.",
    )
    time: str = Field(default="none", description="The column of times, or none to do without times.")
    gap: float | None = Field(
        default=None,
        description="The longest pause within a sequence, such as 900 (seconds), 15m or 2h. By default no "
        "pause ends a sequence.",
    )
