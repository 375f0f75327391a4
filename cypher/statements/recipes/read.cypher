// A dataset's recipes, and its current Runs, oldest first.
// A Run brings its options, and the networks that it compares, only where no recipe accounts for it.
MATCH (d:Dataset {name: $dataset})
WITH d, [(d)-[:HAS_RECIPE]->(recipe) | properties(recipe)] AS recipes
WITH d, recipes, [recipe IN recipes | recipe.request] AS known
RETURN recipes, COLLECT {
  MATCH (d)-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(n)-[:HAS_RUN]->(run {current: true})
  WITH n, run, run.request IN known AS has_recipe
  RETURN [n.name, run.analysis, coalesce(run.request, ''), run.at.epochMillis,
          CASE WHEN has_recipe THEN null ELSE run.options END,
          CASE WHEN has_recipe THEN [] ELSE [(n)-[:COMPARES]->(side) | side.name] END]
  ORDER BY run.at, n.name, run.analysis
} AS runs
