"""Learners' own networks, and the slopes that rest on them, go when one of them is forgotten."""

import pytest

import pathloom
from support.servers import cypher, environment_for

LEFT = """
MATCH (n) WHERE n:ActorNetwork OR n:OutcomeEffect OR n.kappa IS NOT NULL OR n.bits_shrunk IS NOT NULL
RETURN DISTINCT labels(n)[0] AS label
"""


@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_forget_clears_own_networks_and_slopes(outside_database, monkeypatch):
    for name, value in environment_for(outside_database.login).items():
        monkeypatch.setenv(name, value)
    log = pathloom.simulate_course(students=24)
    with pathloom.connect() as db:
        course = db.load(log, dataset="own", actor="student", action="activity", time="time", attr="group")
        course.outcomes(outcome="group", seed=1)
        someone = course.actor_networks().actors[0]
        assert len(cypher(db.database, LEFT)) == 4
        course.forget(someone)
        assert not cypher(db.database, LEFT)
