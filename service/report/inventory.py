"""The list of a report's files, by which a later report removes those that it lacks, and no other file."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pathloom.service.report.files import PAGE, TABLES, drafting, replace_together

INVENTORY = ".report-files.json"
"""In a report's folder: the digest of each file that was written, by its path within the folder."""


def replace_report(out: Path, draft: Path, moves: Mapping[Path, Path], kept: Collection[Path] = ()) -> None:
    """Put the drafted files in place of the last report's, all or none. Its `kept` files stay as they are.

    Its other files go, as they may show what this report leaves out, and nothing would ever correct them.
    """
    sources = {path: path for path in kept if path.is_file()} | {
        path: source for source, path in moves.items()
    }
    digests = {path.relative_to(out).as_posix(): _digest(source) for path, source in sources.items()}
    (draft / INVENTORY).write_text(json.dumps(digests, indent=0, sort_keys=True), encoding="utf-8")
    removed = _as_written(out, but=sources)
    if (out / PAGE).is_file() and not (out / INVENTORY).exists():  # as version 0.1.0 left its reports
        removed += (out / TABLES).glob("*.csv")
    # The list comes first, so a kill leaves no file that it lacks.
    replace_together(draft, {draft / INVENTORY: out / INVENTORY, **moves}, removed)
    _remove_emptied_folders(out, removed)


def remove_report(out: Path) -> None:
    """Remove the report in a folder, if there is one, and the folder if it holds nothing else."""
    if not (out / INVENTORY).is_file():
        return
    removed = _as_written(out)
    with drafting(out) as draft:
        replace_together(draft, {}, [*removed, out / INVENTORY])
    _remove_emptied_folders(out, removed)
    with suppress(OSError):
        out.rmdir()


def listed_files(out: Path) -> set[Path]:
    """The files of the last report in this folder. Some may have been changed or deleted since."""
    return set(_read(out))


def _read(out: Path) -> dict[Path, object]:
    try:
        listed = json.loads((out / INVENTORY).read_bytes())
    except (OSError, ValueError):
        return {}
    entries = listed.items() if isinstance(listed, dict) else ()
    # A folder may come from anywhere, so no path may lead out of it.
    return {
        out / path: digest for path, digest in entries if not (Path(path).anchor or ".." in Path(path).parts)
    }


def _as_written(out: Path, but: Collection[Path] = ()) -> list[Path]:
    """The listed files, but for some, that still hold what was written."""
    found = []
    for file, digest in _read(out).items():
        with suppress(OSError):
            if file not in but and file.is_file() and _digest(file) == digest:
                found.append(file)
    return found


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _remove_emptied_folders(out: Path, removed: Iterable[Path]) -> None:
    folders = {folder for file in removed for folder in file.relative_to(out).parents[:-1]}
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):  # it holds another file
            (out / folder).rmdir()
