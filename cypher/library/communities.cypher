// Which states go together?
// `kept` is the share of the weight out of a community's states that goes to the same community.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// Needs: communities
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)
CALL (n, s) {
  MATCH (s)-[e:TRANSITION|CO_OCCURS|ASSOCIATED]-(t:State) WHERE startNode(e) = s OR NOT n.directed
  WITH DISTINCT e, t.community = s.community AS within
  RETURN sum(abs(e.weight)) AS leaving, sum(CASE WHEN within THEN abs(e.weight) ELSE 0.0 END) AS staying
}
WITH s, leaving, staying ORDER BY s.name
WITH s.community AS community, collect(s.name) AS states, sum(s.count) AS events, sum(leaving) AS leaving,
     sum(staying) AS staying
RETURN community, states, events, CASE WHEN leaving > 0 THEN staying / leaving END AS kept
ORDER BY community
