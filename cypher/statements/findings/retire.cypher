// End the current Run of each of $runs, which are [element id, analysis], and name the properties that it set.
UNWIND range(0, size($runs) - 1) AS i
MATCH (n) WHERE elementId(n) = $runs[i][0]
MATCH (n)-[:HAS_RUN]->(run {analysis: $runs[i][1], current: true})
SET run.current = false
RETURN i, run.own_properties AS own, run.state_properties AS states, run.edge_properties AS edges
