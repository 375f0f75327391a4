// Whether the dataset and these networks are as a job found them. $networks: [{name, stamp}].
MATCH (d:Dataset {name: $dataset})
RETURN d.revision = $revision AND d.stamp = $stamp AND all(seen IN $networks WHERE EXISTS {
  (:Network {dataset: $dataset, name: seen.name, stamp: seen.stamp})
}) AS unchanged
