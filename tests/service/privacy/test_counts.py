from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathloom.service.privacy.counts import Counts

ENTRIES = st.lists(
    st.tuples(st.integers(0, 5), st.integers(0, 4), st.sampled_from([0, 0.5, 1, 2, 200, 70_000])), max_size=25
)


def key(number):
    return np.uint64(2**64 - 1 - 7919 * (number * 5 % 7))


def counts_of(entries):
    actors = np.array([key(actor) for actor, _, _ in entries], dtype=np.uint64)
    cells = np.array([key(cell) for cell in range(5)])
    columns = np.array([cell for _, cell, _ in entries], dtype=np.int64)
    values = np.array([value for *_, value in entries])
    return Counts.of(actors, cells, np.arange(len(entries) + 1), columns, values)


def added_up(entries):
    total = Counter()
    for actor, cell, value in entries:
        total[key(actor), key(cell)] += value
    return {pair: value for pair, value in sorted(total.items()) if value}


def as_dict(counts):
    pairs = zip(np.repeat(counts.actors, np.diff(counts.offsets)), counts.cells[counts.columns], strict=True)
    return dict(zip(pairs, counts.values.tolist(), strict=True))


@pytest.mark.parametrize("block", [3, 1_000])
@given(one=ENTRIES, other=ENTRIES, less=ENTRIES)
def test_a_sum_equals_that_of_its_entries_in_blocks_of_any_size(block, one, other, less):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pathloom.service.privacy.counts._BLOCK_ENTRIES", block)
        total = Counts.sum([counts_of(one), counts_of(other)], [counts_of(less)])
    expected = added_up([*one, *other, *((actor, cell, -value) for actor, cell, value in less)])
    assert list(as_dict(total).items()) == list(expected.items())
    assert total.people == {actor for actor, _ in expected}
    assert dict(zip(total.cells, total.support, strict=True)) == Counter(cell for _, cell in expected)
    few = total.support < 3
    behind = [actor for cell in total.cells[few] for actor, own in expected if own == cell]
    assert total.actors_of(few).tolist() == behind


@given(part=ENTRIES, further=ENTRIES, is_within=st.booleans())
def test_a_part_is_found_exactly_where_no_entry_exceeds_the_whole(part, further, is_within):
    whole = [*part, *further] if is_within else further
    ours = added_up(part)
    theirs = added_up(whole)
    places = counts_of(whole).places_of(counts_of(part))
    if ours and all(value <= theirs.get(pair, 0) for pair, value in ours.items()):
        assert places.tolist() == [list(theirs).index(pair) for pair in ours]
    else:
        assert places is None
