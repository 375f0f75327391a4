// What leads to $state in $network
// The transitions into a state
MATCH path = ()-[:TRANSITION]->(:State {dataset: $dataset, network: $network, name: $state})
RETURN path
