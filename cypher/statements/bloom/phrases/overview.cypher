// Networks
// The dataset, with its networks, comparisons and models
MATCH path = (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->()
RETURN path
