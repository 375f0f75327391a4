// What was loaded, and what became of its rows?
// $dataset dataset: The dataset.
MATCH (:Dataset {name: $dataset})-[:HAS_LOAD]->(load)
RETURN load.revision AS revision, load.file AS file, load.added AS added, load.repeated AS repeated,
       load.rejected AS rejected, load.at AS loaded_at
ORDER BY revision, file
