"""The real data and reference values in the folder `shared`, beside the checkout."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def require(condition, reason):
    """Skip where something is absent, but fail in CI, where nothing may be."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(path):
    require(SHARED.is_dir(), "needs the real data and reference values in ../shared")
    return SHARED / path


@cache
def reference(name):
    return json.loads(shared(f"reference/sequences/{name}.json").read_text(encoding="utf-8"))


def cases(name, keep=lambda case: True):
    """Run a test once for each case of a reference file. It gets `case`, with its input under "source"."""
    found = [case for case in reference(name)["cases"] if keep(case)] if SHARED.is_dir() else [None]
    assert found, f"{name}.json has no such case"
    ids = [case["id"] if case else "absent" for case in found]
    return pytest.mark.parametrize("case", [(name, case) for case in found], ids=ids, indirect=True)


def case_named(name, case_id):
    return with_source(name, next(case for case in reference(name)["cases"] if case["id"] == case_id))


def with_source(name, case):
    inputs = reference(name)["inputs"]
    return {**case, "source": inputs[case["input"]]}


def assert_matches(actual, expected, tolerance=None, label=""):
    """Compare as the reference files ask: 1e-9 relative, or within `tolerance` element by element."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_matches(actual[key], value, tolerance and tolerance[key], f"{label}.{key}")
        return
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    assert actual.shape == expected.shape, label
    limit = 1e-9 * np.maximum(1, np.abs(expected)) if tolerance is None else np.asarray(tolerance, float)
    with np.errstate(invalid="ignore"):
        close = (np.abs(actual - expected) <= limit) | (actual == expected)
    close |= np.isnan(actual) & np.isnan(expected)
    assert close.all(), f"{label}: got {actual[~close]}, expected {expected[~close]}"
