// A dataset's recipes, and its current Runs, oldest first.
// A Run brings its options, the networks that it compares and the actors whose events it chained,
// only where no recipe accounts for it.
MATCH (d:Dataset {name: $dataset})
WITH d, [(d)-[:HAS_RECIPE]->(recipe) | properties(recipe)] AS recipes
WITH d, recipes, [recipe IN recipes | recipe.request] AS known
RETURN recipes, COLLECT {
  MATCH (d)-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n)-[:HAS_RUN]->(run {current: true})
  WITH n, run, run.request IN known AS has_recipe
  RETURN [n.name, run.analysis, coalesce(run.request, ''), run.at.epochMillis,
          CASE WHEN has_recipe THEN null ELSE run.options END,
          CASE WHEN has_recipe THEN [] ELSE [(n)-[:COMPARES]->(side) | side.name] END,
          CASE WHEN has_recipe OR run.analysis <> 'events' THEN [] ELSE COLLECT {
            MATCH (n)-[:USES]->(sequence)<-[:HAS_SEQUENCE]-(actor) WHERE EXISTS { (sequence)-[:HAS_EVENT]->() }
            RETURN DISTINCT actor.id
          } END]
  ORDER BY run.at, n.name, run.analysis
} AS runs
