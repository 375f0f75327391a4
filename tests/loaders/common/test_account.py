"""What a load says of its files."""

from types import SimpleNamespace

from pathloom.loaders.common.account import without_repeats


def test_a_note_that_many_files_share_is_given_once():
    files = [SimpleNamespace(file=f"week-{week}.csv") for week in range(1, 6)]
    shared = [f"{one.file}: 'student' is the actor." for one in files]
    rare = ["week-2.csv: Set aside: 1 row.", "week-3.csv: Set aside: 1 row.", "Note: no file's."]
    assert without_repeats([*shared, *rare, *rare], files) == (
        "week-1.csv and 4 more files: 'student' is the actor.",
        *rare,
    )
