// Which alerts have been raised?
// `week` is the Monday on which it began. `source` and `target` are the leading edge of a change, and `target`
// alone is a new state. An alert is `resolved` if later data have shown that nothing is amiss.
// $dataset dataset: The dataset.
MATCH (:Dataset {name: $dataset})-[:HAS_COURSE*0..1]->()-[:HAS_ALERT]->(alert)
RETURN alert.course AS course, toString(alert.week) AS week, alert.kind AS kind, alert.source AS source,
       alert.target AS target, alert.before AS before, alert.after AS after, alert.p AS p,
       alert.resolved AS resolved
ORDER BY week, course, kind, target
