"""The sentence of the methods that lists every option which was not left at its default."""

import json
from collections.abc import Collection, Iterable
from typing import Any, Literal, get_args, get_origin

from pathloom.service.engine.job import Job
from pathloom.service.privacy.view import View

_NOT_LISTED = {"name", "network", "expand", "seed", "where", "since", "until", "states", "matrix", "initial"}
"""These change no result, or a section's own sentences give them as far as the gate allows."""
_NAMING_NO_ONE = {"by", "unit", "outcome", "covariates", "within", "period", "split_at", "measures", "gap"}
"""Their texts are the names of columns and measures, or times."""


def settings_sentence(view: View, ran: Iterable[Job]) -> str:
    """The options with which these jobs ran on a result. A text that could name someone is not quoted."""
    listed = []
    for job in ran:
        given = json.loads(view.runs.get(job.name, {}).get("options") or "{}")
        changed = []
        for name, field in job.options.model_fields.items():
            value = given.get(name)
            default = field.get_default(call_default_factory=True)
            if name in _NOT_LISTED or value is None or _as_list(value) == _as_list(default):
                continue
            allowed = {*_choices(field.annotation), *view.states["state"]}
            text = _as_text(value, None if name in _NAMING_NO_ONE else allowed)
            changed.append(f"{name.rstrip('_')} = {text}" if text else f"{name} was given")
        if changed:
            listed.append(f"{job.name} with {', '.join(changed)}")
    return f"Settings other than the defaults: {'; '.join(listed)}." if listed else ""


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _choices(annotation: Any) -> list[Any]:
    """The values of every Literal in a type."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def _as_text(value: Any, allowed: Collection[str] | None) -> str:
    """The value in words, or "" if it holds a text that is not `allowed`. None allows any."""
    if isinstance(value, list):
        parts = [_as_text(part, allowed) for part in value]
        return "" if "" in parts else " and ".join(parts) or "none"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.10g}"
    return value if isinstance(value, str) and (allowed is None or value in allowed) else ""
