// In each of $parts, edge i goes from the node source[i] to target[i], with the properties edges[i].
UNWIND range(0, size($parts) - 1) AS k
UNWIND range(0, size($parts[k].edges) - 1) AS i
MATCH (source) WHERE elementId(source) = $parts[k].source[i]
MATCH (target) WHERE elementId(target) = $parts[k].target[i]
CREATE (source)-[edge:$($parts[k].edge_type)]->(target)
SET edge = $parts[k].edges[i]
