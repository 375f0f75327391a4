// Who is in which block of a contact model?
// $dataset dataset: The dataset.
// $model model = "expsbm": A fit made by `pathloom expsbm`.
// $limit count = 1000000: The most rows to return.
// Needs: expsbm
// Names actors.
MATCH (:Dataset {name: $dataset})-[:HAS_MODEL]->({name: $model})-[:HAS_BLOCK]->(b)<-[m:MEMBER_OF]-(a:Actor)
RETURN b.block AS block, a.id AS actor, m.probability AS probability
ORDER BY block, actor LIMIT $limit
