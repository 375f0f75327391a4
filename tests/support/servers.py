"""Real servers for tests."""

from contextlib import contextmanager
from dataclasses import replace

from pathloom.cypher.database import Login
from pathloom.service.managed.instance import Instance, free_port
from pathloom.service.managed.jars import fetch, pins


@contextmanager
def outside_server(folder):
    """A Neo4j without GDS that Pathloom does not manage. Gives its login."""
    plugins = folder / "no-plugins"
    plugins.mkdir()
    instance, port, password = Instance(folder / "server"), free_port(), "an outside password"
    try:
        instance.spawn(replace(fetch(pins()), plugins=plugins), port, password)
        instance.wait()
        yield Login(f"bolt://127.0.0.1:{port}", "neo4j", password)
    finally:
        instance.stop()


def environment_for(login):
    """The variables that point Pathloom at a server."""
    return {"NEO4J_URI": login.uri, "NEO4J_USERNAME": login.username, "NEO4J_PASSWORD": login.password}


def cypher(database, text, **parameters):
    """The rows of any query, as an analyst would run it."""
    with database.session() as session:
        return [dict(record) for record in session.run(text, parameters)]
