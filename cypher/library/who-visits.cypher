// Who is in a state most often?
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $state state: The state.
// $limit count = 1000000: The most rows to return.
// Needs: expansion
// Names actors.
MATCH (n:Network {dataset: $dataset, name: $network, expanded: true})
MATCH (n)-[:HAS_STATE]->(:State {name: $state})<-[v:VISITED]-(a:Actor)
RETURN a.id AS actor, v.count AS times
ORDER BY times DESC, actor LIMIT $limit
