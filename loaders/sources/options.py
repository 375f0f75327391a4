"""The options for reading from an address. The command line imports this, so it imports no numerics."""

from pydantic import Field

from pathloom.analyses.core.options import Options


class AddressOptions(Options):
    """What to read from a database, a learning record store or an object store, and from where."""

    query: str | None = Field(
        default=None,
        min_length=1,
        description="In a database: a SELECT statement, or the name of a table or view, with a row for each "
        "event. It needs a cursor. Default: Moodle's log, with its courses and enrolments.",
    )
    cursor: str | None = Field(
        default=None,
        min_length=1,
        description="The column of the query that grows as rows are added, such as an id or a time. The next "
        "load goes on from its last value.",
    )
    table_prefix: str | None = Field(
        default=None,
        description="The prefix of Moodle's tables, such as mdl_, or schema.mdl_. It is needed only where "
        "one database holds several sites.",
    )
    late_days: float | None = Field(
        default=None,
        gt=0,
        le=36_500,
        description="For how many days a source is checked for rows that commit late. Default: without "
        "limit, or for one hour in a learning record store that says up to when it is complete.",
    )
    from_start: bool = Field(
        default=False,
        description="Read a source from its start, and not from where the last load ended. Events that are "
        "already stored count once.",
    )
