"""Networks for tests: from the inputs of reference cases, and from sequences written as text."""

import pandas as pd

import pathloom
from support.shared import shared

ROLES = ("actor", "session", "action", "time", "order")
NETWORK_OPTIONS = ("method", "lambda", "direction", "start", "end", "weighted", "scaling", "threshold")


def table_of(source):
    """The input of a reference case, and the options that read it."""
    if "sequences" in source:
        return source["sequences"], {}
    if "columns" in source:
        return pd.DataFrame(source["columns"]), {}
    if source["layout"] != "long":
        return shared(source["file"]), {"layout": source["layout"]}
    table = pd.read_csv(shared(source["file"]), dtype={"session_id": str})
    if "keep_session_id" in source:
        table = table[table["session_id"].isin(source["keep_session_id"])]
    return table, {"time": "none"} | {
        name: source[name] for name in (*ROLES, "gap", "min_length") if name in source
    }


def network_of(case, *names, **options):
    """The network of a reference case, built with the case's parameters of these names."""
    table, reading = table_of(case["source"])
    parameters = {name: value for name, value in case["parameters"].items() if name in names}
    return pathloom.build_network(table, **{**reading, **parameters, **options})


def log_of(*sequences, **columns):
    """A long table with one actor for each text: "AB-C" is A, B, a missing state, C."""
    rows = [
        {
            "actor": number,
            "action": None if state == "-" else state,
            **{k: v[number] for k, v in columns.items()},
        }
        for number, sequence in enumerate(sequences)
        for state in sequence
    ]
    return pd.DataFrame(rows)


def network(*sequences, **options):
    return pathloom.build_network(log_of(*sequences), actor="actor", action="action", **options)


def from_counts(counts, **options):
    """The network with these transition counts, on states s00, s01, …"""
    names = [f"s{number:02d}" for number in range(len(counts))]
    pairs = [
        (names[i], names[j]) for i, row in enumerate(counts) for j, n in enumerate(row) for _ in range(n)
    ]
    return network(*pairs, state_list=names, **options)


def edges(net):
    """{"A>B": weight}"""
    return {f"{a}>{b}": weight for a, b, weight in net.to_frame()[["source", "target", "weight"]].to_numpy()}
