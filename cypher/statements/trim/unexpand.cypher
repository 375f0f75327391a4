// The sequences of a stale network are copies of events, some of them deleted. This leaves them to the sweep.
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK]->(n {expanded: true, stale: true})
SET n.expanded = false
CREATE (:PathloomStaged {dataset: $dataset})-[:EXPANDS]->(n)
