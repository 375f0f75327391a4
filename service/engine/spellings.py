"""The other ways in which people give an option, turned into the one that is declared."""

import os
from collections.abc import Mapping
from typing import Any

from pathloom.errors import InputError

SYNONYMS = {"layout": "format", "group": "by", "lambda": "lambda_"}
_STATE_MAPS = ("states", "node_types")
_MATRICES = ("matrix", "costs")
TABLE_OPTIONS = (*_STATE_MAPS, *_MATRICES, "initial")
"""Options that hold a mapping, which may be given as the path of a table."""


def spelled_out(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options under their declared names, with any table that is given as a path read into a mapping."""
    for synonym, name in SYNONYMS.items():
        if synonym in options and name in options:
            raise InputError(f"{synonym} is another word for {name}. Give one of them.")
    plain = {SYNONYMS.get(name, name): value for name, value in options.items()}
    if isinstance(plain.get("states"), list | tuple):
        if plain.get("state_list"):
            raise InputError("A list in states is another way to give state_list. Give one of them.")
        plain["state_list"] = plain.pop("states")
    if plain.get("format") in ("one-hot", "one_hot"):
        plain["format"] = "onehot"
    for name in _STATE_MAPS:
        if isinstance(plain.get(name), str | os.PathLike):
            from pathloom.loaders.events.state_map import read_state_map

            plain[name] = read_state_map(plain[name])
    if not plain.keys().isdisjoint((*_MATRICES, "initial")):
        plain |= _read_numbers(plain)
    return plain


def _read_numbers(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are tables of numbers, as mappings. A matrix may bring its own column `initial`."""
    from pathloom.loaders.matrices.read import read_initial, read_matrix

    found: dict[str, Any] = {}
    if options.get("costs") is not None:
        found["costs"] = read_matrix(options["costs"])[0]
    if options.get("matrix") is not None:
        found["matrix"], initial = read_matrix(options["matrix"])
        found["initial"] = options.get("initial") or initial
    if isinstance(options.get("initial"), str | os.PathLike):
        found["initial"] = read_initial(options["initial"])
    return found
