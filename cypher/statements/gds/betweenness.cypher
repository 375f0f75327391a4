UNWIND $parts AS part
CALL gds.betweenness.stream($name, {nodeLabels: [part], relationshipTypes: [$type],
  relationshipWeightProperty: 'length', concurrency: 1, logProgress: false})
YIELD nodeId, score
RETURN collect(nodeId) AS node, collect(score) AS score
