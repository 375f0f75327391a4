"""Each group against the rest: metafor's values, and a planted course."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit, ndtri

import pathloom
from calibration.designs import Design, planted_edge, study
from pathloom.analyses.comparison.random_effects import RandomEffects
from support.shared import assert_matches, shared


@pytest.mark.notes("Too small to be compared", "Nothing ever follows", "There are no transitions")
def test_the_pooling_is_metafors():
    cases = json.loads(shared("reference/views/comparison.json").read_text(encoding="utf-8"))["cases"]
    expected = next(case for case in cases if case["id"] == "specify_command_by_project")["values"]
    roles = {"actor": "session_id", "action": "code", "order": "order_in_session", "time": "none"}
    found = pathloom.among_groups(
        pathloom.build_network(shared("data/human_long.csv"), **roles, by="project")
    )
    edge = "source == 'Specify' and target == 'Command'"
    groups = found.to_frame().query(edge).set_index("group")
    assert set(groups.index) == set(expected["table"]["group"])
    groups = groups.loc[expected["table"]["group"]]
    pooled = found.edge_frame().query(edge).iloc[0]
    assert_matches([logit(pooled["typical"]), pooled["tau"] ** 2], [expected["mu"], expected["tau2"]], 1e-6)
    assert_matches(logit(groups["shrunk"]), expected["shrunk"], 1e-6)
    errors = (logit(groups["ci_upper"]) - logit(groups["shrunk"])) / ndtri(0.975)
    assert_matches(errors, expected["shrunk_se"], 1e-6)


def courses_of(log):
    log = log.assign(course=np.where(log["side"] == "a", "planted", "c" + (log["learner"] % 19).astype(str)))
    return pathloom.build_network(log, actor="learner", session="session", action="state", by="course")


DESIGN = Design("Twenty courses", learners=1000, share_a=0.05)


def test_the_planted_course_alone_is_unusual():
    courses = replace(courses_of(study(DESIGN, 1, planted=True).log), titles={"planted": "Botany"})
    found = pathloom.among_groups(courses)
    unusual = found.to_frame().query("significant")
    assert "The clearest is Botany," in found.headline()
    assert set(unusual["group"]) == {"planted"}
    assert planted_edge(DESIGN) in set(zip(unusual["source"], unusual["target"], strict=True))


def test_among_many_groups_the_far_ones_get_the_p_values_of_a_fit_without_them(monkeypatch):
    rng = np.random.default_rng(0)
    variances = rng.uniform(0.02, 0.3, (1_000, 2))
    estimates = rng.normal(0, np.sqrt(variances + 0.1))
    estimates[0] += 4
    found = RandomEffects(estimates, variances).outlier_p_values()
    monkeypatch.setattr("pathloom.analyses.comparison.random_effects._MOST_REFITS", 1_000)
    exact = RandomEffects(estimates, variances).outlier_p_values()
    assert found[exact < 0.01] == pytest.approx(exact[exact < 0.01], rel=1e-9)
    assert found == pytest.approx(exact, rel=0.03)


def test_a_course_without_an_activity_is_left_out_for_its_edges():
    log = study(DESIGN, 1).log
    found = pathloom.among_groups(courses_of(log[(log["side"] == "b") | (log["state"] != "s05")])).to_frame()
    own = found[found["group"] == "planted"]
    assert len(own) == 25
    assert "s05" not in {*own["source"], *own["target"]}


def test_few_groups_are_sent_to_the_test_for_them():
    log = pd.DataFrame({"who": [1, 1, 2, 2], "what": list("abab")})
    with pytest.raises(pathloom.InputError, match=r"at least 5 of them.*permutation"):
        pathloom.among_groups(pathloom.build_network(log, actor="who", action="what", by="actor", end=True))


def test_clusters_are_refused_wherever_they_stand_among_the_groups():
    log = pathloom.simulate_course(students=40, weeks=3)
    network = pathloom.build_network(log, actor="student", action="activity", time="time")
    clusters = pathloom.build_clusters(network, k=2, unit="actor")
    others = dict.fromkeys("abc", network)
    with pytest.raises(pathloom.InputError, match="Clusters are made to differ"):
        pathloom.among_groups({**others, **clusters.networks})
