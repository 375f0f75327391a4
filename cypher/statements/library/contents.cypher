// What these networks can be asked about: their states, the states' numeric properties, and their analyses.
CALL () {
  UNWIND $handles AS handle
  MATCH (n) WHERE elementId(n) = handle
  MATCH (n)-[:HAS_STATE]->(s)
  UNWIND [key IN keys(s) WHERE (s[key] IS :: INTEGER | FLOAT)] AS key
  RETURN collect(DISTINCT s.name) AS states, collect(DISTINCT key) AS measures
}
RETURN states, measures, COLLECT {
  UNWIND $handles AS handle
  MATCH (n) WHERE elementId(n) = handle
  MATCH (n)-[:HAS_RUN]->(run {current: true})
  RETURN run.analysis
} AS analyses, EXISTS {
  UNWIND $handles AS handle
  MATCH (n) WHERE elementId(n) = handle AND n.weeks IS NOT NULL
} AS weekly
