// The weeks that one table of kept counts has, and the revision that all of them cover.
MATCH (:Dataset {name: $dataset})-[:HAS_COUNTS]->(part:PathloomCounts {grain: $grain})
RETURN collect(part.week) AS weeks, min(part.revision) AS revision
