// Clear earlier values before edges get theirs in many transactions. Until the marker goes, a sweep removes those.
// $networks: [{handle, own, states, edges}]. The first two map properties to null, and `edges` lists properties.
CREATE (marker:PathloomStaged {dataset: $dataset})
WITH marker
UNWIND $networks AS row
MATCH (n) WHERE elementId(n) = row.handle
CREATE (marker)-[:FILLS {properties: row.edges}]->(n)
SET n += row.own
WITH n, row
MATCH (n)-[:HAS_STATE]->(s)
SET s += row.states
