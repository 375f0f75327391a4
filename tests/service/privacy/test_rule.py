"""The pure rule, against a reader who knows which cells are not zero and solves every sum exactly.

The reader's counts come from the log by pandas, and its algebra is dense, so it shares no code with the rule.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import null_space

from pathloom.service.privacy.counts import edge_keys
from pathloom.service.privacy.footprints import Footprint, keys_of
from pathloom.service.privacy.rows import enough_actors, safe_parts
from pathloom.service.privacy.rule import Reader
from pathloom.service.privacy.suppression import OPEN
from pathloom.service.privacy.tables import Label, Table
from support.people import LEAST, networks_of, steps_of, walks

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")


def tables_of(log, name="default", revision=1, **options):
    """By group, or under None."""
    tables = {}
    for group, network in networks_of(log, **options).items():
        footprint = Footprint.from_bytes(Footprint.of(network).to_bytes())
        label = Label(f"{name}/{group}" if group else name, revision, name if group else "")
        tables[group] = Table.of_footprint(label, footprint)
    return tables


def offer(reader, log, name="default", revision=1, **options):
    """The tables that pass. Memory goes through its stored form, as it does between two reports."""
    tables = tables_of(log, name, revision, **options)
    verdict = reader.offer(list(tables.values()))
    reader.known = [Table.from_bytes(table.to_bytes()) for table in reader.known]
    reader.rests = [Table.from_bytes(table.to_bytes()) for table in reader.rests]
    return {group: table for group, table in tables.items() if table not in verdict.withheld}


def shown_cells(table, log):
    states = sorted(set(log["action"]))
    keys = dict(zip(states, keys_of(states), strict=True))
    open_states = set(table.visits.cells[table.state_statuses <= OPEN])
    open_edges = set(table.steps.cells[table.edge_statuses <= OPEN])
    pairs = [(a, b) for a in states for b in states]
    ends = (np.array([keys[pair[end]] for pair in pairs]) for end in (0, 1))
    edges = {
        pair for pair, key in zip(pairs, edge_keys(*ends, directed=True), strict=True) if key in open_edges
    }
    return {state for state in states if keys[state] in open_states}, edges


def what_follows(log, shown):
    """The withheld edges of few actors whose counts are the same in every solution of the reader's sums."""
    steps = steps_of(log)
    by_group = steps.groupby(["group", "source", "target"])["actor"].nunique().to_dict()
    whole = {(None, *edge): n for edge, n in steps.groupby(["source", "target"])["actor"].nunique().items()}
    actors = by_group | whole
    unknown = [cell for cell in actors if cell[0] not in shown or cell[1:] not in shown[cell[0]][1]]
    sums = [[(-1 if cell[0] is None else 1) * (cell[1:] == edge[1:]) for cell in unknown] for edge in whole]
    for group, (states, _) in shown.items():
        for state in states:
            for end in (1, 2):
                if sum(cell[0] == group and cell[end] == state for cell in actors) > 1:
                    sums.append([cell[0] == group and cell[end] == state for cell in unknown])
    if not unknown:
        return []
    free = np.abs(null_space(np.array(sums, dtype=float))).sum(axis=1)
    named = shown[None][0]
    return [
        cell
        for cell, freedom in zip(unknown, free, strict=True)
        if freedom < 1e-9 and actors[cell] < LEAST and named.issuperset(cell[1:])
    ]


@pytest.mark.parametrize("seed", range(20))
def test_no_count_of_a_few_follows_from_rows_columns_and_groups(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 2, 4, 6, 9, 15, 30, 40], rng.integers(2, 5))
    log = walks({"G0": 30} | {f"G{n + 1}": size for n, size in enumerate(sizes)}, rng, states=7, skew=0.5)
    reader = Reader(LEAST)
    tables = offer(reader, log) | offer(reader, log, "by", by="group")
    shown = {group: shown_cells(table, log) for group, table in tables.items()}
    assert what_follows(log, shown) == []

    steps = steps_of(log)
    for rows, cell, part in ((log, ["action"], 0), (steps, ["source", "target"], 1)):
        for key, own in rows.groupby(cell):
            key = key if part else key[0]
            left = own[[g not in shown or key not in shown[g][part] for g in own["group"]]]
            if key in shown[None][part]:
                assert not 0 < left["actor"].nunique() < LEAST, key
            for group, theirs in own.groupby("group"):
                if group in shown and key in shown[group][part]:
                    assert theirs["actor"].nunique() >= LEAST


def sparse_groups(seed):
    rng = np.random.default_rng(seed)
    return walks({"A": 40, "B": 60}, rng, states=rng.integers(6, 10), length=60, skew=0.2)


@pytest.mark.parametrize("whole_first", [True, False])
def test_sparse_tables_give_nobody_away_and_keep_most_of_their_edges(whole_first):
    kept = []
    for seed in (*range(6), 11, 30, 37, 54):  # in the last four, no single edges can protect some rare one
        log = sparse_groups(seed)
        reader = Reader(LEAST)
        turns = [{}, {"name": "by", "by": "group"}]
        tables = {}
        for options in turns if whole_first else turns[::-1]:
            tables |= offer(reader, log, **options)
        assert what_follows(log, {group: shown_cells(table, log) for group, table in tables.items()}) == []
        statuses = [tables[group].edge_statuses[tables[group].steps.support >= LEAST] for group in "AB"]
        kept.append(np.mean(np.concatenate(statuses) <= OPEN))
    assert np.median(kept) > 0.7
    assert min(kept) > 0.3


def test_the_reader_does_find_what_a_threshold_alone_gives_away():
    log = walks({"A": 30, "B": 30, "C": 9}, np.random.default_rng(0), states=7, skew=0.5)
    steps, shown = steps_of(log), {}
    for group, own in (*steps.groupby("group"), (None, steps)):
        actors = own.groupby(["source", "target"])["actor"].nunique()
        shown[group] = set(log["action"]), set(actors.index[actors >= LEAST])
    assert len(what_follows(log, shown)) > 10


def dense(sizes, seed=0, **options):
    """Everyone takes every edge, so that only whole tables are at stake."""
    return walks(sizes, np.random.default_rng(seed), states=3, length=150, **options)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"A": 30, "B": 20, "C": 1}, "A"),
        ({"A": 30, "B": 20, "C": 5}, "ABC"),
        ({"A": 30, "B": 20, "C": 3, "D": 2}, "AB"),
        ({"A": 30, "B": 20, "C": 6, "D": 2}, "AB"),
        ({"A": 30, "B": 4}, ""),
    ],
)
@pytest.mark.parametrize("whole_first", [True, False])
def test_the_smallest_group_that_will_do_is_withheld_and_nothing_else(sizes, expected, whole_first):
    log, reader = dense(sizes), Reader(LEAST)
    turns = [{}, {"name": "by", "by": "group"}]
    tables = {}
    for options in turns if whole_first else turns[::-1]:
        tables |= offer(reader, log, **options)
    assert set(tables) == {None, *expected}
    assert all(len(shown_cells(table, log)[1]) == 9 for table in tables.values())


@pytest.mark.parametrize(
    ("filters", "passed"),
    [
        (["actor!=A0"], [False]),
        (["group=A", "group=B"], [True, False]),
        (["group!=C"], [False]),
        (["group=A", ["group=A", "actor!=A1"]], [True, False]),
        ([["group=A", "actor!=A0"], ["group=A", "actor!=A1"]], [True, False]),
        (["group=A", "group=A", "group!=A"], [True, True, True]),
        (["group!=A", "group=B"], [True, False]),
    ],
)
def test_filters_that_overlap(filters, passed):
    log, reader = dense({"A": 12, "B": 12, "C": 1}), Reader(LEAST)
    offer(reader, log)
    assert [bool(offer(reader, log, f"f{n}", where=where)) for n, where in enumerate(filters)] == passed


def later(log, weeks, who=None):
    """A further week, of everyone or of some."""
    moved = log.assign(time=log["time"] + pd.Timedelta(weeks=weeks))
    return moved if who is None else moved[moved["actor"].isin(who)]


def test_a_term_less_its_weeks():
    week = dense({"A": 8})
    log, reader = pd.concat([week, later(dense({"A": 8}, 1), 1), later(week, 2, ["A0"])]), Reader(LEAST)
    offer(reader, log)
    assert len(offer(reader, log, "weeks", by="week")) == 1
    assert not offer(reader, log, "until", until=str((week["time"].min() + pd.Timedelta(days=12)).date()))


def test_an_edition_waits_until_enough_people_have_changed_since_the_last_that_was_shown():
    first, reader = dense({"A": 12}), Reader(LEAST)
    passed = []
    for late in range(11):
        log = pd.concat([first, later(dense({"A": 12}, 1), 1, [f"A{n}" for n in range(late)])])
        passed.append(bool(offer(reader, log, revision=late + 1)))
    assert np.flatnonzero(passed).tolist() == [0, 5, 10]


@pytest.mark.parametrize("size_of_c", [1, 6])
def test_one_late_person_does_not_follow_from_the_change_in_the_whole_less_that_in_the_groups(size_of_c):
    sizes = {"A": 12, "B": 10, "C": size_of_c}
    first, reader = dense(sizes), Reader(LEAST)
    second = pd.concat([first, later(dense(sizes, 1), 1, ["C0", *(f"A{n}" for n in range(12))])])
    offer(reader, first)
    assert "A" in offer(reader, first, "by", by="group")
    assert offer(reader, second, revision=2)
    assert not {"A", "C"} & set(offer(reader, second, "by", 2, by="group"))


def test_new_groups_do_not_add_up_to_an_edition_that_is_held_back():
    first, reader = dense({"A": 12, "B": 10}), Reader(LEAST)
    second = pd.concat([first, later(first, 1, ["A0"])])
    offer(reader, first)
    assert not offer(reader, second, revision=2)
    assert len(offer(reader, second, "by", 2, by="group")) == 1


def test_mapping_a_rare_state_away_withholds_nothing():
    log, reader = dense({"A": 12}), Reader(LEAST)
    log.loc[5, "action"] = "rare"
    assert len(shown_cells(offer(reader, log)[None], log)[1]) == 9
    assert len(shown_cells(offer(reader, log, "mapped", states={"rare": ""})[None], log)[1]) == 9


def test_a_copy_withholds_the_cells_that_its_original_does():
    log, reader = walks({"A": 20, "B": 8}, np.random.default_rng(1), states=6, skew=0.5), Reader(LEAST)
    offer(reader, log)
    original = offer(reader, log, "by", by="group")["A"]
    copy = offer(reader, log, "again", where="group=A", method="frequency")[None]
    alone = replace(copy)
    Reader(LEAST).offer([alone])
    assert shown_cells(copy, log)[1] <= shown_cells(original, log)[1]
    assert shown_cells(alone, log)[1] - shown_cells(original, log)[1]


def test_a_row_that_does_not_count_its_actors_is_withheld():
    assert not enough_actors(pd.DataFrame({"count": [900]}), 1).any()
    assert enough_actors(pd.DataFrame({"actors": [9, None]}), 5).tolist() == [True, False]


def test_parts_of_a_total():
    one_total = [np.zeros(4, dtype=int)]
    assert safe_parts(np.array([30, 9, 3, 2]), one_total, 5, disjoint=True).tolist() == [1, 1, 0, 0]
    assert safe_parts(np.array([30, 9, 3, 2]), one_total, 5, disjoint=False).tolist() == [1, 0, 0, 0]
