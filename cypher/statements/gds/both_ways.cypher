// Add to a projection, for each pair of linked states, one undirected relationship with the shorter length.
CALL gds.graph.relationships.toUndirected($name, {relationshipType: 'EDGE', mutateRelationshipType: 'BOTH_WAYS',
  aggregation: 'MIN', concurrency: 1, logProgress: false})
YIELD relationshipsWritten
RETURN relationshipsWritten
