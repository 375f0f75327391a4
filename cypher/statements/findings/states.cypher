// In each of $networks, `rows` maps a state's name to its values, and `cleared` maps the properties of the Run
// before to null.
UNWIND range(0, size($networks) - 1) AS k
MATCH (n)-[:HAS_STATE]->(s) WHERE elementId(n) = $networks[k].handle
WITH s, $networks[k].cleared AS cleared, $networks[k].rows[s.name] AS row
SET s += cleared, s += coalesce(row, {})
RETURN count(row) AS written
