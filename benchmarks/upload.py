"""A million rows in the browser, from choosing the file to the first network, against the command line.

It needs Chromium. Both sides use one server, which has done a small job of each, and they take turns.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import PATHLOOM, command, own_server, synthetic_log

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.app import running_app
from support.browser import open_page

ROUNDS = 3
TARGET = 1.5
# A locator looks only twice a second, and these are tried at every frame.
_CAN_BE_PRESSED = """name => [...document.querySelectorAll(".bring button")]
    .some(button => button.textContent === name && !button.disabled)"""
_IS_DRAWN = "name => document.title.includes(name) && document.querySelector('.state')?.checkVisibility()"


def on_command_line(log, dataset):
    load, _ = command(PATHLOOM, "load", log, "--dataset", dataset)
    network, _ = command(PATHLOOM, "network", dataset)
    return load + network


def in_browser(page, log, dataset):
    """With the upload, the preview, the load and the drawing, and no time for the user's two clicks."""
    page.get_by_role("button", name="Add data").click()
    page.get_by_label("It goes into").select_option("")
    page.get_by_label("Name of the new dataset").fill(dataset)
    start = time.perf_counter()
    page.locator("#bring-files").set_input_files(log)
    for name in ("Load", "Show the network"):
        page.wait_for_function(_CAN_BE_PRESSED, arg=name)
        page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_function(_IS_DRAWN, arg=dataset)
    return time.perf_counter() - start


def main(events):
    small = synthetic_log(10_000)
    log = synthetic_log(events)
    with own_server(), tempfile.TemporaryDirectory() as folder:
        on_command_line(small, "warm-typed")
        with running_app(Path(folder)) as app, open_page(bypass_csp=True) as page:
            page.set_default_timeout(600_000)
            page.goto(app.address())
            in_browser(page, small, "warm-dropped")
            typed, dropped = [], []
            for number in range(ROUNDS):
                dropped.append(in_browser(page, log, f"dropped-{number}"))
                typed.append(on_command_line(log, f"typed-{number}"))
    ratio = statistics.median(dropped) / statistics.median(typed)
    print("| Rows | Browser | `load` and `network` | Ratio | Target |\n| --- | --- | --- | --- | --- |")
    print(
        f"| {events:,} | {statistics.median(dropped):.1f} s | {statistics.median(typed):.1f} s | {ratio:.2f} "
        f"| at most {TARGET}{'' if ratio <= TARGET else ', **missed**'} |"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
