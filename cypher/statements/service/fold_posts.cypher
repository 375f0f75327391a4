// Make one Load of the open Loads of posted events. With $close, later posts begin another.
MATCH (:Dataset {name: $dataset})-[:HAS_LOAD]->(load:Load {format: $format}) WHERE load.closed IS NULL
WITH load ORDER BY load.revision DESC
WITH collect(load) AS loads, {
  rows: sum(load.rows), added: sum(load.added), repeated: sum(load.repeated), updated: sum(load.updated),
  rejected: sum(load.rejected), first_event: min(load.first_event), last_event: max(load.last_event)
} AS totals
WHERE size(loads) > 0
CALL (loads) {
  UNWIND loads AS load
  UNWIND range(0, size(load.reasons) - 1) AS i
  WITH load.reasons[i] AS reason, sum(load.reason_counts[i]) AS rows
  RETURN collect(reason) AS reasons, collect(rows) AS counts
}
WITH head(loads) AS kept, tail(loads) AS others, totals, reasons, counts
SET kept += totals, kept.reasons = reasons, kept.reason_counts = counts, kept.closed = CASE WHEN $close THEN true END
FOREACH (load IN others | DETACH DELETE load)
