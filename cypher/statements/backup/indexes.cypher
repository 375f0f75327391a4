// Each working index that no constraint owns, with the statement that creates it.
SHOW INDEXES YIELD name, type, state, owningConstraint, createStatement
WHERE owningConstraint IS NULL AND state <> 'FAILED'
RETURN name, type, createStatement AS text ORDER BY name
