// Until this marker goes, a sweep deletes whatever sequences and visits the network has.
MATCH (n) WHERE elementId(n) = $handle
CREATE (:PathloomStaged {dataset: n.dataset})-[:EXPANDS]->(n)
