"""The statements that a client of a learning record store sends, completed as a store completes them.

Moodle's plugin gives its statements no ids, and sends a failed batch again, whole or in halves. So a
statement without an id gets one from what it says, and a retry finds it stored.
"""

import email
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID, uuid4, uuid5

import orjson

from pathloom.errors import InputError
from pathloom.loaders.tables.records import Record, at
from pathloom.service.http.bodies import parsed

_NAMESPACE = UUID("6f1d0c5e-3b0a-4f6b-9a55-0c7e2b8d41a3")
_CONTENT = [
    *(at("actor", field) for field in ("mbox", "mbox_sha1sum", "openid", "account")),
    at("verb", "id"),
    at("object", "id"),
    at("timestamp"),
    at("result"),
]
"""What a retry repeats. Moodle writes names and the context anew each time, and they may have changed."""


@dataclass(frozen=True, slots=True)
class Statements:
    body: bytes
    """A JSON list in which each statement has an id and a time."""
    ids: list[str]
    timed_here: frozenset[str]
    """The ids, in lower case, of those that came with an id but no time, and got that of their arrival."""


def completed(body: bytes, content_type: str, statement_id: str | None = None) -> Statements:
    """Read one statement or a list of them. With `statement_id`, it must be the one of that id."""
    value = parsed(_without_attachments(body, content_type))
    statements: list[Record] = value if isinstance(value, list) else [value]
    for number, statement in enumerate(statements, 1):
        for part in ("actor", "verb", "object"):
            if not isinstance(statement, dict) or not isinstance(statement.get(part), dict):
                raise InputError(f"Item {number:,} of the post is no xAPI statement: it has no {part}.")
    if statement_id and (
        isinstance(value, list) or str(value.setdefault("id", statement_id)).lower() != statement_id.lower()
    ):
        raise InputError("A PUT takes one statement, whose id is the statementId. Use POST for several.")

    now = datetime.now(UTC).isoformat()
    alike = Counter[bytes]()
    timed_here = set()
    for statement in statements:
        if not statement.get("timestamp") and not statement.get("stored"):
            statement["timestamp"] = now
            if statement.get("id"):
                timed_here.add(str(statement["id"]).lower())
            else:
                statement["id"] = str(uuid4())
        elif not statement.get("id"):
            content = orjson.dumps([get(statement) for get in _CONTENT], option=orjson.OPT_SORT_KEYS)
            alike[content] += 1
            statement["id"] = str(uuid5(_NAMESPACE, f"{alike[content]} {content.decode()}"))
    ids = [str(statement["id"]) for statement in statements]
    return Statements(orjson.dumps(statements), ids, frozenset(timed_here))


def _without_attachments(body: bytes, content_type: str) -> bytes:
    """The first part of a multipart body holds the statements. The others are files, which are not kept."""
    if not content_type.lower().startswith("multipart/"):
        return body
    message = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    first = next((part for part in message.walk() if not part.is_multipart()), message)
    content = first.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
