// What the pages show of many courses' networks.
// $networks: [{handle, week, edges, footprint}]: the Monday of one week as text or null, the [source, target]
// of the edges that are wanted week by week, and whether its footprint is wanted.
UNWIND $networks AS wanted
MATCH (n) WHERE elementId(n) = wanted.handle
WITH wanted, n, [monday IN coalesce(n.weeks, []) | toString(monday)] AS mondays
WITH wanted, n, mondays, [at IN range(0, size(mondays) - 1) WHERE mondays[at] = wanted.week][0] AS week
RETURN wanted.handle AS handle, CASE WHEN size(wanted.edges) > 0 THEN mondays ELSE [] END AS mondays,
       COLLECT { MATCH (n)-[:HAS_FOOTPRINT]->(f) WHERE wanted.footprint RETURN f.data }[0] AS footprint,
       // Everyone who took an edge of a state visited it, so the busiest edge gives a lower bound.
       COLLECT {
         MATCH (n)-[:HAS_STATE]->(s)
         CALL (s, week) { MATCH ()-[e:TRANSITION]->(s) RETURN max(e.weekly_actors[week]) AS arriving }
         CALL (s, week) { MATCH (s)-[e:TRANSITION]->() RETURN max(e.weekly_actors[week]) AS leaving }
         RETURN [s.name, s.weekly_count[week], arriving, leaving]
         ORDER BY s.index
       } AS states,
       COLLECT {
         UNWIND wanted.edges AS ends
         MATCH (n)-[:HAS_STATE]->(s {name: ends[0]})-[e:TRANSITION]->(t {name: ends[1]})
         RETURN e {.actors, .weekly_count, .weekly_actors, departures: s.weekly_count_out,
                   source: s.name, target: t.name}
       } AS series,
       EXISTS { MATCH (n)-[:HAS_STATE]->()-[e:TRANSITION]->() WHERE e.typical IS NOT NULL } AS compared,
       COLLECT {
         MATCH (n)-[:HAS_STATE]->(s)-[e:TRANSITION]->(t) WHERE n.unusual_edges > 0 AND e.unusual
         RETURN e {.actors, .count, .typical, .expected_lower, .expected_upper, .unusual,
                   departures: s.count_out, source: s.name, target: t.name}
         ORDER BY abs(e.weight - e.typical) DESC, s.index, t.index
       } AS unusual
