// Which kinds of behaviour are there, and how common is each?
// `own_network` names the cluster's network, which the other queries take.
// $dataset dataset: The dataset.
// $network network = "default": The network that was clustered.
// $analysis clustering = "cluster": The command that made the clusters: cluster or mixture.
MATCH (:Network {dataset: $dataset, name: $network})-[:HAS_CLUSTER]->(c {produced_by: $analysis})
RETURN c.cluster AS cluster, c.size AS size, c.share AS share, c.actors AS actors, c.mean_length AS mean_length,
       c.own_network AS own_network
ORDER BY cluster
