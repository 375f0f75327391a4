"""Posts and jobs take turns at a dataset.

A job starts again whenever its dataset changes, so under a stream of posts it would never end.
"""

import asyncio
from weakref import WeakValueDictionary


class Turns:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def at(self, dataset: str) -> asyncio.Lock:
        """It is granted in order of asking, so a queue of jobs lets the posts in between them."""
        return self._locks.setdefault(dataset, asyncio.Lock())
