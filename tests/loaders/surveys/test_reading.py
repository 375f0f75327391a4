"""Surveys and correlation matrices as people save them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pathloom
from pathloom import InputError, build_network
from support.surveys import NAMES, planted_survey


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False, na_rep="N/A"),
        lambda frame, path: frame.to_csv(path, sep="\t", index=False, na_rep="-99"),
        lambda frame, path: frame.to_excel(path, index=False, startrow=2, engine="openpyxl"),
        lambda frame, path: frame.assign(day="31.01.2024", why="Fine, 1,234").to_csv(path, index=False),
    ],
)
@pytest.mark.notes("These columns are not variables", "responses are incomplete")
def test_a_file_as_people_save_it_gives_the_same_network(tmp_path, save):
    survey = planted_survey(40)
    survey.loc[5, "avoid"] = np.nan
    save(survey, tmp_path / "survey.xlsx")
    network = build_network(tmp_path / "survey.xlsx", "pcor", missing=-99)
    assert_allclose(network.weights, build_network(survey.dropna(), "pcor").weights)


def test_a_matrix_whole_or_as_a_triangle_gives_the_network_of_its_responses(tmp_path):
    survey = planted_survey()
    survey.corr().where(np.tri(6, dtype=bool)).to_csv(tmp_path / "lower.csv")
    survey.corr().where(np.tri(6, k=-1, dtype=bool)).to_csv(tmp_path / "bare.csv")
    for matrix in (survey.corr(), survey.cov(), tmp_path / "lower.csv", tmp_path / "bare.csv"):
        network = build_network(matrix, "glasso", n=len(survey))
        assert network.variables == tuple(NAMES)
        assert_allclose(network.weights, build_network(survey, "glasso").weights, atol=1e-8)
    with pytest.raises(InputError, match="cannot be resampled"):
        pathloom.bootstrap_network(network)


def test_a_matrix_whose_rows_are_in_another_order():
    correlations = planted_survey().corr()
    assert_allclose(pathloom.read_survey(correlations[::-1], n=400).matrix, correlations)


def test_a_matrix_copied_from_a_paper(tmp_path):
    text = "Variable,1,2,3\n1. Planning,—,,\n2. Effort,.45**,—,\n3. Worry,−.20*,−.05,—\n"
    (tmp_path / "paper.csv").write_text(text, encoding="utf-8")
    read = pathloom.read_survey(tmp_path / "paper.csv", n=120)
    assert read.variables == ("Planning", "Effort", "Worry")
    assert_allclose(read.matrix, [[1, 0.45, -0.2], [0.45, 1, -0.05], [-0.2, -0.05, 1]])


def test_full_width_digits():
    read = pathloom.read_survey(pd.DataFrame({"a": ["１３", "2", "４．５"], "b": [1, 5, 2]}))
    assert read.values[:, 0].tolist() == [13, 2, 4.5]


@pytest.mark.parametrize("import_ids", [True, False])
@pytest.mark.notes("Going by its name", "Set aside", "These columns are not variables")
def test_a_qualtrics_export_gives_only_its_questions(tmp_path, import_ids):
    survey = planted_survey(40)
    recorded = {
        "StartDate": "2026-09-01 10:00:00",
        "Progress": 100,
        "Duration (in seconds)": np.arange(40) ** 2,
        "RecordedDate": "2026-09-01 10:05:00",
        "ResponseId": [f"R_{number}" for number in range(40)],
        "LocationLatitude": np.linspace(60, 61, 40),
    }
    table = pd.DataFrame(recorded).join(survey)
    labels = [{name: f"About {name}" for name in table}]
    labels += [{name: f'{{"ImportId":"{name}"}}' for name in table}] * import_ids
    pd.concat([pd.DataFrame(labels), table]).to_csv(tmp_path / "export.csv", index=False)
    read = pathloom.read_survey(tmp_path / "export.csv")
    assert (read.variables, read.n_actors) == (tuple(NAMES), 40)
    assert_allclose(read.values, survey)
    assert read.origin.set_aside["reason"].tolist() == ["question labels"] * len(labels)


@pytest.mark.parametrize("code", [-99, -9, 99])
def test_a_code_for_no_answer_is_pointed_out(code):
    survey = (planted_survey(100).round().clip(-2, 2) + 3).assign(score=99 - np.arange(100) * 7 % 50)
    assert not build_network(survey, "pcor").notes
    survey.loc[3, "worry"] = code
    with pytest.raises(
        InputError, match=f"{code} lies far from the other answers to 'worry'.*--missing={code}"
    ):
        build_network(survey, "pcor")


def test_a_frame_of_only_numbers_accounts_for_its_rows():
    for count in (40, 25):
        frame = pd.DataFrame(np.random.default_rng(1).normal(size=(count, 3)), columns=["a", "b", "c"])
        assert pathloom.read_survey(frame).origin.rows == count
