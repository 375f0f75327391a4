import pytest

import pathloom
from pathloom.analyses.network.plain import plain_sequences


@pytest.mark.notes("The state is missing")
def test_start_and_end_are_taken_out_again():
    sequences = [["a", "b", None, "a"], ["b", "a"], ["b"]]
    plain = plain_sequences(pathloom.build_network(sequences, start=True, end=True))
    assert plain.states == ("a", "b")
    assert plain.to_lists() == pathloom.build_network(sequences).sequences.to_lists()
