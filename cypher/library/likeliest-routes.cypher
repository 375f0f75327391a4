// What are the likeliest ways from one state to another?
// A route ends on first reaching the target. It never stays in a state or comes back to the source, and its
// probability is that of taking just these steps.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $source state: Where the routes begin.
// $target state: Where they end.
// $steps steps = 4: The most steps.
// $limit few = 10: The most rows to return.
// Needs: transitions
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_STATE]->(goal {name: $target})
WITH goal, COLLECT { MATCH (n)-[:HAS_STATE]->(s) RETURN s ORDER BY s.index } AS states
// rounds[k][i] holds the best paths of k steps to state i.
WITH goal, reduce(rounds = [[s IN states | CASE s.name WHEN $source THEN [{names: [s.name], p: 1.0}] ELSE [] END]],
                  step IN range(1, $steps) | rounds + [[t IN states | COLLECT {
  WITH t WHERE t = goal OR (step < $steps AND t.name <> $source)
  MATCH (s)-[e:TRANSITION]->(t) WHERE s <> t AND (s <> goal OR step = 1)
  WITH rounds[-1][s.index] AS paths, coalesce(toFloat(e.count) / s.count_out, e.weight) AS chance
  UNWIND paths AS path
  WITH path, path.p * chance AS p ORDER BY p DESC LIMIT $limit
  RETURN {names: path.names + t.name, p: p}
}]]) AS rounds
UNWIND rounds[1..] AS best
UNWIND best[goal.index] AS found
RETURN found.names AS path, found.p AS probability
ORDER BY probability DESC, path LIMIT $limit
