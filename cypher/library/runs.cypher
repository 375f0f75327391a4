// Which analyses gave a network its results, and with which seeds?
// $dataset dataset: The dataset.
// $network network = "default": The network.
MATCH (n:Network {dataset: $dataset, name: $network})-[:HAS_RUN]->(run {current: true})
RETURN run.analysis AS analysis, run.seed AS seed, run.option_iterations AS iterations, run.version AS version,
       run.revision AS revision, run.at AS computed_at
ORDER BY computed_at, analysis
