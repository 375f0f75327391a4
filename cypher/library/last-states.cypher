// Where do people stop?
// `rate` is the share of a state's events that end their sequence. A network's filter cuts sequences too, and
// the state End, if it has one, is passed over.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// Needs: expansion, order
MATCH (n:Network {dataset: $dataset, name: $network, expanded: true})
WITH n, CASE WHEN EXISTS { (n)-[:HAS_RUN]->({analysis: 'network', current: true, option_end: true}) }
             THEN -2 ELSE -1 END AS place
MATCH (n)-[:USES]->(q)<-[:HAS_SEQUENCE]-(a)
WITH n, [state IN q.states WHERE state <> ''][place] AS state, count(*) AS sequences, count(DISTINCT a) AS actors
MATCH (n)-[:HAS_STATE]->(s {name: state})
RETURN state, sequences, toFloat(sequences) / s.count AS rate, actors
ORDER BY sequences DESC, state
