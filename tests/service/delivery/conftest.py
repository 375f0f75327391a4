import pytest

from pathloom.service.delivery import dispatch
from support.receivers import mail_server, webhook_receiver


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(dispatch, "WAITS", (0, 0))


@pytest.fixture
def inbox():
    with mail_server() as server:
        yield server


@pytest.fixture
def hook():
    with webhook_receiver() as server:
        yield server
