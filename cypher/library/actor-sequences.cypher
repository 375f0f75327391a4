// What did one person do?
// The person's sequences, as this network counted them. An empty text stands for a missing state, or for an
// event of another group.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $actor actor: The stored id.
// $limit count = 1000000: The most rows to return.
// Needs: expansion
// Names actors.
MATCH (actor:Actor {dataset: $dataset, id: $actor})-[:HAS_SEQUENCE]->(q)
USING INDEX SEEK actor:Actor(dataset, id)
WHERE [(n)-[:USES]->(q) WHERE n.expanded | n.name] = [$network]
RETURN q.index AS index, q.start AS start, q.states AS states
ORDER BY index LIMIT $limit
