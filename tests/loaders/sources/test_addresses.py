"""Addresses, and what their errors may say."""

import sys
from pathlib import Path

import pytest

import pathloom
from pathloom.errors import InputError, PathloomError
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.sources.address import Address, is_address
from pathloom.loaders.sources.opening import open_source
from pathloom.loaders.sources.options import AddressOptions


def opened(url, **options):
    return open_source(Address.parse(url), AddressOptions(**options), ReadOptions(), Path("unused"))


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("postgresql://ann:hunter/2@db.example/moodle", "%2F"),
        ("postgresql://ann:12/hunter@db.example/moodle", "%2F"),
        ("postgresql://ann:hunter#2@db.example/moodle", "%23"),
        ("postgresql://ann:hunter/moodle", "cannot be split"),
        ("postgresql:/ann:hunter@db.example/moodle", "not a URL"),
        ("ann:hunter@db.example/moodle", "not a URL"),
        ("host=db.example password=hunter", "not a URL"),
        ("jdbc:postgresql://db.example/moodle?password=hunter", "not a URL"),
        ("env:postgresql://ann:hunter@db.example/moodle", "name of an environment variable"),
        ("env:PATHLOOM_NO_SUCH_VARIABLE", "is not set"),
        ("postgre://ann:hunter@db.example/moodle", "Did you mean 'postgresql'"),
        ("postgresql://ann:hunter@db.example", "needs a user and a database"),
        ("mariadb://ann:hunter@db.example/moodle?sslmod=require", "Did you mean 'sslmode'"),
        ("https://hunter@lrs.example/xapi", "has no secret"),
        ("s3://ann:hunter@store.example:9000/bucket", "endpoint_url"),
    ],
)
def test_a_faulty_address_is_explained_and_never_quoted(url, words):
    assert is_address(url)
    with pytest.raises(InputError, match=words) as raised:
        opened(url)
    assert "hunter" not in str(raised.value)


def test_paths_are_no_addresses():
    paths = ["log.csv", "C:/logs/a.csv", r"C:\ann@uni\a.csv", "exports/10:30 ann@uni.csv", "-", Path("env")]
    assert not any(map(is_address, paths))


def test_a_reader_of_files_does_not_quote_an_address():
    with pytest.raises(InputError, match=r"^Only `load` reads from an address[^@]*$"):
        pathloom.read_events("postgresql://ann:hunter@db.example/moodle")


def test_a_new_password_or_another_spacing_keeps_the_bookmark_and_another_query_does_not():
    def source_id(login, query):
        return opened(f"postgresql://{login}@db.example/lms", query=query, cursor="id").id

    assert source_id("ann:1", "SELECT * FROM a") == source_id("bo:2", "SELECT *\n  FROM a;")
    assert source_id("ann:1", "SELECT * FROM a") != source_id("ann:1", "SELECT * FROM b")


def test_an_unforeseen_exception_of_a_driver_loses_its_secrets():
    def fail():
        raise KeyError("hunter/2, hunter%2F2, Basic YW5uOmh1bnRlci8y and hunter3")

    with pytest.raises(PathloomError, match=r"KeyError: '\*\*\*, \*\*\*, Basic \*\*\* and \*\*\*'") as raised:
        opened("https://ann:hunter%2F2@lrs.example/xapi?api_key=hunter3").guarded(fail)
    assert raised.value.__context__ is None


@pytest.mark.parametrize(
    ("scheme", "module", "extra"),
    [
        ("postgresql", "pg8000", "postgresql"),
        ("mysql", "sqlalchemy", "mariadb"),
        ("https", "httpx", "lrs"),
        ("s3", "s3fs", "s3"),
    ],
)
def test_a_missing_driver_names_its_extra(monkeypatch, scheme, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"pip install 'pathloom\[{extra}\]'"):
        opened(f"{scheme}://ann:secret@source.example/logs")
