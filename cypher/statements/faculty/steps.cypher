// Some edges of many courses' networks, wherever the course was compared with the others on them.
// $handles: the networks. $edges: [[source, target]].
UNWIND $handles AS handle
MATCH (n) WHERE elementId(n) = handle
UNWIND $edges AS ends
MATCH (n)-[:HAS_STATE]->(s {name: ends[0]})-[e:TRANSITION]->(t {name: ends[1]}) WHERE e.typical IS NOT NULL
RETURN handle,
       collect(e {.actors, .count, .typical, .expected_lower, .expected_upper, .unusual, departures: s.count_out,
                  source: s.name, target: t.name}) AS edges
