CALL gds.pageRank.stream($name, {dampingFactor: $damping, tolerance: 0.0, maxIterations: $rounds,
  relationshipTypes: ['EDGE'], relationshipWeightProperty: 'weight', concurrency: 1, logProgress: false})
YIELD nodeId, score
RETURN collect(nodeId) AS node, collect(score) AS score
