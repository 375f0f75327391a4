// What a job's editions said under a limit of at least $min_actors. A finding on two pages comes once.
MATCH (:Dataset {name: $dataset})-[:HAS_EDITION]->(edition)-[:SAID]->(finding)
WHERE ($job IS NULL OR edition.job = $job) AND edition.min_actors >= $min_actors
WITH edition, finding ORDER BY finding.position
WITH edition, finding.course AS course, finding.kind AS kind, coalesce(finding.alert, finding.text) AS about,
     collect(finding)[-1] AS finding
WITH edition, course, kind, finding ORDER BY edition.number, finding.position
RETURN collect([edition.number, toString(edition.day), course, toString(finding.week), kind, finding.new,
                finding.text, finding.trust]) AS rows
