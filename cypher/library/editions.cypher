// Which reports are kept?
// `cleared` says that some of an edition was removed, with the data behind it.
// $dataset dataset: The dataset.
MATCH (:Dataset {name: $dataset})-[:HAS_EDITION]->(edition)
RETURN edition.number AS edition, edition.job AS job, toString(edition.day) AS day, edition.revision AS revision,
       COUNT { (edition)-[:SAID]->() } AS findings, COUNT { (edition)-[:HAS_FILE]->() } AS files,
       edition.cleared AS cleared, edition.at AS written_at
ORDER BY edition
