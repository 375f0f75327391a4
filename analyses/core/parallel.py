"""Spread independent batches of work, without knowing whether threads or a cluster will run them.

Batches are cut by the size of the data and seeded by their number, never by the number of workers, and
their results come back in order. So the workers never change an answer.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

import numpy as np

Shared = TypeVar("Shared")
Batch = TypeVar("Batch")
T = TypeVar("T")

_ROWS_FOR_THREADS = 500_000


class Runner(Protocol):
    """A way to run batches of work, such as on threads or on a Dask cluster."""

    def __call__(
        self, work: Callable[[Shared, Batch], T], shared: Shared, batches: Sequence[Batch], label: str
    ) -> Iterator[T]: ...


def in_order(submit: Callable[[Batch], Future[Any]], batches: Iterable[Batch], ahead: int) -> Iterator[Any]:
    """Each batch's result in turn, with at most `ahead` of them waiting, which bounds the memory."""
    waiting: deque[Future[Any]] = deque()
    try:
        for batch in batches:
            waiting.append(submit(batch))
            if len(waiting) >= ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_threads(
    work: Callable[[Shared, Batch], T], shared: Shared, batches: Sequence[Batch], label: str
) -> Iterator[T]:
    with ThreadPoolExecutor(cores(), thread_name_prefix=label) as pool:
        yield from in_order(lambda batch: pool.submit(work, shared, batch), batches, 3 * cores())


def side_by_side(work: Callable[[Batch], T], parts: Sequence[Batch], rows: int) -> list[T]:
    """`work` on each part of some data that are in memory, on threads if there are enough `rows` for that."""
    if rows < _ROWS_FOR_THREADS or len(parts) < 2:
        return list(map(work, parts))
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, parts))


def in_turn(
    work: Callable[[Shared, Batch], T], shared: Shared, batches: Sequence[Batch], label: str
) -> Iterator[T]:
    """A runner for work that is itself one batch of many, and so has the calling thread alone."""
    return (work(shared, batch) for batch in batches)


_runner: ContextVar[Runner] = ContextVar("runner", default=on_threads)


@contextmanager
def running_on(runner: Runner) -> Iterator[None]:
    """Within this context, `spread` runs its batches with this runner."""
    token = _runner.set(runner)
    try:
        yield
    finally:
        _runner.reset(token)


def spread(
    work: Callable[[Shared, Batch], T], shared: Shared, batches: Sequence[Batch], label: str
) -> Iterator[T]:
    """Yield `work(shared, batch)` for each batch, in order. `work` is a module-level function."""
    return _runner.get()(work, shared, batches, label)


def generator(seed: int, *batch: int) -> np.random.Generator:
    """The random stream of one batch."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=batch)))
