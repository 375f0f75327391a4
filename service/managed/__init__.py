"""The Neo4j that Pathloom fetches and runs for its user."""
