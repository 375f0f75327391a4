// A dataset that does not exist needs no fence. A writer that finds none stops, as it does at a foreign one.
MATCH (fence:PathloomFence {dataset: $dataset})
WHERE NOT EXISTS { (:Dataset {name: $dataset}) } AND NOT EXISTS { (:PathloomStaged {dataset: $dataset}) }
DELETE fence
