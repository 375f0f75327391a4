"""Run the `pathloom` command as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path

PATHLOOM = str(Path(sys.executable).with_name("pathloom"))


def run(*arguments, code=0, env=None, cwd=None):
    """The finished process, which must have exited with `code`, and without a traceback."""
    done = subprocess.run(
        [PATHLOOM, *map(str, arguments)],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        check=False,
    )
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def run_json(*arguments, **settings):
    return json.loads(run(*arguments, "--json", **settings).stdout)
