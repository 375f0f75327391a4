// How many of our indexes and constraints are ready.
SHOW INDEXES YIELD name, state
WHERE name STARTS WITH 'pathloom_' AND state = 'ONLINE'
RETURN count(*) AS present
