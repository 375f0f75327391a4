"""The counting of patterns, against brute force."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathloom.analyses.patterns.counting import find_patterns
from pathloom.analyses.patterns.options import PatternChoice
from support.networks import network

CHOICES = [
    {},
    {"gaps": (1, 2)},
    {"template": "A -> * -> *"},
    {"starts": "A", "ends": ("A", "B")},
    {"gaps": 1, "contains": "B", "min_actors": 2},
]


def by_hand(texts, choice):
    """{pattern: {actor: times}}"""
    lengths = {"runs": choice.lengths, "gapped": [gap + 2 for gap in choice.gaps], "template": [3]}
    found = defaultdict(Counter)
    for actor, text in enumerate(texts):
        for length in lengths[choice.kind]:
            for window in (text[at : at + length] for at in range(len(text) - length + 1)):
                named = window[0] + "*" * (length - 2) + window[-1] if choice.kind == "gapped" else window
                wanted = [
                    "-" not in window,
                    named[0] in (choice.starts or choice.template[:1] or named),
                    named[-1] in (choice.ends or named),
                    set(named) & set(choice.contains or named),
                ]
                if all(wanted):
                    found[tuple(named)][actor] += 1
    return {pattern: own for pattern, own in found.items() if len(own) >= choice.min_actors}


@pytest.mark.notes("The state is missing", "All events belong to one actor")
@settings(max_examples=30, deadline=None)
@given(st.lists(st.text("ABC-", min_size=1, max_size=9), max_size=5), st.sampled_from(CHOICES))
def test_each_actors_counts_are_those_of_brute_force(texts, options):
    texts = ["ABCA", *texts]
    choice = PatternChoice(**{"min_actors": 1, **options})
    sequences = network(*texts, method="frequency").sequences
    found = find_patterns([sequences], choice)
    hits = found.hits(sequences.units("actor"), len(texts)).toarray()
    counted = {
        pattern: {actor: times for actor, times in enumerate(column) if times}
        for pattern, column in zip(found.patterns, hits.T, strict=True)
    }
    assert counted == by_hand(texts, choice)
    assert (np.diff(hits.sum(axis=0)) <= 0).all()
    windows = [
        [sum(max(len(piece) - shape.length + 1, 0) for piece in text.split("-")) for shape in found.shapes]
        for text in texts
    ]
    assert found.trials(sequences.units("actor"), len(texts)).toarray().tolist() == windows


def test_long_patterns_of_many_states_do_not_overflow():
    """In base 16, two windows that differ only in their first of 20 states have the same lowest 64 bits."""
    tail = "CDEFGHIJKLMNOPCDEFG"
    sequences = network("A" + tail, "B" + tail, "A" + tail).sequences
    found = find_patterns([sequences], PatternChoice(lengths=20, min_actors=1))
    assert found.patterns == [tuple("A" + tail), tuple("B" + tail)]
    assert found.actors.tolist() == [2, 1]
