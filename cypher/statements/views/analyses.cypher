// The analyses that have results on each of these networks or comparisons.
UNWIND $handles AS handle
RETURN handle, COLLECT {
  MATCH (n)-[:HAS_RUN]->(run {current: true}) WHERE elementId(n) = handle RETURN run.analysis
} AS analyses
