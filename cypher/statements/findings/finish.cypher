// Keep the values that were written onto edges ahead of their Runs.
MATCH (marker:PathloomStaged {dataset: $dataset}) WHERE EXISTS { (marker)-[:FILLS]->() }
DETACH DELETE marker
