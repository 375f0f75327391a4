// How many steps does it take to reach a state?
// `steps` is absent where the state may never be reached; `reach` is the chance that it is.
// $dataset dataset: The dataset.
// $network network = "default": The network.
// $state state: The state that is reached.
// $limit count = 20: The most rows to return.
// Needs: passage-times
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_PASSAGE]->(:Passage {state: $state})<-[r:REACHES]-(origin)
RETURN origin.state AS source, r.passage AS steps, r.reach AS reach, r.passage_if_reached AS steps_if_reached
ORDER BY steps_if_reached, source LIMIT $limit
