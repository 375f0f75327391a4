// Everything of a dataset that holds results: networks, comparisons and models share one namespace.
// `weeks` and `digest` are left out, as they could tell of single people and the gate does not judge them.
// Times leave as numbers and text, as the driver is slow to decode its own and this is read often.
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n)
RETURN elementId(n) AS handle, [kind IN labels(n) WHERE kind IN ['Network', 'Comparison', 'Model']][0] AS kind,
       n {.*, weeks: null, digest: null, at: n.at.epochSeconds * 1000000 + n.at.microsecond,
          first_day: toString(n.first_day), last_day: toString(n.last_day)} AS properties
ORDER BY coalesce(n.split, n.name), n.split IS NOT NULL, n.position, n.name
