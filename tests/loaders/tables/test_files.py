"""A file's chunks of bytes are its text, wherever the chunks are cut."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathloom.loaders.tables.files import open_chunks, open_text


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("chunks") / "log.csv"


@given(
    text=st.text("aä€,\r\n", max_size=40),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    size=st.integers(3, 9),
    skipped=st.integers(0, 3),
)
def test_chunks_are_whole_lines_of_the_text(file, text, encoding, size, skipped):
    file.write_bytes(text.encode(encoding))
    encoding = encoding.removesuffix("-sig")
    with open_text(file, encoding) as stream, open_chunks(file, encoding, size, skipped) as found:
        expected = "".join(stream.readlines()[skipped:])
        chunks = [chunk.decode() for chunk in found]
    assert "".join(chunks) == expected
    assert all(chunk.endswith("\n") for chunk in chunks[:-1])
