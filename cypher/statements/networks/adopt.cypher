// Make the $staged nodes, which have their edges already, the states of a network that was filled with none.
MATCH (n) WHERE elementId(n) = $handle
UNWIND range(0, size($states) - 1) AS i
MATCH (s)<-[held:HAS_STATE]-() WHERE elementId(s) = $staged[i]
DELETE held
CREATE (n)-[:HAS_STATE]->(s)
SET s = {dataset: n.dataset, network: n.name, index: i}, s += $states[i], s:$($state_labels)
