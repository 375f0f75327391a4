"""Who did what in a network: its Sequence nodes, VISITED relationships and chains of Event nodes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from pathloom.cypher.database import Row, Transaction
from pathloom.cypher.networks import Owner
from pathloom.cypher.sessions import epoch
from pathloom.cypher.writer import Writer


def expand(tx: Transaction, owner: Owner, batches: Iterable[Row], timezone: str) -> None:
    """Write sequences and visits in this transaction: see `expansion/sequences.cypher`."""
    own = {"handle": owner.handle, "dataset": owner.properties["dataset"], "epoch": epoch(timezone)}
    for batch in batches:
        tx.run("expansion/sequences", **own, **batch)


def expand_in_batches(writer: Writer, owner: Owner, batches: Iterable[Row], timezone: str) -> None:
    """One transaction a batch. `expanded` turns true after the last; short of that, a sweep undoes them."""
    writer.run("expansion/begin", handle=owner.handle)
    for batch in batches:
        writer.write(partial(expand, owner=owner, batches=[batch], timezone=timezone))
    writer.run("expansion/finish", handle=owner.handle)


def chain_events(tx: Transaction, owner: Owner, chosen: Mapping[str, Sequence[int]]) -> None:
    """Replace the network's Event nodes by those of some sequences, given by actor and index."""
    tx.run("expansion/unchain", handle=owner.handle)
    tx.run("expansion/chain", handle=owner.handle, chosen=[list(pair) for pair in chosen.items()])
