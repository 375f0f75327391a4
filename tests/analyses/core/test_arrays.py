"""The sorts that pack keys with their positions, against NumPy's stable sort."""

import numpy as np
import pytest

from pathloom.analyses.core.arrays import stable_order, stable_runs


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("length", [0, 1, 70_001, 1_100_001])  # past a block, and sorted in halves
def test_equal_keys_keep_their_order(length, dtype):
    keys = np.array([-1, 0, 7, 2**16, 2**31 - 1], dtype=dtype)
    key = np.random.default_rng(length).choice(keys, length)
    expected = np.argsort(key, kind="stable")
    order, starts = stable_runs(key)
    assert np.array_equal(stable_order(key), expected)
    assert np.array_equal(order, expected)
    assert np.array_equal(np.flatnonzero(starts), np.unique(key[expected], return_index=True)[1])
