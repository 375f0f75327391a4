// Who never reaches a state?
// Of the actors who have an event in this network.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $state state: The state.
// $limit count = 1000000: The most rows to return.
// Needs: expansion
// Names actors.
MATCH (n:Network {dataset: $dataset, name: $network, expanded: true})
MATCH (n)-[:HAS_STATE]->(s)<-[v:VISITED]-(a:Actor)
WITH a, sum(v.count) AS events, count(CASE WHEN s.name = $state THEN 1 END) AS reached WHERE reached = 0
RETURN a.id AS actor, events
ORDER BY events DESC, actor LIMIT $limit
