"""A matrix gives the same network however it was saved, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

import pathloom

WEIGHTS = [[0, 0.75, 0.25], [0.5, 0.5, 0], [1, 0, 0]]
FRAME = pd.DataFrame(WEIGHTS, index=["plan", "do", "check"], columns=["plan", "do", "check"])


def saved(tmp_path, text):
    (tmp_path / "matrix.csv").write_text(text, encoding="utf-8")
    return tmp_path / "matrix.csv"


@pytest.mark.parametrize(
    "text",
    [
        ",plan,do,check\nplan,0,3,1\ndo,2,2,0\ncheck,5,0,0\n",
        "plan,do,check\n0,3,1\n2,2,0\n5,0,0\n",
        "Table 2\n\nfrom;Check;Do;Plan\nplan;0,25;0,75;-\n\ndo;;0,5;0,5\ncheck;0;0;1\n",
        "state,plan,do,check,Total\nplan,0,3,1,4\ndo,2,2,0,4\ncheck,5,0,0,5\nTotal,7,5,1,13\n",
        "from,plan,do,check\nplan,0%,75%,25%\ndo,50%,50%,0%\ncheck,100%,0%,0%\n",
    ],
)
def test_files(tmp_path, text):
    net = pathloom.network_from_matrix(saved(tmp_path, text))
    assert (net.states, net.weights.tolist()) == (tuple(FRAME), WEIGHTS)


def test_frames_arrays_and_mappings():
    for matrix in (FRAME, FRAME[["do", "check", "plan"]], FRAME.to_dict("index")):
        assert pathloom.network_from_matrix(matrix).weights.tolist() == WEIGHTS
    numbered = pathloom.network_from_matrix(np.array(WEIGHTS), initial={"2": 3, "3": 1})
    assert (numbered.states, numbered.initial.tolist()) == (("1", "2", "3"), [0, 0.75, 0.25])
    assert pathloom.network_from_matrix(FRAME.assign(initial=[1, 1, 0])).initial.tolist() == [0.5, 0.5, 0]
    assert (
        pathloom.network_from_matrix(FRAME * 4, method="frequency").weights.tolist()
        == (FRAME * 4).to_numpy().tolist()
    )


@pytest.mark.notes("not every row sums to 1")
def test_other_weights_are_kept():
    assert pathloom.network_from_matrix(FRAME.T).weights.tolist() == FRAME.T.to_numpy().tolist()


def test_it_serves_what_needs_only_weights():
    net = pathloom.network_from_matrix(FRAME)
    assert pathloom.centralities(net, measures="in_strength")["in_strength"].tolist() == [1.5, 0.75, 0.25]
    assert pathloom.edge_betweenness(net).weights[2, 0] == 2
    for analysis in (pathloom.bootstrap_network, pathloom.state_frequencies, pathloom.markov_order_test):
        with pytest.raises(pathloom.InputError, match="made from a matrix"):
            analysis(net)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\na,1,x\nb,1,1\n", "row 2 of matrix.csv, the column 'b' has 'x'"),
        (",a,b\na,1,2\nc,1,1\n", "same states in its rows and its columns"),
        (",a,b\na,1,2\na,1,1\n", "a name of its own"),
        (",a,b\na,1,-2\nb,1,1\n", "from 'a' to 'b' it has -2"),
        (",a,b\na,0,0\nb,0,0\n", "no edge"),
    ],
)
def test_wrong_files(tmp_path, text, message):
    with pytest.raises(pathloom.InputError, match=message):
        pathloom.network_from_matrix(saved(tmp_path, text))


@pytest.mark.parametrize("matrix", [FRAME, FRAME.to_numpy(), FRAME.reset_index(), WEIGHTS])
def test_a_matrix_is_not_read_as_sequences(matrix):
    with pytest.raises(pathloom.InputError, match="network_from_matrix"):
        pathloom.build_network(matrix)
