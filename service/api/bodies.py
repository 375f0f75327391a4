"""JSON on the way in and out."""

from codecs import BOM_UTF8
from typing import Any

import orjson
from fastapi import Response

from pathloom.errors import InputError
from pathloom.loaders.limits import MAX_NESTING, nested_too_deeply
from pathloom.service.as_json import to_json


def parsed(body: bytes) -> Any:
    try:
        value = orjson.loads(body.removeprefix(BOM_UTF8))
    except ValueError as error:
        raise InputError(f"The body is not one JSON value in UTF-8: {error}.") from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    if level:
        raise nested_too_deeply("The body")
    return value


def answer(data: object, status: int = 200) -> Response:
    return Response(to_json(data), status, media_type="application/json")


def json_body(schema: dict[str, Any]) -> dict[str, Any]:
    """For OpenAPI, where a route reads its body itself: after the token has been checked."""
    return {"requestBody": {"content": {"application/json": {"schema": schema}}}}
