// Drop this dataset's projections, and any of ours that is a day old.
CALL gds.graph.list() YIELD graphName, creationTime
WHERE graphName STARTS WITH $prefix OR (graphName STARTS WITH 'pathloom-' AND creationTime < datetime() - duration('P1D'))
CALL gds.graph.drop(graphName, false) YIELD graphName AS dropped
RETURN count(dropped) AS dropped
