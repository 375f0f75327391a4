// The shortest paths within some parts of a projection. GDS walks every pair of nodes that it is given.
UNWIND $parts AS part
CALL gds.allShortestPaths.stream($name, {nodeLabels: [part], relationshipTypes: [$type],
  relationshipWeightProperty: 'length', concurrency: 1, logProgress: false})
YIELD sourceNodeId, targetNodeId, distance
RETURN collect(sourceNodeId) AS source, collect(targetNodeId) AS target, collect(distance) AS distance
