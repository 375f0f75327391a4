// Which kinds of behaviour are there, and how common is each?
// `own_network` names the cluster's network, which the other queries take.
// Clusters with the same `kind` are parts of one group of people, with no clear border between them.
// `verdict` says whether the data have distinct kinds at all.
// $dataset dataset: The dataset.
// $network network = "default": The network that was clustered.
// $analysis clustering = "cluster": The command that made the clusters: cluster or mixture.
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_CLUSTER]->(c {produced_by: $analysis})
RETURN c.cluster AS cluster, c.kind AS kind, c.size AS size, c.share AS share, c.actors AS actors,
       c.mean_length AS mean_length, c.stability AS stability, c.own_network AS own_network,
       n[$analysis + '_verdict'] AS verdict
ORDER BY cluster
