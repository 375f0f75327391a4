"""What the routes do not tell FastAPI: the token that each needs, and the answers in `openapi.toml`."""

import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.dependencies.models import Dependant
from fastapi.routing import iter_route_contexts

from pathloom.service.http.guard import audience_of
from pathloom.service.http.service import require_write_token

Document = dict[str, Any]
_LIMITS = {
    "everything": " that has no limit to a dataset",
    "dataset": " that covers the dataset, and not one course alone",
    "anyone": "",
    "course": ". One for a dataset or a course gets only its own",
}
_JSON = "application/json"


def documented(app: FastAPI, generate: Callable[[], Document]) -> Document:
    """The OpenAPI document. The token of a route is read from its guards, so the two cannot differ."""
    document = generate()
    manual = tomllib.loads(Path(__file__).with_name("openapi.toml").read_text(encoding="utf-8"))
    document["info"]["description"] = manual["description"]
    for route in iter_route_contexts(app.routes):
        for method in route.methods or ():
            if operation := document["paths"].get(route.path_format, {}).get(method.lower()):
                name = f"{method} {route.path_format}"
                entry = manual.get(name) or (manual["job"] if name.startswith("POST /api/jobs/") else {})
                entry = manual.get(entry.get("like", ""), {}) | entry
                operation["x-token"] = entry.get("token") or _token(route.endpoint, route.dependant)
                _add_examples(operation, entry, entry.get("refusals", manual["refusals"]))
    for unused in ("HTTPValidationError", "ValidationError"):
        document["components"].get("schemas", {}).pop(unused, None)
    return document


def _token(endpoint: object, dependant: Dependant) -> str:
    kind = "A write token" if _writes(dependant) else "A read or write token"
    return f"{kind}{_LIMITS[audience_of(endpoint)]}."


def _writes(dependant: Dependant) -> bool:
    return dependant.call is require_write_token or any(map(_writes, dependant.dependencies))


def _add_examples(operation: Document, entry: Document, refusals: Document) -> None:
    responses = operation["responses"]
    responses.pop("422", None)  # the service answers such a request with 400
    [success] = responses.values()
    success["description"] = entry.get("answer", success["description"])
    if "example" in entry:
        success["content"] = {_JSON: {"example": json.loads(entry["example"])}}
    elif "types" in entry:
        success["content"] = {media_type: {} for media_type in entry["types"]}
    if "body" in entry:
        operation["requestBody"]["content"][_JSON]["example"] = json.loads(entry["body"])
    for parameter in operation.get("parameters", ()):
        if parameter["name"] in entry.get("parameters", {}):
            parameter["example"] = entry["parameters"][parameter["name"]]
        if parameter["schema"].get("type") == "array":
            parameter["description"] += " For several, repeat the parameter."
    for status, description in refusals.items():
        responses[status] = {"description": description}
