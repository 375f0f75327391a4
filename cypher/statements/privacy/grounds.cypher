// What the gate needs to judge some networks or comparisons. A side that was built after one is no longer its own.
UNWIND $handles AS handle
MATCH (n) WHERE elementId(n) = handle
RETURN handle,
       COLLECT { MATCH (n)-[:HAS_FOOTPRINT]->(f) RETURN f.data ORDER BY f.position } AS footprints,
       coalesce(n.revision, [(n)-[:HAS_RUN]->(run {current: true}) | run.revision][0], 0) AS revision,
       COLLECT { MATCH (n)-[:COMPARES]->(side) RETURN {name: side.name, rebuilt: side.at > n.at} } AS sides
