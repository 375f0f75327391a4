// What follows $state in $network
// The transitions out of a state
MATCH path = (:State {dataset: $dataset, network: $network, name: $state})-[:TRANSITION]->()
RETURN path
