// The Mondays of the weeks in which a network has events.
MATCH (n) WHERE elementId(n) = $handle
RETURN [week IN coalesce(n.weeks, []) | toString(week)] AS weeks
