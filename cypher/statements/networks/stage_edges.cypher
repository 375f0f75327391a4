// Edge i goes from the node $source[i] to $target[i], with properties $edges[i].
UNWIND range(0, size($edges) - 1) AS i
MATCH (source) WHERE elementId(source) = $source[i]
MATCH (target) WHERE elementId(target) = $target[i]
CREATE (source)-[edge:$($edge_type)]->(target)
SET edge = $edges[i]
