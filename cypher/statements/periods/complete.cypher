// A week is complete once the log of the whole dataset has passed its end. Exports end with their week, so
// the last week is complete too if a load that ran after it reached its Sunday. $epoch is on the dataset's clock.
MATCH (d:Dataset {name: $dataset})-[:HAS_COURSE]->(course)
WITH d, max(course.last_day) AS sunday
WITH d, sunday, date({timezone: $epoch.timezone}) AS today, EXISTS {
  (d)-[:HAS_LOAD]->(load)
  WHERE date(datetime({datetime: coalesce(load.last_event, $epoch), timezone: $epoch.timezone})) >= sunday
    AND date(datetime({datetime: load.at, timezone: $epoch.timezone})) > sunday
} AS reached
MATCH (d)-[:HAS_COURSE]->()-[:HAS_PERIOD]->(period)
WITH period, period.last_day < today AND (period.last_day < sunday OR reached) AS complete
WHERE period.complete IS NULL OR period.complete <> complete
SET period.complete = complete
