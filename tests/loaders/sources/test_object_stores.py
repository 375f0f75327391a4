"""Objects on a real S3 server, and standard input."""

import gzip
import os
import subprocess
from urllib.parse import urlsplit

import pytest
import s3fs

from pathloom.errors import InputError, PathloomError
from pathloom.loaders.sources import objects
from pathloom.service.features.events.load import set_aside_folder
from support.cli import PATHLOOM
from support.graph import one, stored_actions
from support.sources import ESCAPED, PASSWORD, TELLTALE, BrittleRelay, answering, minio

pytestmark = pytest.mark.notes("Going by the names")


@pytest.fixture(autouse=True)
def no_other_login(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(scope="module")
def endpoint(server, tmp_path_factory):
    with minio(tmp_path_factory.mktemp("minio")) as url:
        yield url


@pytest.fixture
def bucket(endpoint, dataset):
    """A bucket named as the dataset is. Gives the function that puts an object in it."""
    store = s3fs.S3FileSystem(key="reader", secret=PASSWORD, endpoint_url=endpoint)
    store.mkdir(dataset)
    return lambda name, content: store.pipe(f"{dataset}/{name}", content)


def log(day, actions, note=""):
    rows = [f"ann,{action},2026-09-{day:02} 10:{minute:02},{note}" for minute, action in enumerate(actions)]
    return "\n".join(["student,action,time,note", *rows, ""]).encode()


def test_only_new_or_changed_objects_are_read(db, dataset, endpoint, bucket, monkeypatch):
    monkeypatch.setattr(objects, "BATCH_OBJECTS", 1)
    bucket("logs/2.csv", log(2, "AB"))
    bucket("logs/old/3.csv.gz", gzip.compress(log(3, "CD", "x" * 10)))
    bucket("logs/_temporary/0.csv", b"half written")
    bucket("logs-of-others.csv", b"no log")

    with BrittleRelay(urlsplit(endpoint).port, after=30_000, cuts=2) as relay:

        def read(path="logs"):
            url = f"s3://reader:{ESCAPED}@{dataset}/{path}?endpoint_url=http://127.0.0.1:{relay.port}"
            return [
                (file.file, file.added) for file in db.load(url, dataset=dataset).last_load.files if file.rows
            ]

        assert read() == [("2.csv", 2), ("3.csv.gz", 2)]
        assert read() == []
        bucket("logs/1.csv", log(1, "EF", "x" * 30_000))
        bucket("logs/2.csv", log(2, "ABA"))
        assert read() == [("1.csv", 2), ("2.csv", 1)]
        assert relay.cuts == 0
        assert read("logs/**/*.gz") == read("logs/old/3.csv.gz") == [("3.csv.gz", 0)]
    assert stored_actions(db, dataset) == {"ann": ["EF", "ABA", "CD"]}
    assert not set_aside_folder(dataset).exists()
    sources = one(
        db, "MATCH (:Dataset {name: $name})-->(s:Source) RETURN collect(properties(s))", name=dataset
    )
    assert len(sources) == 3
    assert TELLTALE not in str(sources)


def test_faults_are_explained(db, dataset, endpoint, bucket):
    bucket("logs/1.csv", log(1, "AB"))
    faults = {
        f"reader:{ESCAPED}x@{dataset}/logs/*.csv": "refused the login",
        f"{dataset}/logs": "no login.*AWS_ACCESS_KEY_ID",
        f"reader:{ESCAPED}@{dataset}/logs/*.json": "no object",
        f"reader:{ESCAPED}@no-such-bucket": "no object",
    }
    for place, words in faults.items():
        with pytest.raises(InputError, match=words) as raised:
            db.load(f"s3://{place}?endpoint_url={endpoint}", dataset=dataset)
        assert TELLTALE not in str(raised.value)


def test_a_redirect_is_not_followed_to_another_server(db, dataset):
    with (
        answering(lambda _: (200, {}, None)) as (other, overheard),
        answering(lambda path: (307, {"Location": f"http://127.0.0.1:{other}{path}"}, None)) as (
            port,
            requests,
        ),
        pytest.raises(PathloomError),
    ):
        db.load(f"s3://reader:{ESCAPED}@logs?endpoint_url=http://127.0.0.1:{port}", dataset=dataset)
    assert requests
    assert not overheard


def test_standard_input_is_read_as_a_file_and_leaves_no_copy(db, dataset):
    with subprocess.Popen(["true"]) as ended:
        pass
    (set_aside_folder(dataset) / f"download-{ended.pid}-of-a-killed-load").mkdir(parents=True)
    command = [PATHLOOM, "load", "-", "--dataset", dataset]
    done = subprocess.run(command, input=gzip.compress(log(1, "ABC")), capture_output=True, check=True)
    assert b"standard input" in done.stdout
    assert stored_actions(db, dataset) == {"ann": ["ABC"]}
    assert not set_aside_folder(dataset).exists()
