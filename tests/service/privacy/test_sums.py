"""A sum over all edges, less the edges that are shown, must not give those that are withheld."""

import numpy as np
import pytest

from pathloom.service.http.results import GatedDataset
from pathloom.service.privacy.gate import owners_views
from support.people import LEAST, ROLES, walks
from support.servers import cypher

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.PathloomWarning")


def strengths(view, end, of="weight"):
    edges = view.edges[view.edges["source"] != view.edges["target"]]
    return edges.groupby(end)[of].sum().reindex(view.states["state"], fill_value=0).tolist()


def test_strengths_are_of_the_shown_edges_and_an_unknown_property_is_withheld(db, database, dataset):
    log = walks({"A": 20, "B": 20}, np.random.default_rng(2), states=6, skew=0.3)
    course = db.load(log, dataset=dataset, attr="group", **ROLES)
    course.network()
    course.centrality(measures=["in_strength", "out_strength"])
    course.centrality_intervals(measures="in_strength", iterations=50, seed=1)
    course.compare(by="group", measures="in_strength", iterations=20, seed=1, name="pair")
    cypher(database, "MATCH (n:Network {dataset: $name}) SET n.sum_of_everything = 1.5", name=dataset)

    views = GatedDataset(database, dataset, LEAST).views()[0]
    owned = {view["name"]: view for view in owners_views(database, dataset)}
    for view in (views["default"], owned["default"]):
        assert view.states["in_strength"].tolist() == pytest.approx(strengths(view, "target"))
        assert view.states["out_strength"].tolist() == pytest.approx(strengths(view, "source"))
        intervals = view.nodes("CentralityInterval").set_index("state").loc[view.states["state"]]
        assert intervals["value"].tolist() == pytest.approx(strengths(view, "target"))
    for view in (views["pair"], owned["pair"]):
        assert view.states["in_strength_diff"].tolist() == pytest.approx(strengths(view, "target", "diff"))
    for name in ("default", "pair"):
        assert len(views[name].edges) < len(owned[name].edges)
    assert (views["default"]["sum_of_everything"], owned["default"]["sum_of_everything"]) == (None, 1.5)
