// A network's counts in the week at $index of its `weeks`. The gate has not judged them.
MATCH (n) WHERE elementId(n) = $handle
RETURN COLLECT {
         MATCH (n)-[:HAS_STATE]->(s)
         RETURN {state: s.name, count: s.weekly_count[$index], count_out: s.weekly_count_out[$index],
                 count_in_all_weeks: s.count}
         ORDER BY s.index
       } AS states,
       COLLECT {
         MATCH (n)-[:HAS_STATE]->(s)-[edge:TRANSITION]->(t) WHERE edge.weekly_count[$index] > 0
         RETURN {source: s.name, target: t.name, count: edge.weekly_count[$index],
                 probability: toFloat(edge.weekly_count[$index]) / s.weekly_count_out[$index],
                 actors: edge.weekly_actors[$index]}
         ORDER BY s.index, t.index
       } AS edges
