// Where are people likeliest to go from a state?
// The likeliest paths of exactly this many steps, if each step depends only on the one before. At each step it
// keeps only the best paths to each state, which finds the best of all without trying every path.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $state state: Where the paths begin.
// $steps steps = 3: How many steps.
// $limit few = 10: The most rows to return.
// Needs: transitions
MATCH (n:Network {dataset: $dataset, name: $network})
WITH COLLECT { MATCH (n)-[:HAS_STATE]->(s) RETURN s ORDER BY s.index } AS states
UNWIND reduce(best = [s IN states | CASE s.name WHEN $state THEN [{names: [s.name], p: 1.0}] ELSE [] END],
              step IN range(1, $steps) | [t IN states | COLLECT {
  MATCH (s)-[e:TRANSITION]->(t)
  WITH best[s.index] AS paths, coalesce(toFloat(e.count) / s.count_out, e.weight) AS chance
  UNWIND paths AS path
  WITH path, path.p * chance AS p ORDER BY p DESC LIMIT $limit
  RETURN {names: path.names + t.name, p: p}
}]) AS arrivals
UNWIND arrivals AS found
RETURN found.names AS path, found.p AS probability
ORDER BY probability DESC, path LIMIT $limit
