"""Transition network analysis of event logs, stored in Neo4j."""
