"""Posts wait here. All that gather while one load is written go into the next."""

import asyncio
import logging
from collections.abc import Sequence

from pathloom.cypher.database import Database, Row
from pathloom.cypher.posts import fold_posts
from pathloom.errors import PathloomError
from pathloom.service.api.metrics import Metrics
from pathloom.service.api.options import ServeOptions
from pathloom.service.api.posts import Post
from pathloom.service.api.refusals import busy
from pathloom.service.api.storing import store_posts
from pathloom.service.api.turns import Turns

_BODIES_HELD = 4
"""How many bodies of the largest size may wait at once."""
_FOLD_EVERY = 2.0
_log = logging.getLogger(__name__)


class Intake:
    def __init__(self, database: Database, turns: Turns, metrics: Metrics, options: ServeOptions) -> None:
        self._database, self._turns, self._metrics = database, turns, metrics
        self._patience, self._room = options.patience, _BODIES_HELD * options.max_body * 2**20
        self._waiting: dict[str, dict[Post, asyncio.Future[Row | Exception]]] = {}
        self._loading: set[asyncio.Task[None]] = set()
        self._unfolded: set[str] = set()
        metrics.waiting_posts.set_function(lambda: sum(map(len, self._waiting.values())))

    async def store(self, dataset: str, post: Post) -> Row:
        """Returns only once the transaction that holds the post has been committed."""
        if len(post.body) > self._room:
            raise busy("Too many posts are waiting, and this one was not stored. Send it again.")
        if dataset not in self._waiting:
            self._waiting[dataset] = {}
            self._loading.add(task := asyncio.create_task(self._load(dataset)))
            task.add_done_callback(self._loading.discard)
        outcome = self._waiting[dataset][post] = asyncio.get_running_loop().create_future()
        self._room -= len(post.body)
        try:
            await asyncio.wait([outcome], timeout=self._patience)
            if self._waiting.get(dataset, {}).pop(post, None):
                raise busy(
                    f"{dataset!r} is busy with a job or a load, and this post was not stored. Send it again."
                )
            receipt: Row | Exception = await asyncio.shield(outcome)
        finally:
            self._room += len(post.body)
        if isinstance(receipt, Exception):
            raise receipt
        self._metrics.events.inc(receipt["stored"])
        return receipt

    async def _load(self, dataset: str) -> None:
        async with self._turns.at(dataset):
            if not (batch := self._waiting.pop(dataset)):
                return
            outcomes = await asyncio.to_thread(self._stored, dataset, [*batch])
            self._metrics.loads.inc()
            self._unfolded.add(dataset)
            for future, outcome in zip(batch.values(), outcomes, strict=True):
                future.set_result(outcome)

    def _stored(self, dataset: str, posts: list[Post]) -> Sequence[Row | Exception]:
        try:
            return store_posts(self._database, dataset, posts)
        except Exception as error:
            if isinstance(error, PathloomError) or len(posts) == 1:
                return [error] * len(posts)
            # A post that breaks a reader must not fail those that happened to arrive with it.
            return [self._stored(dataset, [post])[0] for post in posts]

    async def keep_folding(self) -> None:
        """Keeps a dataset's Loads few, however many posts there are."""
        while True:
            await asyncio.sleep(_FOLD_EVERY)
            for dataset in [*self._unfolded]:
                async with self._turns.at(dataset):
                    self._unfolded.discard(dataset)
                    try:
                        await asyncio.to_thread(fold_posts, self._database, dataset)
                    except PathloomError as error:
                        _log.warning("The loads of %r are left for the next post to tidy: %s", dataset, error)
