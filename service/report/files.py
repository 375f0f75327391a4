"""How reports and exports name their files, and replace earlier ones."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pathloom.errors import InputError


def slug(name: str) -> str:
    """A part of a file's name, from any text. It is empty if that has no letter or digit."""
    # A file's name holds 255 bytes, and a letter takes up to four.
    return re.sub(r"\W+", "-", name.lower())[:50].strip("-")


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """A folder within `out` in which to write everything first, so a failure leaves earlier files whole."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        draft = tempfile.TemporaryDirectory(dir=out, prefix=".draft-")
    except OSError as error:
        raise InputError(f"Cannot write in {out}: {error.strerror}. Choose another folder.") from None
    with draft as folder:
        yield Path(folder)
