"""Parse the JSON bodies of requests."""

from codecs import BOM_UTF8
from typing import Any, TypeVar

import orjson
from fastapi import Request

from pathloom.analyses.core.options import Options
from pathloom.errors import InputError, listing
from pathloom.loaders.common.limits import MAX_NESTING, nested_too_deeply
from pathloom.service.engine.spellings import TABLE_OPTIONS

Body = TypeVar("Body", bound=Options)


def parsed(body: bytes, place: str = "The body") -> Any:
    """The one JSON value in a body. `place` names the body in an error."""
    try:
        value = orjson.loads(body.removeprefix(BOM_UTF8))
    except ValueError as error:
        raise InputError(f"{place} is not one JSON value in UTF-8: {error}.") from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    if level:
        raise nested_too_deeply(place)
    return value


async def body_as(kind: type[Body], request: Request) -> Body:
    """The request's JSON object, checked as any options are."""
    given = parsed(await request.body())
    if not isinstance(given, dict):
        raise InputError(f"The body must be a JSON object, with any of {listing(kind.model_fields)}.")
    return kind(**given)


def refuse_paths(options: dict[str, Any]) -> dict[str, Any]:
    """A job's options, unless a table among them is given as the path of a file."""
    for name in TABLE_OPTIONS:
        if isinstance(options.get(name), str):
            raise InputError(
                f'The service reads no files. Give {name} as an object, such as {{"quiz_*": "Quiz"}}.'
            )
    return options


def parsed_lines(body: bytes) -> list[Any]:
    """One value, or JSON Lines: a body whose first line is a whole value, and which has more."""
    first, _, rest = body.removeprefix(BOM_UTF8).strip().partition(b"\n")
    if not (rest and _is_json(first)):
        return [parsed(body)]
    lines = enumerate(body.split(b"\n"), 1)
    return [parsed(line, f"Line {number:,} of the body") for number, line in lines if line.strip()]


def _is_json(text: bytes) -> bool:
    try:
        orjson.loads(text)
    except ValueError:
        return False
    return True


def json_body(schema: dict[str, Any]) -> dict[str, Any]:
    """The OpenAPI description of a body that a route reads itself, after checking the token."""
    return {"requestBody": {"content": {"application/json": {"schema": schema}}}}
