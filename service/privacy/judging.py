"""Rule on the networks, comparisons and models of a dataset that the gate has not yet seen."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from pathloom.analyses.core.arrays import Bools
from pathloom.analyses.markov.graph import ARROW
from pathloom.cypher import privacy as stored
from pathloom.cypher.database import Database, Row, Transaction
from pathloom.cypher.networks import StoredNetwork, list_stored_networks
from pathloom.cypher.views import read_graph, read_graphs
from pathloom.cypher.writer import Writer
from pathloom.service.engine.job import DEFAULT_NETWORK
from pathloom.service.privacy.counts import edge_keys
from pathloom.service.privacy.differences import few_apart
from pathloom.service.privacy.footprints import Footprint, Keys, keys_of
from pathloom.service.privacy.names import People, is_by_actor, people_of
from pathloom.service.privacy.rows import ACTOR_COUNTS, enough_actors
from pathloom.service.privacy.rule import Reader
from pathloom.service.privacy.rulings import UNNAMED, Reason, Ruling
from pathloom.service.privacy.suppression import COVER
from pathloom.service.privacy.tables import Guess, Label, Table

Edge = tuple[str, str]


@dataclass(frozen=True, eq=False)
class _StoredResult:
    """A stored network, comparison or model, with what the gate reads of it, each read once."""

    database: Database
    stored_network: StoredNetwork

    def __getitem__(self, name: str) -> object:
        return self.stored_network.properties.get(name)

    @cached_property
    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Its states and its edges."""
        return read_graph(self.database, self.stored_network)

    @cached_property
    def grounds(self) -> Row:
        return stored.read_grounds(self.database, [self.stored_network])[0]

    @property
    def edges(self) -> list[Edge]:
        return list(zip(self.frames[1]["source"], self.frames[1]["target"], strict=True))

    @property
    def directed(self) -> bool:
        return self["directed"] is not False

    @property
    def has_memory(self) -> bool:
        """Whether it is a network with memory, whose states are paths through another network."""
        return "last_state" in self.frames[0]

    @cached_property
    def state_keys(self) -> Keys:
        return keys_of(self.frames[0]["state"])

    @cached_property
    def edge_keys(self) -> Keys:
        edges = self.frames[1]
        return edge_keys(keys_of(edges["source"]), keys_of(edges["target"]), directed=self.directed)


def judge(writer: Writer, min_actors: int) -> None:
    """Store a ruling for each result that has none, and record the tables that readers may now have."""
    database = writer.database
    stored_networks = list_stored_networks(database, writer.dataset)
    found = stored.read_rulings(database, stored_networks, min_actors)
    if len(found) == len(stored_networks):
        return
    gatekeeper = _Gatekeeper(
        database,
        writer.dataset,
        stored_networks,
        {name: Ruling.of(found[name]) for name in found},
        min_actors,
    )
    waiting = [gatekeeper.cases[network.name] for network in stored_networks if network.name not in found]
    for family in _families_in_order(waiting):
        _read_together(database, family)
        gatekeeper.rule_on(family)
    rulings = {
        case.stored_network.handle: gatekeeper.rulings[case.stored_network.name].properties()
        for case in waiting
    }
    records = gatekeeper.new_records()

    def store(tx: Transaction) -> None:
        stored.store_shown(tx, writer.dataset, min_actors, records)
        stored.store_rulings(tx, min_actors, rulings)

    writer.write(store)


def _read_together(database: Database, family: Sequence[_StoredResult]) -> None:
    """Fill what each result would read for itself, with two statements for them all."""
    networks = [case.stored_network for case in family]
    read = zip(family, read_graphs(database, networks), stored.read_grounds(database, networks), strict=True)
    for case, frames, grounds in read:
        vars(case).update(frames=frames, grounds=grounds)


def _families_in_order(cases: Sequence[_StoredResult]) -> list[list[_StoredResult]]:
    """The results in families, in the order of judging. A family is a split's groups, or one result.

    Of two results that cannot both be shown, the earlier is. So the default network comes first, then the
    larger ones, and each result comes after those that it is made from.
    """
    families = defaultdict(list)
    for case in cases:
        stored_network = case.stored_network
        split = case["split"] if stored_network.kind == "Network" else None
        families[stored_network.kind, bool(split), split or stored_network.name, case["method"]].append(case)

    def place(family: list[_StoredResult]) -> tuple[object, ...]:
        first = family[0].stored_network
        events = sum(case.stored_network.properties.get("events", 0) for case in family)
        return first.kind != "Network", first.derived, first.name != DEFAULT_NETWORK, -events, len(family)

    return sorted(families.values(), key=place)


class _Gatekeeper:
    """Makes the rulings on one dataset, given the earlier rulings and all that has been shown."""

    def __init__(
        self,
        database: Database,
        dataset: str,
        stored_networks: Sequence[StoredNetwork],
        rulings: dict[str, Ruling],
        min_actors: int,
    ) -> None:
        self.cases = {network.name: _StoredResult(database, network) for network in stored_networks}
        self.rulings = rulings
        self.min_actors = min_actors
        self.people: People = people_of(database, dataset)
        self.reader = Reader(min_actors, stored={network.properties["stamp"] for network in stored_networks})
        self.shown_under_other_limits: list[Table] = []
        """The tables that were shown under another `min_actors`."""
        records = stored.read_shown(database, dataset, ["table", "rest"]) if min_actors > 1 else []
        for record in records:
            table = Table.from_bytes(record["data"])
            if record["min_actors"] != min_actors:
                self.shown_under_other_limits.append(table)
            elif record["kind"] == "rest":
                self.reader.rests.append(table)
            else:
                self.reader.known.append(table)
        self.remembered = {*self.reader.known, *self.reader.rests}

    def new_records(self) -> list[Row]:
        """The tables that readers have gained by these rulings, as records for `store_shown`."""
        return [
            {
                "kind": kind,
                "name": table.label.name,
                "revision": table.label.revision,
                "data": table.to_bytes(),
            }
            for kind, tables in (("table", self.reader.known), ("rest", self.reader.rests))
            for table in tables
            if table not in self.remembered
        ]

    def rule_on(self, family: list[_StoredResult]) -> None:
        for case in family:
            self.rulings[case.stored_network.name] = self._first_ruling(case)
        case = family[0]
        if self.min_actors == 1 or case.stored_network.kind == "Model":
            return
        if case.stored_network.kind == "Network":
            self._rule_on_networks(family)
        elif not case.grounds["sides"] and not self.rulings[case.stored_network.name].reason:
            self._rule_on_periods(case)

    def _first_ruling(self, case: _StoredResult) -> Ruling:
        """The ruling that follows from a result's size, names and sources, before any subtraction."""
        if reason := self._direct_reason(case) or self._inherited_reason(case):
            return Ruling(reason)
        states = [state for state in case.frames[0]["state"] if self.people.named_in(state)]
        filters = [
            one for one in case.stored_network.properties.get("filter", ()) if self.people.named_in(one)
        ]
        ruling = Ruling(personal=[*states, *filters], states=states)
        for source in self._sources(case):
            if case.has_memory or case.stored_network.kind == "Comparison":
                ruling = _also_withholding(ruling, *self._inherited_cells(case, source))
        return ruling

    def _direct_reason(self, case: _StoredResult) -> Reason | None:
        """Why a result is withheld whole on account of its own size or name, if it is."""
        properties = case.stored_network.properties
        counts = [properties[name] for name in ACTOR_COUNTS if name in properties]
        labels = [properties[name] for name in ("name", "group", "group_a", "group_b") if name in properties]
        if properties.get("course", "").isdecimal() and properties["course"] == properties.get("group"):
            labels = [case.stored_network.family]  # course 10234 is not named for user 10234
        if not counts:
            return "uncounted"
        if min(counts) < self.min_actors:
            return "few"
        if is_by_actor(case.stored_network) or any(map(self.people.named_in, labels)):
            return "person"
        return None

    def _sources(self, case: _StoredResult) -> list[_StoredResult]:
        """The stored networks that it compares, or the one that it derives from."""
        if case.stored_network.kind == "Comparison":
            names = [side["name"] for side in case.grounds["sides"] if not side["rebuilt"]]
        else:
            names = [case["derived_from"]] if case.stored_network.derived else []
        return [self.cases[name] for name in names if name in self.cases]

    def _inherited_reason(self, case: _StoredResult) -> Reason | None:
        """Why a result is withheld whole on account of the networks that it is made from, if it is."""
        sources = self._sources(case)
        reasons = [
            self.rulings.get(source.stored_network.name, Ruling("unjudged")).reason for source in sources
        ]
        if found := sorted(filter(None, reasons), key=lambda reason: reason not in UNNAMED):
            return found[0]
        if case.stored_network.kind == "Comparison" and case["job"] != "changes" and self.min_actors > 1:
            return "outdated" if len(sources) < max(2, len(case.grounds["sides"])) else None
        return None

    def _inherited_cells(self, case: _StoredResult, source: _StoredResult) -> tuple[list[str], list[Edge]]:
        """The states and edges of a result that would reveal one which its source withholds."""
        ruling = self.rulings[source.stored_network.name]
        states, edges = source.frames
        used = states[states["actors"] > 0]
        hidden = {*ruling.states, *used["state"][~enough_actors(used, self.min_actors)]}
        few = edges[~enough_actors(edges, self.min_actors)]
        steps = {
            *zip(ruling.sources, ruling.targets, strict=True),
            *zip(few["source"], few["target"], strict=True),
        }
        if not source.directed:
            steps |= {(target, origin) for origin, target in steps}
        names = case.frames[0]["state"]
        if not case.has_memory:
            return [state for state in names if state in hidden], [
                edge for edge in case.edges if edge in steps
            ]
        paths = {state: _path(state) for state in names}
        last = dict(zip(names, case.frames[0]["last_state"], strict=True))
        return (
            [
                state
                for state, path in paths.items()
                if hidden.intersection(path) or steps.intersection(pairwise(path))
            ],
            [(origin, target) for origin, target in case.edges if (last[origin], last[target]) in steps],
        )

    def _rule_on_networks(self, family: list[_StoredResult]) -> None:
        filled = [case for case in family if case["actors"]]
        tables = {case: next(self._tables(case)) for case in filled}
        for case, table in tables.items():
            if not self.rulings[case.stored_network.name].reason and (
                other := self._near_copies_shown(table)
            ):
                self._withhold(case, _reason(table, other))
        passed = [case for case in filled if not self.rulings[case.stored_network.name].reason]
        verdict = self.reader.offer(
            [tables[case] for case in passed],
            left_out=[tables[case] for case in filled if case not in passed],
            unnamed=keys_of(
                [label for case in passed for label in self.rulings[case.stored_network.name].personal]
            ),
        )
        for case in passed:
            table = tables[case]
            if table in verdict.withheld:
                self._withhold(case, _reason(table, verdict.withheld[table]))
            else:
                ruling = self._with_statuses(case, [table])
                self.rulings[case.stored_network.name] = replace(
                    ruling, overlapping=table in verdict.overlapping
                )

    def _withhold(self, case: _StoredResult, reason: Reason) -> None:
        """The ruling keeps the states that name a person, as a course's page may yet show rounded shares."""
        name = case.stored_network.name
        self.rulings[name] = replace(self.rulings[name], reason=reason)

    def _rule_on_periods(self, case: _StoredResult) -> None:
        """Rule on a comparison that stores both of its sides itself. Neither is shown without the other."""
        tables = list(self._tables(case))
        trial = replace(self.reader, known=[*self.reader.known], rests=[*self.reader.rests])
        verdict = trial.offer(tables, unnamed=keys_of(self.rulings[case.stored_network.name].personal))
        blamed = [other for table in tables for other in self._near_copies_shown(table)]
        if verdict.withheld or blamed:
            blamed += [other for others in verdict.withheld.values() for other in others]
            self.rulings[case.stored_network.name] = Ruling(_reason(tables[0], blamed))
        else:
            self.reader = trial
            self.rulings[case.stored_network.name] = self._with_statuses(case, tables)

    def _near_copies_shown(self, table: Table) -> list[Table]:
        """The tables shown under another `min_actors` that differ from this one in only a few people."""
        others = (other for other in self.shown_under_other_limits if not other.guess and not table.guess)
        return [other for other in others if few_apart(table, other, self.min_actors)]

    def _tables(self, case: _StoredResult) -> Iterator[Table]:
        """The tables of counts of a result: one for a network, and one for each side of a comparison."""
        properties = case.stored_network.properties
        sides = [""] if case.stored_network.kind == "Network" else ["_a", "_b"]
        split = (
            properties.get("split", "") if case.stored_network.kind == "Network" else case.stored_network.name
        )
        footprints = case.grounds["footprints"]
        for number, side in enumerate(sides):
            label = Label(
                case.stored_network.name + side, case.grounds["revision"], split, properties["stamp"]
            )
            if footprints:
                table = Table.of_footprint(label, Footprint.from_bytes(footprints[number]))
            else:
                states, edges = (
                    frame.rename(columns={f"actors{side}": "actors", f"count{side}": "count"})
                    for frame in case.frames
                )
                if case["signed"]:  # correlations do not add up
                    states = states[:0]
                    edges = edges[:0]
                guess = Guess(properties[f"actors{side}"], properties.get("filter", []), bool(case["signed"]))
                how = " ".join(str(case[name]) for name in ("edge_type", "method", "gap", "order"))
                table = Table.guessed(
                    label,
                    guess,
                    (states, edges),
                    counting=how,
                    directed=case.directed,
                    min_actors=self.min_actors,
                )
            ruling = self.rulings[case.stored_network.name]
            edge_ends = keys_of(ruling.sources), keys_of(ruling.targets)
            table.barred = np.append(keys_of(ruling.states), edge_keys(*edge_ends, directed=case.directed))
            if "actors_both" in case.frames[1]:
                few = case.frames[1]["actors_both"].between(1, self.min_actors - 1).to_numpy()
                table.barred = np.append(table.barred, case.edge_keys[few])
            table.absent = np.setdiff1d(table.steps.cells, case.edge_keys)
            yield table

    def _with_statuses(self, case: _StoredResult, tables: Sequence[Table]) -> Ruling:
        """A result's ruling, with the states and edges that were withheld from its judged tables."""
        states, edges = case.frames
        hidden_states = np.zeros(len(states), dtype=bool)
        hidden_edges = np.zeros(len(edges), dtype=bool)
        for table in tables:
            hidden_states |= np.isin(case.state_keys, table.visits.cells[table.state_statuses >= COVER])
            hidden_edges |= np.isin(case.edge_keys, table.steps.cells[table.edge_statuses >= COVER])
        shown: Bools = ~hidden_states & enough_actors(states, self.min_actors)
        further = edges[hidden_edges & enough_actors(edges, self.min_actors)]
        ruling = _also_withholding(
            self.rulings[case.stored_network.name],
            states["state"][hidden_states & enough_actors(states, self.min_actors)].tolist(),
            list(zip(further["source"], further["target"], strict=True)),
        )
        if hidden_states.any() and "count" in states and not case.has_memory:
            return replace(ruling, events=int(states["count"][shown].sum()))
        return ruling


def _also_withholding(ruling: Ruling, states: Sequence[str], edges: Sequence[Edge]) -> Ruling:
    """A copy of a ruling that also withholds these states and edges."""
    pairs = sorted({*zip(ruling.sources, ruling.targets, strict=True), *edges})
    return replace(
        ruling,
        states=sorted({*ruling.states, *states}),
        sources=[source for source, _ in pairs],
        targets=[target for _, target in pairs],
    )


def _reason(table: Table, blamed: Sequence[Table]) -> Reason:
    """The reason for withholding a table: "edition" if an older table is to blame, else "subtraction"."""
    return (
        "edition" if any(other.label.revision < table.label.revision for other in blamed) else "subtraction"
    )


def _path(name: str) -> list[str]:
    """The states in the name of a path. One that holds an arrow or a quote is written as JSON."""
    states = []
    while name:
        if name.startswith('"'):
            state, end = json.JSONDecoder().raw_decode(name)
            name = name[end:].removeprefix(ARROW)
        else:
            state, _, name = name.partition(ARROW)
        states.append(state)
    return states
