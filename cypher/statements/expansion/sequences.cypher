// Tie some sequences to a network. Actor i has those from $first[i] up to $first[i + 1], and visited the
// states with the indices $visited[i], $visits[i] times each.
MATCH (n) WHERE elementId(n) = $handle
WITH n, COLLECT { MATCH (n)-[:HAS_STATE]->(s) RETURN s ORDER BY s.index } AS states
UNWIND range(0, size($actors) - 1) AS i
MATCH (a:Actor {dataset: $dataset, id: $actors[i]})
USING INDEX SEEK a:Actor(dataset, id)
CALL (n, a, i) {
  UNWIND range($first[i], $first[i + 1] - 1) AS j
  CREATE (a)-[:HAS_SEQUENCE]->(:Sequence {
    index: $index[j], states: $states[j], offsets_us: $offsets_us[j], steps: $steps[j],
    start: CASE WHEN $start_us IS NOT NULL THEN $epoch + duration({microseconds: $start_us[j]}) END
  })<-[:USES]-(n)
}
UNWIND range(0, size($visited[i]) - 1) AS k
WITH a, states[$visited[i][k]] AS state, $visits[i][k] AS count
CREATE (a)-[:VISITED {count: count}]->(state)
