"""The options with which alerts were asked for on the page. Alerts leave no recipe that would have them."""

import json
from collections.abc import Iterable

from pathloom.cypher.database import Database, Row
from pathloom.cypher.writer import Writer
from pathloom.service.engine.job import DEFAULT_NETWORK, request_digest
from pathloom.service.features.alerts.jobs import WatchOptions

_MEMO = "alerts asked"


def _read(database: Database, dataset: str) -> list[Row]:
    found = database.read("memos/read", dataset=dataset, name=_MEMO)
    return list(json.loads(found[0]["data"])) if found else []


def _digest(network: str) -> str:
    """A memo outlives `forget`, so it may not hold a network's name, which could be a person's."""
    return request_digest("alerts", network, {})


def remember_watch(database: Database, dataset: str, options: WatchOptions) -> None:
    """Earlier options stay listed, since the alerts that they raised stay too."""
    asked = options.model_dump(mode="json", exclude_defaults=True) | {"network": _digest(options.network)}
    if asked not in _read(database, dataset):
        with Writer(database, dataset) as writer:
            data = json.dumps([*_read(database, dataset), asked])
            writer.run("memos/write", dataset=dataset, name=_MEMO, data=data)


def watches(database: Database, dataset: str, networks: Iterable[str]) -> list[Row]:
    """The options of each look for alerts, in the order of asking, unless its network has gone."""
    names = {_digest(name): name for name in (DEFAULT_NETWORK, *networks)}
    asked = _read(database, dataset)
    return [one | {"network": names[one["network"]]} for one in asked if one["network"] in names]
