"""The block model of contacts: how it is stored, and how a report shows it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pathloom.analyses.contacts.adjacency import Adjacency
from pathloom.analyses.contacts.fit import fit_blocks
from pathloom.analyses.contacts.model import BlockModel, describe_choice
from pathloom.analyses.core.parallel import spread
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.contacts import Contacts
from pathloom.cypher.contacts import senders
from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import check_name
from pathloom.cypher.findings import Links, Nodes
from pathloom.cypher.networks import Graph
from pathloom.cypher.views import read_links
from pathloom.errors import InputError
from pathloom.loaders.contacts.stored import Records, pull_records, shards
from pathloom.notes import Note
from pathloom.service.engine.context import New, Outcome, Snapshot, findings_of
from pathloom.service.engine.workers import Address
from pathloom.service.features.contacts.load import last_reading
from pathloom.service.features.contacts.options import ExpsbmOptions
from pathloom.service.privacy.view import View
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.section import Figure, Part, Section, Table, columns
from pathloom.service.report.wording import people

_LEAST_IN_BIN = 5
"""The stored picture of who met whom pools at least this many actors in a bin, so it shows no person."""
_MOST_BINS = 100
_CENSORED = {
    "last": "its last segment",
    "both": "its first and last segments",
    "none": "none of its segments",
}


def _pull_shard(source: tuple[Address, str, str], ids: list[str]) -> Records:
    address, dataset, layout = source
    return pull_records(address.connect(), dataset, layout, ids)


def _pull_parts(database: Database, dataset: Row) -> tuple[list[str], list[Records]]:
    """The ids of all the dataset's actors, and its records of contacts in parts."""
    known = senders(database, dataset["name"])
    if not any(known["pairs"]):
        raise InputError(f"{dataset['name']!r} holds no contacts. Add some with `pathloom load-contacts`.")
    source = (Address.of(database), dataset["name"], dataset["contact_layout"])
    parts = spread(_pull_shard, source, shards(known["ids"], known["pairs"]), "Pulling contacts")
    return known["ids"], list(parts)


def _pull(snapshot: Snapshot, *, everyone: bool) -> tuple[Contacts, int]:
    """The stored contacts, and how many of the dataset's actors they leave out."""
    ids, parts = snapshot.read(_pull_parts)
    records = Records.joined(parts, ids if everyone else ())
    layout = snapshot.dataset["contact_layout"]
    contacts = records.to_contacts(layout, last_reading(snapshot.dataset)["timezone"])
    return contacts, len(ids) - len(contacts.actors)


def run(snapshot: Snapshot, options: ExpsbmOptions) -> Outcome[BlockModel]:
    name = check_name("model", options.name)
    contacts, absent = _pull(snapshot, everyone=options.everyone)
    model = fit_blocks(contacts, options, options.k or options.k_max, select=options.k is None)
    if absent:
        note = Note(
            "{actors} in no record of a contact. Set everyone to classify them too.",
            actors=counted(absent, "actor is", "actors are"),
        )
        model = replace(model, notes=(*model.notes, note))
    values = {
        "job": "expsbm",
        "options": options.model_dump_json(),
        "method": "expsbm",
        "directed": options.directed,
        "actors": len(model.actors),
    }
    curve = model.curve_frame()
    found = model.facts() | {f"{name}_by_k": curve[name].tolist() for name in curve.columns.drop("k")}
    found |= {"k_tried": curve["k"].tolist(), "elbo_trace": model.elbo_trace}
    findings = findings_of(
        "expsbm", model, options, values=found, nodes=[_block_nodes(model), _adjacency_node(model)]
    )
    return Outcome(model, new=[New(Graph(name, values, kind="Model"), [findings])])


def _block_nodes(model: BlockModel) -> Nodes:
    members = pd.DataFrame({"node": model.labels - 1, "end": model.actors, "probability": model.probability})
    rates = model.rate_frame()
    rates = rates.assign(node=rates.pop("source") - 1, end=rates.pop("target") - 1)
    return Nodes(
        "Block", model.block_frame(), [Links("MEMBER_OF", "actor", members), Links("RATE", "node", rates)]
    )


def _adjacency_node(model: BlockModel) -> Nodes:
    binned = model.adjacency(_LEAST_IN_BIN, _MOST_BINS).coarsened(_LEAST_IN_BIN)
    lists = {
        "bin_blocks": binned.blocks,
        "bin_actors": binned.actors,
        "met": binned.met.astype(np.int64).ravel(),
    }
    return Nodes("Adjacency", pd.DataFrame([{name: values.tolist() for name, values in lists.items()}]))


def section(view: View) -> Section | None:
    from pathloom.analyses.contacts.plots import draw_adjacency, draw_icl, draw_rates

    if (last_run := view.runs.get("expsbm")) is None:
        return None
    sizes = columns(view.nodes("Block"), "block", "actors", "share", "mean_probability")
    rates, hidden_rates = _stored_rates(view, set(sizes["block"]))
    how = describe_choice(view["selected"], view["at_boundary"], max(view["k_tried"]))
    occupied = counted(view["n_occupied"], "block")
    text = f"{view['actors']:,} actors fall into {occupied}. The number of blocks was {how}."
    if (hidden := view["n_occupied"] - np.count_nonzero(sizes["actors"])) > 0:
        text += f" Left out, as they have fewer than {view.min_actors} actors: {hidden} of the blocks."
    if hidden_rates:
        text += (
            f" The rates of {counted(hidden_rates, 'pair')} of blocks rest on too few actors, "
            "and are left out."
        )
    parts: list[Part] = [
        text,
        Table("blocks", sizes, title="The blocks and their sizes"),
        Figure(
            draw_rates(rates, view["time_unit"], directed=view["directed"]),
            "How long two actors of these blocks stay in contact, and how long they stay apart.",
        ),
        Table("rates", rates, shown=0, title="Time in and out of contact, for each pair of blocks"),
        Figure(
            draw_adjacency(_stored_adjacency(view)), "Who met whom. Each cell is two small groups of actors."
        ),
    ]
    if len(view["k_tried"]) > 1:
        curve = {"k": view["k_tried"], "icl": view["icl_by_k"], "elbo": view["elbo_by_k"]}
        if view["adjusted_icl_by_k"]:
            curve["adjusted_icl"] = view["adjusted_icl_by_k"]
        table = Table("icl", pd.DataFrame(curve), shown=0, title="The fit at each number of blocks")
        parts += [Figure(draw_icl(table.frame, view["k"]), "The best fit at each number of blocks."), table]
    method = (
        f"{'A directed' if view['directed'] else 'An undirected'} exponential stochastic block model "
        f"(Rastelli and Fop, 2019) with {counted(view['k'], 'block')} ({how}) was fitted by variational "
        f"EM from the best of its starts ({', '.join(last_run['option_starts'])}; seed {last_run['seed']}). "
        f"Each pair had {_CENSORED[last_run['option_censoring']]} treated as censored."
    )
    if last_run["option_max_gap"]:
        method += f" Pauses of up to {last_run['option_max_gap']:g} seconds counted as contact."
    if view["selected"] and (view["dispersion"] or 1) > 1:
        method += f" ICL divided the likelihood by {view['dispersion']:.3g}, for the pairs' overdispersion."
    if last_run["option_window"]:
        method += (
            f" Only the time in {counted(len(last_run['option_window']), 'window')} of observation counted."
        )
    if last_run.get("option_duration"):
        method += (
            f" Pairs that were not listed counted as apart for {last_run['option_duration']:g} units of time."
        )
    return Section("Blocks of contact", parts, view.notes("expsbm"), method, [_found(view)])


def _found(view: View) -> Candidate:
    everyone = people(view["actors"])
    if view["n_occupied"] < 2:
        text = f"The {everyone} were not found to fall into groups by how they meet."
        return Candidate(Rank.NOTHING_CLEAR, "expsbm", text, "Groups that differ little could be missed.")
    groups = f"{view['n_occupied']} groups (blocks), by whom they meet and for how long"
    if not view["selected"]:
        trust = "That number of groups was asked for, so it does not show that there are so many."
        return Candidate(Rank.DESCRIPTION, "expsbm", f"The {everyone} were sorted into {groups}.", trust)
    trust = "That number of groups fitted best among those tried. It is a model's summary, and not a test."
    if view["at_boundary"]:
        trust += " It was also the largest that was tried, so there may be more."
    return Candidate(Rank.STRUCTURE, "expsbm", f"The {everyone} fall into {groups}.", trust)


def _stored_rates(view: View, shown: set[int]) -> tuple[pd.DataFrame, int]:
    """The rates between the shown blocks, and how many are blanked because too few actors lie behind them."""
    numbers = ["mean_on", "mean_off", "share_on", "mu", "nu", "actors"]
    rates = columns(read_links(view.database, view.stored_network, "RATE"), "source", "target", *numbers)
    rates[["source", "target"]] += 1
    rates = rates[rates[["source", "target"]].isin(shown).all(axis=1)].sort_values(["source", "target"])
    few = rates["actors"].between(1, view.min_actors - 1)
    return rates.assign(**{name: rates[name].mask(few) for name in numbers}), int(few.sum())


def _stored_adjacency(view: View) -> Adjacency:
    stored = view.nodes("Adjacency").iloc[0]
    blocks, actors = (np.array(stored[name], dtype=np.int64) for name in ("bin_blocks", "bin_actors"))
    met = np.array(stored["met"], dtype=np.float64).reshape(len(blocks), len(blocks))
    return Adjacency(blocks, actors, met).coarsened(view.min_actors)
