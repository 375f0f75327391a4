// $times: [{name, epoch, us}] for each column of times, as the driver is slow to send datetimes.
MATCH (n) WHERE elementId(n) = $handle
UNWIND range(0, size($rows) - 1) AS i
CREATE (n)-[:$($link)]->(part:$($label) {dataset: n.dataset, produced_by: $analysis, position: i})
SET part += $rows[i]
FOREACH (column IN $times | SET part[column.name] = column.epoch + duration({microseconds: column.us[i]}))
RETURN collect(elementId(part)) AS handles
