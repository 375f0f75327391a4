MATCH (n) WHERE elementId(n) = $handle
UNWIND range(0, size($rows) - 1) AS i
CREATE (n)-[:$($link)]->(part:$($label) {dataset: n.dataset, produced_by: $analysis, position: i})
SET part += $rows[i]
RETURN collect(elementId(part)) AS handles
