"""Write the files of a kept edition into a folder."""

import zlib
from pathlib import Path

from pathloom.cypher.database import Database
from pathloom.cypher.datasets import require_dataset
from pathloom.cypher.history import read_files
from pathloom.errors import InputError
from pathloom.service.report.files import drafting, replace_together


def write_edition(database: Database, dataset: str, number: int, out: Path) -> list[Path]:
    """Write an edition's files as they were, but for those that were erased since, and return their paths."""
    require_dataset(database, dataset)
    is_number = isinstance(number, int) and not isinstance(number, bool) and 0 < number < 2**63
    edition = read_files(database, dataset, number) if is_number else None
    if edition is None:
        raise InputError(
            f"{dataset!r} keeps no edition {number!r}. `pathloom history` lists those that it has."
        )
    if not edition["files"]:
        raise InputError(f"The files of edition {number} were removed when data behind them were erased.")
    if out.is_dir() and any(out.iterdir()):
        raise InputError(f"{out} is not empty. Choose a new folder, so that two editions do not mix.")
    moves = {}
    with drafting(out) as draft:
        for place, (path, data) in enumerate(edition["files"]):
            if not (out / path).resolve().is_relative_to(out.resolve()):  # a dump may come from anywhere
                raise InputError(f"Edition {number} has a file outside its folder, so nothing was written.")
            (draft / str(place)).write_bytes(zlib.decompress(data))
            moves[draft / str(place)] = out / path
        replace_together(draft, moves)
    return list(moves.values())
