// Everything of a dataset that holds results: networks, comparisons and models share one namespace.
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n)
RETURN elementId(n) AS handle, [kind IN labels(n) WHERE kind IN ['Network', 'Comparison', 'Model']][0] AS kind,
       properties(n) AS properties
ORDER BY coalesce(n.split, n.name), n.split IS NOT NULL, n.position, n.name
