"""A perspective for Neo4j Bloom. Its format is undocumented; this follows exports of Bloom 2.7."""

import re
import time
from collections.abc import Iterator, Sequence
from itertools import count, cycle
from typing import Any
from uuid import uuid4

import pandas as pd

from pathloom.cypher.bloom import Phrase, phrases, sample_schema
from pathloom.cypher.database import Database
from pathloom.cypher.networks import StoredNetwork
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.privacy.view import View

Json = dict[str, Any]

_COLOURS = (
    "#56B4E9", "#E69F00", "#009E73", "#F0E442", "#CC79A7", "#0072B2", "#D55E00", "#999999",
    "#88CCAA", "#AA88DD", "#BB9966", "#EE99AA",
)  # fmt: skip
_CAPTIONS = {
    "State": "name", "Network": "name", "Comparison": "name", "Model": "name", "Dataset": "name",
    "Actor": "id", "Event": "state", "Sequence": "index", "Cluster": "cluster", "Block": "block",
    "Clique": "states", "Coefficient": "name", "Position": "network", "Verdict": "level",
    "Course": "name", "Period": "period", "Alert": "kind", "Edition": "day", "Finding": "text",
}  # fmt: skip
"""The labels that get a category, in the order in which Bloom tries them. Other nodes are hidden."""
_HIDDEN_TYPES = ("VISITED", "IN_STATE", "USES")
"""Expanding a state or a network would otherwise bring in every actor, event or sequence."""
_HIDDEN_PROPERTIES = {
    "stamp",
    "options",
    "estimator",
    "reading",
    "key_fingerprint",
    "offsets_us",
    "draws",
    "plain_id",
    "lineage",
    "note_pieces",
    "actor_ids",
    "actor_events",
    "key",
}
_DATA_TYPES = {
    "INTEGER": "bigint", "FLOAT": "number", "BOOLEAN": "boolean", "LIST": "array", "DATE": "Date",
    "ZONED DATETIME": "DateTime",
}  # fmt: skip
_SIZED_BY = ("betweenness", "in_strength", "strength", "pagerank", "count")
_SHADED_BY = ("entropy", "actors")
_PARAMETERS = {
    "$network": ("String", "Network", "name"),
    "$comparison": ("String", "Comparison", "name"),
    "$state": ("String", "State", "name"),
    "$actor": ("String", "Actor", "id"),
    "$course": ("String", "Course", "name"),
    "$count": ("Integer", None, None),
    "$number": ("Integer", None, None),
}
"""Each one's type, and the label and property from which Bloom suggests values."""


def perspective(
    database: Database, dataset: str, stored_networks: Sequence[StoredNetwork], shown: Sequence[View]
) -> Json:
    """Styles are scaled to the default network if it is among `shown`, else to the first of them."""
    schema = sample_schema(database, dataset, stored_networks)
    now = int(time.time() * 1000)
    ids = count(now)
    times = {"createdAt": now, "lastEditedAt": now}
    labels = {label: _typed(label, schema.labels[label]) for label in _CAPTIONS if label in schema.labels}
    segments = sorted((a, type_, b) for a, type_, b in schema.segments if a in labels and b in labels)
    types = sorted({type_ for _, type_, _ in segments} | {*_HIDDEN_TYPES})
    focus = min(
        shown,
        key=lambda view: (view.stored_network.name != DEFAULT_NETWORK, view.stored_network.kind != "Network"),
        default=None,
    )
    rules = [{"id": f"rule:{next(ids)}", **rule} for rule in _state_rules(focus.states)] if focus else []
    return {
        "name": f"Pathloom: {dataset}",
        "id": str(uuid4()),
        "version": "2.7.0",
        **times,
        "categories": [
            _category(number, label, properties, colour)
            | times
            | {"styleRules": rules if label == "State" else []}
            for number, (label, properties), colour in zip(count(1), labels.items(), cycle(_COLOURS))
        ],
        "labels": labels,
        "relationshipTypes": [_relationship(type_, schema.types[type_]) for type_ in types],
        "palette": {"colors": list(_COLOURS), "currentIndex": len(labels) % len(_COLOURS)},
        "templates": [_template(phrase, next(ids)) for phrase in phrases(dataset)],
        "hiddenRelationshipTypes": list(_HIDDEN_TYPES),
        "hiddenCategories": [],
        "hideUncategorisedData": True,
        "isAuto": False,
        "parentPerspectiveId": False,
        "metadata": {
            "pathSegments": [
                {"source": a, "relationshipType": type_, "target": b} for a, type_, b in segments
            ],
            "indexes": [],
            "stats": {"labels": {}, "relationshipTypes": {}},
        },
    }


def _typed(label: str, properties: dict[str, str]) -> list[Json]:
    return [
        {
            "propertyKey": name,
            "type": label,
            "dataType": _DATA_TYPES.get(re.split("<| NOT", kind)[0], "string"),
        }
        for name, kind in sorted(properties.items())
    ]


def _category(number: int, label: str, typed: list[Json], colour: str) -> Json:
    names = [one["propertyKey"] for one in typed]
    return {
        "id": number,
        "name": label,
        "labels": [label],
        "properties": [
            {"name": name, "exclude": name in _HIDDEN_PROPERTIES, "dataType": one["dataType"]}
            for name, one in zip(names, typed, strict=True)
        ],
        "color": colour,
        "size": 0.5 if label in ("Actor", "Event", "Sequence") else 1,
        "icon": "no-icon",
        "captionKeys": [_CAPTIONS[label] if _CAPTIONS[label] in names else "0_CATEGORY_NAME_CAPTION_KEY"],
    }


def _relationship(type_: str, properties: dict[str, str]) -> Json:
    captions = [name for name in ("weight", "diff", "seconds", "role") if name in properties]
    return {
        "id": type_,
        "name": type_,
        "properties": _typed(type_, properties),
        "color": "#555555" if captions else "#BBBBBB",
        "size": 1,
        "captionKeys": captions[:1] or ["0_REL_TYPE_CAPTION_KEY"],
    }


def _state_rules(states: pd.DataFrame) -> Iterator[Json]:
    """Size by the first measure that varies; colour by community, or else shade by a measure."""

    def varying(names: Sequence[str]) -> list[str]:
        return [name for name in names if name in states and states[name].nunique() > 1][:1]

    for name in varying(_SIZED_BY):
        yield _range_rule(states[name]) | {"applySize": True}
    if "community" in states:
        for community, colour in zip(sorted(states["community"].dropna().unique()), _COLOURS, strict=False):
            chosen = {"condition": "equals", "conditionValue": int(community), "color": colour}
            yield _rule("single", "community_bigint") | chosen | {"applyColor": True}
    else:
        for name in varying(_SHADED_BY):
            yield _range_rule(states[name]) | {"applyColor": True}


def _rule(kind: str, based_on: str) -> Json:
    """Bloom writes every setting of a rule, also those that the rule does not use."""
    return {
        "type": kind,
        "basedOn": based_on,
        "size": 1,
        "minSize": 1,
        "maxSize": 4,
        "color": _COLOURS[0],
        "minColor": "#DEEBF7",
        "midColor": "#6BAED6",
        "maxColor": "#08519C",
        "minPoint": "unprocessed",
        "maxPoint": "unprocessed",
        "applyColor": False,
        "applySize": False,
        "applyCaption": False,
        "captionKeys": ["0_CATEGORY_NAME_CAPTION_KEY"],
        "isTimeZoneConvertEnabled": False,
        "selectedTimeZone": "Z",
        "valuesMapper": [],
        "existingValues": [],
        "rangeValue": None,
    }


def _range_rule(values: "pd.Series[Any]") -> Json:
    low = values.min().item()
    high = values.max().item()
    rule = _rule("range", f"{values.name}_{'bigint' if isinstance(low, int) else 'number'}")
    for end, value in (("min", low), ("max", high)):
        rule |= dict.fromkeys((f"{end}Point", f"{end}SizeValue", f"{end}ColorValue"), str(value))
    between = {"condition": "between", "conditionValue": low, "rangeValue": high}
    return rule | between | {"midColorValue": str((low + high) / 2)}


def _template(phrase: Phrase, stamp: int) -> Json:
    fixed = {"collapsed": False, "suggestionBoolean": False, "cypher": None}
    keys = ("dataType", "suggestionLabel", "suggestionProp")
    return {
        "name": phrase.description,
        "id": f"tmpl:{stamp}",
        "createdAt": stamp,
        "text": phrase.text,
        "cypher": phrase.cypher,
        "isUpdateQuery": None,
        "hasCypherErrors": False,
        "params": [
            {"name": name, **dict(zip(keys, _PARAMETERS[name], strict=True)), **fixed}
            for name in re.findall(r"\$\w+", phrase.text)
        ],
    }
