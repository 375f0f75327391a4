"""Say what has been done as soon as it is done, for whoever waits for a job that has many steps."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pathloom.analyses.alerts.alert import Alert

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
_alert_listeners: ContextVar[tuple[Callable[[Alert], None], ...]] = ContextVar("alert_listeners", default=())


@contextmanager
def announcing(listener: Callable[[str], None] | None) -> Iterator[None]:
    """Within this block, `listener` gets a line or two for each step that ends."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(text: str) -> None:
    if listener := _listener.get():
        listener(text)


@contextmanager
def hearing_alerts(listener: Callable[[Alert], None]) -> Iterator[None]:
    """Within this block, `listener` gets each new alert once it is stored, even if a later step fails."""
    token = _alert_listeners.set((*_alert_listeners.get(), listener))
    try:
        yield
    finally:
        _alert_listeners.reset(token)


def announce_alerts(alerts: Iterable[Alert]) -> None:
    for alert in alerts:
        for listener in _alert_listeners.get():
            listener(alert)
