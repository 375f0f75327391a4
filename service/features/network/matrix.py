"""Store a network that is given as a matrix, and show it in the report.

The matrix is among the network's options, so it is made again from them whenever it is stale.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pathloom.analyses.core.arrays import divide
from pathloom.analyses.network.matrix import MatrixNetwork, network_of_matrix
from pathloom.cypher.datasets import check_name, find_dataset, publish
from pathloom.cypher.networks import Graph, check_network_name
from pathloom.cypher.writer import Writer
from pathloom.errors import InputError
from pathloom.loaders.common.account import FileAccount, LoadReport
from pathloom.loaders.matrices.read import read_matrix
from pathloom.loaders.tables.options import SavedOptions
from pathloom.service.engine.computing import run_on
from pathloom.service.engine.context import Context, New, Outcome, Snapshot, findings_of
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.engine.revision import Revision, on_one_revision
from pathloom.service.features.catalog import job_named
from pathloom.service.features.network.build import already_stored
from pathloom.service.features.network.matrix_jobs import LoadMatrixOptions, StoredMatrixOptions
from pathloom.service.privacy.view import View
from pathloom.service.report.section import Figure, Part, Section, Table, columns


def load(context: Context, sources: Sequence[Any], options: LoadMatrixOptions) -> LoadReport:
    """Read the matrix, create the dataset if need be, and run the job `matrix`."""
    if len(sources) != 1:
        raise InputError(
            f"A network is made from one matrix; got {len(sources)}. Load each under its own name."
        )
    matrix, initial = read_matrix(sources[0], options.only(SavedOptions))
    given = options.model_dump(include=set(StoredMatrixOptions.model_fields))
    given |= {"matrix": matrix, "initial": options.initial or initial}
    stored = StoredMatrixOptions(**given)
    network = network_of_matrix(stored)  # a mistake is refused before there is a dataset
    check_network_name(stored.name)
    with Writer(context.database, check_name("dataset", context.dataset)) as writer:
        if find_dataset(context.database, context.dataset) is None:
            writer.write(lambda tx: publish(tx, context.dataset, {}, []))

    def store(revision: Revision) -> bool:
        """Whether the network is new or has changed."""
        earlier = {one.name: one.properties.get("options") for one in revision.stored}
        run_on(revision, job_named("matrix"), stored, DEFAULT_NETWORK)
        return earlier.get(stored.name) != stored.model_dump_json()

    changed = on_one_revision(context, store)
    rows = len(network.states)
    name = Path(sources[0]).name if isinstance(sources[0], str | os.PathLike) else "the matrix"
    no_rows = pd.DataFrame(columns=["row", "reason"])
    account = FileAccount(name, "matrix", "", rows, rows * changed, rows * (not changed), no_rows)
    remark = f"{stored.name}: {network.headline()}"
    return LoadReport(context.dataset, (account,), changed, remarks=(remark,), notes=network.notes)


def run(snapshot: Snapshot, options: StoredMatrixOptions) -> Outcome[MatrixNetwork]:
    """A network that is stored with this very matrix is left as it is, with its results."""
    network = network_of_matrix(options)
    name = check_network_name(options.name)
    if any(
        other.family == name and other.properties["job"] != "matrix"
        for other in snapshot.stored_networks.values()
    ):
        raise InputError(f"{name!r} is the name of another kind of network. Choose another name.")
    if already_stored(snapshot, [name], options):
        return Outcome(network)
    values = {
        "job": "matrix",
        "options": options.model_dump_json(),
        "estimator": network.estimator.options.model_dump_json(),
        "method": network.method,
        "directed": True,
        "expanded": False,
        "n_states": len(network.states),
        "actors": options.actors,
    }
    states = network.state_frame(initial=network.initial).assign(actors=options.actors)
    edges = network.edge_frame(distance=divide(1.0, network.weights, empty=0.0), count=network.counts)
    graph = Graph(name, values, states, edges.assign(actors=options.actors))
    return Outcome(network, new=[New(graph, [findings_of("matrix", network, options)])])


def section(view: View) -> Section | None:
    from pathloom.analyses.core.heatmap import draw_heatmap
    from pathloom.analyses.network.plots import draw_network

    if "matrix" not in view.runs:
        return None
    edges = columns(view.edges, "source", "target", "weight")
    order = view.states["state"].tolist()
    states = view.states.drop(columns="community", errors="ignore")
    parts: list[Part] = [
        Figure(draw_network(states, view.edges), "The network that was given as a matrix."),
        Figure(
            draw_heatmap(edges, "weight", label="Weight", row_order=order, column_order=order),
            "The same weights, with the source in the row.",
        ),
        Table("edges", edges.sort_values("weight", ascending=False), title="The heaviest edges"),
    ]
    weights = "each row divided by its sum" if view["method"] == "relative" else "its numbers as they were"
    return Section(
        "The network", parts, view.notes("matrix"), f"The network was a given matrix, with {weights}."
    )
