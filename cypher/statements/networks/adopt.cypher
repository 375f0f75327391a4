// Make staged nodes, which have their edges already, the states of networks that were filled with none.
// $networks: [{handle, states, state_labels, staged}].
UNWIND $networks AS row
MATCH (n) WHERE elementId(n) = row.handle
UNWIND range(0, size(row.states) - 1) AS i
WITH n, i, row.staged[i] AS id, row.states[i] AS state, row.state_labels AS labels
MATCH (s) WHERE elementId(s) = id
MATCH (s)<-[held:HAS_STATE]-()
DELETE held
CREATE (n)-[:HAS_STATE]->(s)
SET s = {dataset: n.dataset, network: n.name, index: i}, s += state, s:$(labels)
