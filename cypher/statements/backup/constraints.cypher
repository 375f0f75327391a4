// Each constraint, with the statement that creates it.
SHOW CONSTRAINTS YIELD name, createStatement
RETURN name, createStatement AS text ORDER BY name
