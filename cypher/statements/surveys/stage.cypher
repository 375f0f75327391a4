// Response i has the properties $rows[i], and hangs from the staged node $holders[i].
UNWIND range(0, size($rows) - 1) AS i
MATCH (holder:PathloomStaged) WHERE elementId(holder) = $holders[i]
CREATE (holder)-[:HAS_RESPONSE]->(response:Response)
SET response = $rows[i]
RETURN count(*) AS written
