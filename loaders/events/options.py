"""The options for reading a log. The command line imports this module, so it imports no numerics."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pathloom.analyses.core.options import Options, Seconds
from pathloom.loaders.tables.options import Columns, RoleOptions, SourceOptions, lower_case

Format = Literal[
    "auto", "long", "wide", "onehot", "moodle", "moodle-table", "xapi", "caliper", "edx", "xes", "gaze"
]
RowOrder = Literal["auto", "oldest-first", "newest-first"]
MISSING_LABELS = ("%", "*", "NA", "NaN", "NULL", "\\N", "N/A", "#N/A")


class EventOptions(RoleOptions):
    """Which rows are events, and how they form sessions, in a file or in a post."""

    row_order: Annotated[RowOrder, BeforeValidator(lower_case)] = Field(
        default="auto",
        description="Whether the rows run from the oldest event or from the newest, which decides the order"
        " of events with the same time. Default: as the times show.",
    )
    gap: Annotated[float | Literal["auto"] | None, Seconds] = Field(
        default="auto",
        description="How long an actor must be inactive for a new session to start: 900 (seconds), 15m, 2h "
        "or none. Default: 15m, or none where the data name their sessions.",
    )
    missing: Columns = Field(
        default=MISSING_LABELS,
        description="The labels that mean that the state is missing, as an empty cell does.",
    )
    keep_system: bool = Field(
        default=False,
        description="Keep the rows that their user did not make: those of Moodle's system and scripts, "
        "of someone logged in as another, and of software in Caliper; and anonymous Moodle events.",
    )
    lifecycle: str = Field(
        default="auto",
        description="Where an activity has a row for each step, such as start and complete: the step "
        "that counts as the event, or all. Default: complete, or start in a log of starts and stops.",
    )
    verb_ids: bool = Field(
        default=False,
        description="In xAPI, name each state by its verb's whole id (a URL), not by a short name.",
    )


class LayoutOptions(Options):
    """How a file lays out its sequences."""

    format: Annotated[Format, BeforeValidator(lower_case)] = Field(
        default="auto",
        description="The layout of the data: long has a row for each event, wide a row for each sequence, "
        "and onehot a 0/1 column for each state. The rest are known exports. Default: found "
        "from the content.",
    )
    separator: Annotated[str, Field(min_length=1)] | None = Field(
        default=None,
        description="What separates the states where one cell holds a whole sequence, as - in A-B-C.",
    )
    fill_down: bool | None = Field(
        default=None, description="Whether an empty actor, session or course cell repeats the one above it."
    )
    drop_missing: bool | None = Field(
        default=None,
        description="Remove missing states, so that A, missing, B gives a transition from A to B. Default: "
        "only for gaze samples.",
    )
    collapse_repeats: bool | None = Field(
        default=None,
        description="Count a run of one state once, so that A, A, B becomes A, B. Default: only for gaze "
        "samples.",
    )


class ReadOptions(SourceOptions, LayoutOptions, EventOptions):
    """How a file or a frame becomes events. A known format needs none of these options."""

    # pydantic lists the fields of the last base first, so the help begins with the actor and the action.
