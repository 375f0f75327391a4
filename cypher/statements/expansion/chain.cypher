// Give some sequences a node for each event. $chosen: [[an actor's id, the indices of their sequences]].
// A missing state gets no node, and nothing is linked across it.
MATCH (n) WHERE elementId(n) = $handle
UNWIND $chosen AS pair
MATCH (actor:Actor {dataset: n.dataset, id: pair[0]})-[:HAS_SEQUENCE]->(q)
USING INDEX SEEK actor:Actor(dataset, id)
WHERE q.index IN pair[1] AND [(user)-[:USES]->(q) | user] = [n]
CALL (n, q) {
  WITH q.states AS states, q.offsets_us AS offsets
  UNWIND [i IN range(0, size(states) - 1) WHERE states[i] <> ''] AS i
  MATCH (s:State {dataset: n.dataset, network: n.name, name: states[i]})
  USING INDEX SEEK s:State(dataset, network, name)
  CREATE (q)-[:HAS_EVENT]->(event:Event {
    dataset: n.dataset, network: n.name, state: states[i], index: i,
    time: q.start + duration({microseconds: offsets[i]})
  })-[:IN_STATE]->(s)
  WITH event, i, offsets[i] AS offset ORDER BY i
  WITH collect({node: event, index: i, offset: offset}) AS chain
  UNWIND [k IN range(1, size(chain) - 1) WHERE chain[k].index = chain[k - 1].index + 1] AS k
  WITH chain[k - 1].node AS before, chain[k].node AS after, chain[k].offset - chain[k - 1].offset AS pause
  CREATE (before)-[:NEXT {seconds: pause / 1e6}]->(after)
}
