"""The driver of each kind of database, and what it is told when it connects."""

import os
import sqlite3
import ssl
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pathloom.errors import InputError, unknown
from pathloom.loaders.sources.address import Address
from pathloom.loaders.sources.source import TIMEOUT, require_driver

_FAMILIES = {
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "pgsql": "postgresql",
    "mariadb": "mysql",
    "mysql": "mysql",
    "mysqli": "mysql",
    "sqlite": "sqlite",
}
_DRIVERS = {
    "postgresql": ("pg8000", "postgresql"),
    "mysql": ("pymysql", "mariadb"),
    "sqlite": ("sqlite3", "sql"),
}
"""Each family's module, and the extra that installs it."""
_SSL_MODES = ("disable", "prefer", "require", "verify-ca", "verify-full")
_PARAMETERS = ("user", "password", "socket", "sslmode", "sslrootcert", "connect_timeout", "charset")


@dataclass(frozen=True, slots=True, repr=False)
class Driver:
    """What SQLAlchemy's engine is made with. The login is in the `settings`, so its URL holds no secret."""

    dialect: str
    settings: dict[str, Any]


def family_of(address: Address) -> str:
    """A driver in the scheme, as in postgresql+psycopg, is ignored, so that another program's URL works."""
    scheme = address.scheme.partition("+")[0]
    if scheme not in _FAMILIES:
        raise unknown("kind of source", scheme, ["postgresql", "mariadb", "mysql", "sqlite", "https", "s3"])
    return _FAMILIES[scheme]


def require_sql_driver(address: Address) -> None:
    module, extra = _DRIVERS[family_of(address)]
    require_driver(address, f"pathloom[{extra}]", "sqlalchemy", module)


def driver_for(address: Address) -> Driver:
    family = family_of(address)
    database = unquote(address.path.removeprefix("/"))
    given = address.parameters
    for name in given:
        if name not in _PARAMETERS:
            raise unknown("parameter of a database's address", name, _PARAMETERS)
    if family == "sqlite":
        if not Path(database).is_file():
            raise InputError(
                f"There is no file at {address!r}. An absolute path has four slashes: sqlite:////"
            )
        read_only = f"{Path(database).resolve().as_uri()}?mode=ro"
        return Driver("sqlite", {"creator": partial(sqlite3.connect, read_only, uri=True)})

    user = address.user or given.get("user")
    if not database or not user:
        raise InputError(
            f"{address!r} needs a user and a database: {address.scheme}://USER:PASSWORD@HOST/NAME."
        )
    password = address.password or given.get("password")
    arguments: dict[str, Any] = {"user": user, "database": database, "host": address.host or "localhost"}
    mode = given.get("sslmode", "verify-full" if "sslrootcert" in given else "prefer")
    context = _tls(mode, given.get("sslrootcert"))
    if family == "postgresql":
        arguments |= {
            "password": password or os.environ.get("PGPASSWORD", ""),
            "port": address.port or 5432,
            "unix_sock": given.get("socket"),
            "ssl_context": False if mode == "disable" else context,
            "timeout": TIMEOUT,
            "application_name": "pathloom",
        }
        return Driver("postgresql+pg8000", {"connect_args": arguments})
    arguments |= {
        "password": (password or os.environ.get("MYSQL_PWD", "")).encode(),  # the driver would take Latin-1
        "port": address.port or 3306,
        "unix_socket": given.get("socket"),
        "ssl": context,
        "ssl_disabled": mode == "disable",
        "read_timeout": TIMEOUT,
        "charset": "utf8mb4",
        # A TIMESTAMP column comes in the session's zone, and without an offset.
        "init_command": "SET time_zone = '+00:00'",
    }
    return Driver("mysql+pymysql", {"connect_args": arguments})


def _tls(mode: str, authority: str | None) -> ssl.SSLContext | None:
    """The context that enforces one of libpq's modes, or None where TLS is not required."""
    if mode not in _SSL_MODES:
        raise unknown("sslmode", mode, _SSL_MODES)
    if mode in ("disable", "prefer"):
        return None
    try:
        context = ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise InputError(f"The certificates in sslrootcert={authority} cannot be read: {error}") from None
    context.check_hostname = mode == "verify-full"
    if mode == "require" and authority is None:
        context.verify_mode = ssl.CERT_NONE
    return context
