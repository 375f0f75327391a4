"""JSON responses, and refusals. A refusal becomes a status and `{"detail": message}`."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from fastapi import HTTPException, Response

from pathloom.errors import unknown
from pathloom.service.engine.as_json import to_json


def json_response(data: object, status: int = 200) -> Response:
    return Response(to_json(data), status, media_type="application/json")


def file_response(content: bytes, media_type: str, name: str, ending: str) -> Response:
    """A download. Of `name`, which may hold a user's text, only the letters and digits are used."""
    stem = quote(re.sub(r"\W+", "-", name)[:60].strip("-") or "pathloom")
    disposition = f"attachment; filename*=UTF-8''{stem}.{ending}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


def busy(message: str, status: int = 503, seconds: int = 5) -> HTTPException:
    """A refusal that tells the client to try again after some seconds."""
    return HTTPException(status, message, {"Retry-After": str(seconds)})


def not_found(kind: str, name: str, known: Iterable[str]) -> HTTPException:
    """A 404 that lists the `known` names. Pass only names that the client may see."""
    return HTTPException(404, str(unknown(kind, name, known)))
