// What does a model of ties say about each effect?
// The posterior median and 95% interval. Trust them only where `converged` is true.
// $dataset dataset: The dataset.
// $model model = "hlsm": A fit made by `pathloom hlsm`, or by hmmsbm, p2 or srm.
// Needs: hlsm or hmmsbm or p2 or srm
MATCH (:Dataset {name: $dataset})-[:HAS_MODEL]->(m {name: $model})-[:HAS_COEFFICIENT]->(c)
RETURN c.name AS parameter, c.median AS median, c.q025 AS lower, c.q975 AS upper, c.odds_ratio AS odds_ratio,
       c.rhat AS rhat, m.converged AS converged, c.actors AS actors
ORDER BY c.position
