"""The note that a run found no new data. It is all that such a run changes in the last report."""

from pathlib import Path

from pathloom.service.report.files import drafting
from pathloom.service.report.inventory import listed_files, replace_report

NOTE = "This run found no new data. If there should be some, check that the export arrived."
_PLACE = b"<!-- notes on the data -->"


def note_no_new_data(page: Path) -> None:
    """Add the note to a report that has been written, unless it has it. Nothing is drawn again."""
    content = page.read_bytes()
    if NOTE.encode() not in content:
        with drafting(page.parent) as draft:
            noted = content.replace(_PLACE, f'<p class="note">{NOTE}</p>'.encode(), 1)
            (draft / page.name).write_bytes(noted)
            replace_report(page.parent, draft, {draft / page.name: page}, listed_files(page.parent))
