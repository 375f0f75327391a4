"""`pathloom app` as a real process on a free loopback port, and a client that is signed in to it."""

import os
import re
import subprocess
from contextlib import contextmanager

import httpx

from support.cli import PATHLOOM
from support.servers import wait_until
from support.service import Served, ok


class RunningApp(Served):
    """As `Served`, with the owner's token for both `reader` and `writer`."""

    def __init__(self, process, log):
        self.log = log
        url, _, key = self.address().partition("/#key=")
        token = ok(httpx.post(f"{url}/api/app/session", json={"key": key}, trust_env=False, timeout=60))[
            "token"
        ]
        super().__init__(process, log, url, {"read": token, "write": token})

    def address(self):
        """The newest one-time address, which is yet to be used."""
        return re.findall(r"http://\S+#key=\S+", self.log.read_text())[-1]

    def send(self, path, dataset, /, **body):
        return self.writer.post(f"/api/{path}", params={"dataset": dataset}, json=body)

    def upload(self, path):
        sent = self.writer.post("/api/app/uploads", params={"name": path.name}, content=path.read_bytes())
        return ok(sent)["id"]

    def task(self, response):
        """The task that a request has started, once it has ended."""
        path = f"/api/app/tasks/{ok(response)['id']}"
        return wait_until(lambda: (now := ok(self.writer.get(path)))["outcome"] and now)

    def bring(self, dataset, *paths, kind="load", **options):
        """Upload, preview and load files, as the page does. Returns the preview."""
        body = {"uploads": [self.upload(path) for path in paths], "kind": kind, "options": options}
        preview = ok(self.send("app/preview", dataset, **body))
        assert not preview["doubt"], preview["doubt"]
        ended = self.task(self.send("app/load", dataset, **body))
        assert ended["status"] == "done", ended
        return preview

    def ask(self, dataset, job, network="default", **options):
        """The answer of an analysis."""
        ended = self.ended(ok(self.send("run", dataset, job=job, network=network, options=options)))
        assert ended["status"] == "done", ended
        return self.get(f"answers/{ended['id']}", dataset=dataset)


@contextmanager
def running_app(folder, *arguments, environment=None):
    """The app, with its output in `folder`. It is stopped at the end if it still runs."""
    folder.mkdir(exist_ok=True)
    log = folder / "log"
    words = [PATHLOOM, "app", "--no-browser", *map(str, arguments)]
    with (
        log.open("w") as file,
        subprocess.Popen(words, stdout=file, stderr=file, env=os.environ | (environment or {})) as process,
    ):
        try:
            wait_until(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            app = RunningApp(process, log)
            with app.anyone, app.reader, app.writer:
                yield app
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()
