// Who is in which cluster?
// Where sequences were clustered, an actor may be in several clusters. `share` is the share of the actor's
// sequences that are in this one.
// $dataset dataset: The dataset.
// $network network = "default": The network that was clustered.
// $analysis clustering = "cluster": The command that made the clusters: cluster or mixture.
// $limit count = 1000000: The most rows to return.
// Names actors.
MATCH (:Network {dataset: $dataset, name: $network})-[:HAS_CLUSTER]->(c {produced_by: $analysis})
MATCH (c)<-[m:MEMBER_OF]-(a:Actor)
WITH a, c.cluster AS cluster, count(m) AS memberships
WITH a, collect({cluster: cluster, memberships: memberships}) AS own, sum(memberships) AS total
UNWIND own AS one
RETURN one.cluster AS cluster, a.id AS actor, toFloat(one.memberships) / total AS share
ORDER BY cluster, share DESC, actor LIMIT $limit
