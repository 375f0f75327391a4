// What did an earlier report say?
// It gives the findings of each job's last edition up to a day, in the order of their page.
// $dataset dataset: The dataset.
// $day date = "9999-12-31": The day on which the report was the latest. Default: now.
// $course course = "": The course whose page is wanted, by its id or name. Default: the first page.
MATCH (:Dataset {name: $dataset})-[:HAS_EDITION]->(edition) WHERE edition.day <= date($day)
WITH edition ORDER BY edition.number
WITH edition.job AS job, collect(edition)[-1] AS edition
MATCH (edition)-[:SAID]->(finding)
WHERE CASE WHEN $course = '' THEN finding.page = 'report.html'
           ELSE finding.course = $course AND (finding.page <> 'report.html' OR NOT edition.by_course) END
RETURN edition.number AS edition, job, toString(edition.day) AS day, finding.course AS course, finding.kind AS kind,
       toString(finding.week) AS week, finding.text AS text, finding.trust AS trust
ORDER BY edition, finding.position
