// The networks that have these $digests, by name, and no result that could differ although their counts do not.
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK]->(n)
WHERE n.digest = $digests[n.name] AND NOT EXISTS { (n)<-[:DERIVED_FROM]-() } AND NOT EXISTS {
  (n)-[:HAS_RUN]->(run {current: true})
  WHERE NOT run.analysis IN $analyses OR coalesce(run.option_unit, 'actor') <> 'actor'
}
RETURN collect(n.name) AS names
