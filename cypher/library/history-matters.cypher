// Where does the path so far change what comes next?
// Steps of a higher-order network whose chance is furthest from that of the same step without memory.
// $dataset dataset: The dataset.
// $network network = "default hon": A network made by `pathloom hon`.
// $min_count count = 10: Leave out steps that were taken fewer times.
// $limit count = 20: The most rows to return.
// Needs: hon
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(s)-[e:TRANSITION]->()
WHERE s.order > 1 AND e.count >= $min_count
RETURN s.name AS history, e.next_state AS next_state, e.weight AS probability,
       e.first_order_weight AS without_memory, e.count AS count, e.actors AS actors
ORDER BY abs(probability - without_memory) DESC, history, next_state LIMIT $limit
