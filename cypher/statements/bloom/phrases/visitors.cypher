// Who visits $state in $network
// The hundred actors who are in a state most often
MATCH path = (:Actor)-[v:VISITED]->(:State {dataset: $dataset, network: $network, name: $state})
RETURN path ORDER BY v.count DESC LIMIT 100
