"""The estimate of what a write takes on the disk."""

import pytest

from pathloom.cypher.room import size_of


@pytest.mark.parametrize("first", [1_000, 50_000_000])
def test_a_long_list_is_judged_well_whatever_its_first_item(first):
    records = [{"data": bytes(first)}, *[{"data": bytes(1_000)}] * 2_000]
    assert size_of(records) == pytest.approx(first + 2_000_000, rel=0.01)
