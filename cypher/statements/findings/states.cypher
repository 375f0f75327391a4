// $rows maps a state's name to its values. $cleared maps the properties of the Run before to null.
MATCH (n)-[:HAS_STATE]->(s) WHERE elementId(n) = $handle
SET s += $cleared, s += coalesce($rows[s.name], {})
RETURN count($rows[s.name]) AS written
