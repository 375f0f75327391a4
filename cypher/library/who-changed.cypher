// Who has changed behaviour?
// It compares how each person's events are spread over the states before a day, and from it on. `moved` is
// the share of events that would have to change state to make the two alike. `score` is chi-square over its
// degrees of freedom, so that few events count for little. It ranks people, and is no test.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $since date: The first day of the later part.
// $min_events count = 20: Leave out those who have fewer events in either part.
// $limit count = 20: The most rows to return.
// Needs: expansion, times
// Names actors.
MATCH (n:Network {dataset: $dataset, name: $network, expanded: true})-[:USES]->(q)<-[:HAS_SEQUENCE]-(a)
WITH a, q, date(q.start) >= date($since) AS later
UNWIND [state IN q.states WHERE state <> ''] AS state
WITH a, state, count(*) AS events, count(CASE WHEN later THEN 1 END) AS late
WITH a, sum(events - late) AS before, sum(late) AS after, collect({state: state, events: events, late: late}) AS states
WHERE before >= $min_events AND after >= $min_events AND size(states) > 1
UNWIND states AS one
WITH a, before, after, one, toFloat(one.late) / after - toFloat(one.events - one.late) / before AS change
ORDER BY change DESC, one.state
WITH a, before, after, sum(abs(change)) / 2 AS moved, collect(one.state) AS rising,
     sum(change ^ 2 * before * after / one.events) AS chi_square
RETURN a.id AS actor, chi_square / (size(rising) - 1) AS score, moved, rising[0] AS more, rising[-1] AS less,
       before, after
ORDER BY score DESC, actor LIMIT $limit
