"""Real PostgreSQL, MariaDB, S3 and xAPI servers on loopback, each with a password, and a weak relay."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import httpx
import sqlalchemy as sa

from pathloom.service.database.instance import free_port
from support.relay import _hang_up
from support.servers import wait_until
from support.shared import require

PASSWORD = "s3cr/et@pä#ss"
"""With the characters that a URL must escape."""
ESCAPED = quote(PASSWORD, safe="")
TELLTALE = "s3cr"
"""What every spelling of the password begins with."""


def program(name):
    """Debian keeps the programs of servers off the PATH."""
    places = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = shutil.which(name, path=os.pathsep.join(places))
    require(found and os.name == "posix", f"needs the program {name}")
    return found


@contextmanager
def _server(command, is_ready, stop=signal.SIGTERM, **settings):
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen([*map(str, command)], stdout=log, stderr=log, **settings) as process,
    ):

        def started():
            assert process.poll() is None, (log.seek(0), log.read())
            with suppress(sa.exc.DBAPIError, httpx.TransportError):
                return is_ready()

        try:
            wait_until(started)
            yield
        finally:
            process.send_signal(stop)


class SqlServer:
    """A server, through the login of its owner."""

    def __init__(self, scheme, dialect, port, first_database):
        self.scheme = scheme
        self.port = port
        self._dialect = dialect
        self._first_database = first_database

    def engine(self, database=None, **settings):
        url = sa.URL.create(
            self._dialect, "owner", "owner's", "127.0.0.1", self.port, database or self._first_database
        )
        return sa.create_engine(url, poolclass=sa.NullPool, **settings)

    def run(self, database, *statements):
        with self.engine(database, isolation_level="AUTOCOMMIT").connect() as connection:
            for statement in statements:
                connection.execute(sa.text(statement))
        return True

    def create(self, database):
        """A new database, all of whose tables the user `reader` may read."""
        self.run(None, f"CREATE DATABASE {database}")
        if self.scheme == "postgresql":
            self.run(database, "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader")
        else:
            self.run(None, f"GRANT SELECT ON {database}.* TO reader")

    def url(self, database, login=f"reader:{ESCAPED}", port=None):
        return f"{self.scheme}://{login}@127.0.0.1:{port or self.port}/{database}"


@contextmanager
def postgresql():
    initdb = program("initdb")
    with tempfile.TemporaryDirectory() as folder:
        user = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            user["user"] = "nobody"
        Path(folder, "password").write_text("owner's")
        settings = [
            "--username=owner",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--no-sync",
            "--no-locale",
        ]
        subprocess.run(
            [initdb, *settings, "--encoding=UTF8", "data"], check=True, capture_output=True, **user
        )
        server = SqlServer("postgresql", "postgresql+pg8000", free_port(), "postgres")
        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", server.port, "-k", "", "-F"]
        with _server(command, lambda: server.run(None), signal.SIGQUIT, **user):
            server.run(None, f"CREATE USER reader PASSWORD '{PASSWORD}'")
            yield server


@contextmanager
def mariadb():
    daemon = program("mariadbd")
    with tempfile.TemporaryDirectory() as folder:
        settings = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        settings += ["--innodb-flush-log-at-trx-commit=0", "--skip-name-resolve"]
        settings += ["--user=root"] if os.geteuid() == 0 else []
        subprocess.run(
            [program("mariadb-install-db"), *settings, "--skip-test-db"], check=True, capture_output=True
        )
        Path(folder, "users.sql").write_text(
            "SET NAMES utf8mb4;\nCREATE USER owner IDENTIFIED BY 'owner''s';\n"
            f"GRANT ALL ON *.* TO owner WITH GRANT OPTION;\nCREATE USER reader IDENTIFIED BY '{PASSWORD}';\n",
            encoding="utf-8",
        )
        server = SqlServer("mariadb", "mysql+pymysql", free_port(), "mysql")
        settings += ["--bind-address=127.0.0.1", f"--port={server.port}", f"--socket={folder}/socket"]
        settings += [f"--init-file={folder}/users.sql", "--character-set-server=utf8mb4"]
        with _server(
            [daemon, *settings, "--default-time-zone=+05:00"], lambda: server.run(None), signal.SIGKILL
        ):
            yield server


@contextmanager
def minio(folder):
    """Gives the endpoint of an S3 server, whose key is `reader`."""
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    environment = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": "reader",
        "MINIO_ROOT_PASSWORD": PASSWORD,
        # With these it asks its makers for no update, sends them no diagnostics, and opens no console.
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_BROWSER": "off",
    }
    command = [program("minio"), "server", folder / "data", "--address", f"127.0.0.1:{port}", "--quiet"]
    health = f"{endpoint}/minio/health/cluster"
    with _server(
        command, lambda: httpx.get(health, trust_env=False).is_success, signal.SIGKILL, env=environment
    ):
        yield endpoint


@contextmanager
def ralph(folder):
    """Gives the port of Ralph, a learning record store, whose user is `reader`. A page has 20 statements."""
    python = Path(program("ralph")).resolve().with_name("python")
    secret = TELLTALE + "et"  # its Basic authentication takes only ASCII
    hashing = f"import bcrypt; print(bcrypt.hashpw(b'{secret}', bcrypt.gensalt(4)).decode())"
    hashed = subprocess.run(
        [python, "-c", hashing], check=True, capture_output=True, text=True
    ).stdout.strip()
    user = {
        "username": "reader",
        "hash": hashed,
        "scopes": ["all"],
        "agent": {"mbox": "mailto:lms@example.org"},
    }
    (folder / "auth.json").write_text(json.dumps([user]))
    (folder / "fs_lrs.jsonl").touch()
    # It reports to Sentry only where RALPH_SENTRY_DSN is set.
    environment = {
        "RALPH_APP_DIR": str(folder),
        "RALPH_RUNSERVER_BACKEND": "fs",
        "RALPH_RUNSERVER_MAX_SEARCH_HITS_COUNT": "20",
    }
    port = free_port()
    command = [python, "-m", "uvicorn", "ralph.api:app", "--host", "127.0.0.1", "--port", port]
    url = f"http://reader:{secret}@127.0.0.1:{port}/xAPI"
    with _server(
        command,
        lambda: httpx.get(f"{url}/statements", trust_env=False).is_success,
        env=environment,
        cwd=folder,
    ):
        yield url


@contextmanager
def answering(answer):
    """An HTTP server for what no real one does on demand. `answer(path)` gives a status, headers and JSON.

    Gives its port, and the list of the requests that it has had: each a path and headers.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers))
            status, headers, content = answer(self.path)
            body = json.dumps(content).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_port, requests
        finally:
            server.shutdown()


class BrittleRelay:
    """A TCP relay that cuts the next `cuts` connections in which the server says more than `after` bytes."""

    def __init__(self, port, after, cuts):
        self.cuts = cuts
        self.after = after
        self._target = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(("127.0.0.1", self._target))
                for ends in ((client, server, False), (server, client, True)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, sender, receiver, is_answer):
        passed = 0
        with suppress(OSError):
            while data := sender.recv(512):
                passed += len(data)
                if is_answer and passed > self.after and self.cuts:
                    self.cuts -= 1
                    break
                receiver.sendall(data)
        _hang_up(receiver)
        _hang_up(sender)
