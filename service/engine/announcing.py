"""Say what has been done as soon as it is done, for whoever waits for a job that has many steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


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
