import pytest

from pathloom.loaders.sources import source


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(source, "PAUSES", (0, 0, 0))
