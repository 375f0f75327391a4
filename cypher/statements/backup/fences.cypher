// Every dataset that has, or has had, a writer.
MATCH (fence:PathloomFence)
RETURN collect(fence.dataset) AS datasets
