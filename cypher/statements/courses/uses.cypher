// For each stored result: its own options, those of the analyses that ran on it, and what it was made from.
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n)
RETURN n.name AS name, coalesce(n.split, n.name) AS family, n.job AS job, n.options AS options,
       CASE WHEN n:Comparison THEN 'Comparison' END AS kind,
       COLLECT {
         MATCH (n)-[:HAS_RUN]->(run {current: true})
         UNWIND [key IN keys(run) WHERE key STARTS WITH 'option_'] AS key
         RETURN [key, run[key]]
       } AS run_options,
       COLLECT { MATCH (n)-[:COMPARES|DERIVED_FROM]->(source) RETURN coalesce(source.split, source.name) } AS sources
