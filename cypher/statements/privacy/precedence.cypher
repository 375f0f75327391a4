// Whether a reader may hold other counts by one $analysis of the same events. Runs of earlier builds do not count.
// varied: it has run on this network with other options.
// preceded: it ran earlier on a network outside this one's split, and one of the two overlaps another.
MATCH (n) WHERE elementId(n) = $handle
MATCH (n)-[:HAS_RUN]->(own {analysis: $analysis}) WHERE own.current OR own.at >= n.at
WITH n, min(own.at) AS first, count(DISTINCT own.options) > 1 AS varied
RETURN varied, EXISTS {
  MATCH (n)<-[:HAS_NETWORK]-(:Dataset)-[:HAS_NETWORK]->(other)
  WHERE NOT coalesce(other.split = n.split, false)
    AND EXISTS {
      (other)-[:HAS_RUN]->(run {analysis: $analysis}) WHERE run.at < first AND (run.current OR run.at >= other.at)
    }
    AND ($overlapping OR EXISTS { (other)-[:HAS_RULING]->({min_actors: $min_actors, overlapping: true}) })
} AS preceded
