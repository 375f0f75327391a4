"""How reports and exports name their files, and replace earlier ones."""

import hashlib
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pathloom.errors import InputError

PAGE = "report.html"
TABLES = "report-tables"
LONG_TABLES_FOLDER = "tables"
COURSES = "courses"

_SAFE_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,78}[A-Za-z0-9])?")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def slug(name: str) -> str:
    """A part of a file's name, from any text. It is empty if that has no letter or digit."""
    # A file's name holds 255 bytes, and a letter takes up to four.
    return re.sub(r"\W+", "-", name.lower())[:50].strip("-")


def course_page(course: str, *, with_digest: bool = False) -> str:
    """The path of a course's page within a report's folder. An id that is no safe name gets a digest."""
    if with_digest or not _SAFE_NAME.fullmatch(course) or _DEVICE.fullmatch(course):
        course = f"{slug(course)}~{hashlib.sha256(course.encode()).hexdigest()[:10]}"
    return f"{COURSES}/{course}/{PAGE}"


def course_pages(courses: Collection[str]) -> dict[str, str]:
    """The page of each of a dataset's courses.

    Ids that differ only in letter case get digests too, as Windows and macOS would give them one folder.
    """
    uses = Counter(course.lower() for course in courses)
    return {course: course_page(course, with_digest=uses[course.lower()] > 1) for course in courses}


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


def replace_together(draft: Path, moves: Mapping[Path, Path], removed: Iterable[Path] = ()) -> None:
    """Move each drafted file to its place, and remove others: all of it, or else none.

    Windows refuses to move a file that a program such as Excel has open. So every old file is first moved
    aside into the draft, which finds such a file while each move can still be undone.
    """
    old = [path for path in dict.fromkeys([*moves.values(), *removed]) if path.is_file()]
    aside = {path: draft / f".old-{number}" for number, path in enumerate(old)}
    done = []
    try:
        for source, target in (*aside.items(), *moves.items()):
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except BaseException as error:
        for earlier_source, earlier_target in reversed(done):
            earlier_target.replace(earlier_source)
        if not isinstance(error, OSError):
            raise
        raise InputError(
            f"Cannot replace {moves.get(source, source)}: {error.strerror}. If a program such as Excel "
            "has it open, close it and run this again. The earlier files are as they were."
        ) from None
