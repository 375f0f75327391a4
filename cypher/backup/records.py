"""The batches of records that an export gives and a restore takes."""

from typing import Any, Literal, NamedTuple


class Batch(NamedTuple):
    """Records of one kind. A graph is its schema, then its nodes, then its relationships.

    A schema row is `[name, statement]`. The others are as `backup/export` returns them.
    """

    kind: Literal["schema", "nodes", "relationships"]
    rows: list[list[Any]]
