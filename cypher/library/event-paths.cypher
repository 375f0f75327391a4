// By which events did people get from one state to another?
// Each path runs from the source to the next target, with neither in between. It reads only the slice that
// `pathloom expand --events` made.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $source state: Where the paths begin.
// $target state: Where they end.
// $limit count = 1000000: The most rows to return.
// Needs: events
// Names actors.
MATCH (state:State {dataset: $dataset, network: $network, name: $source})<-[:IN_STATE]-(first:Event)
USING INDEX SEEK state:State(dataset, network, name)
MATCH (first) (()-[:NEXT]->(between WHERE NOT between.state IN [$source, $target]))*
      ()-[:NEXT]->(last {state: $target})
MATCH (a:Actor)-[:HAS_SEQUENCE]->(q)-[:HAS_EVENT]->(first)
RETURN a.id AS actor, first.time AS start, [first.state] + [event IN between | event.state] + last.state AS path,
       (q.offsets_us[last.index] - q.offsets_us[first.index]) / 1e6 AS seconds
ORDER BY actor, q.index, first.index LIMIT $limit
