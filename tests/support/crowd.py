"""Many clients that post and read at once, and a count of what the graph then holds."""

import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import uuid4

import httpx

from support.servers import cypher
from support.service import ok

START = datetime(2026, 9, 7, tzinfo=UTC)
ACTIONS = ("read", "watch", "quiz", "post", "ask")


@dataclass
class Crowd:
    """The clients share their actors and their clock, so that many separate events look the same."""

    service: object
    dataset: str
    actors: int = 30
    acknowledged: Counter = field(default_factory=Counter)
    seconds: dict = field(default_factory=lambda: defaultdict(list))
    unanswered: list = field(default_factory=list)
    """The key and the events of each post that was under way when the service went."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def run(self, clients, go_on):
        """Each client goes on while `go_on(posts that it has made)`, and the service lives."""
        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(lambda _: self._client(go_on), range(clients)))

    def _client(self, go_on):
        rng = random.Random(uuid4().int)
        with self.service.client("write") as writer, self.service.client("read") as reader:
            for number in count():
                if not go_on(number):
                    return
                key, events = uuid4().hex, [self._event(rng, number) for _ in range(10)]
                try:
                    for _ in range(2 if number % 4 == 1 else 1):  # as if the first answer had been lost
                        receipt = self._timed("post", self.send, writer, key, events)
                except httpx.TransportError:
                    self.unanswered.append((key, events))
                    return
                self.count(events)
                try:
                    self._read(reader, receipt)
                except httpx.TransportError:
                    return

    def _event(self, rng, number):
        time_ = START + timedelta(minutes=5 * number + rng.randrange(4))
        return {
            "actor": f"s{rng.randrange(self.actors)}",
            "action": rng.choice(ACTIONS),
            "time": time_.isoformat(),
        }

    def send(self, writer, key, events):
        given = {"params": {"dataset": self.dataset}, "json": events, "headers": {"Idempotency-Key": key}}
        while "Retry-After" in (answer := writer.post("/api/events", **given)).headers:
            time.sleep(0.1)
        receipt = ok(answer)
        assert receipt["stored"] == len(events)
        return receipt

    def count(self, events):
        with self._lock:
            self.acknowledged.update(as_counts(events))

    def _read(self, reader, receipt):
        listed = ok(self._timed("read", reader.get, "/api/datasets"))
        [own] = [row for row in listed if row["dataset"] == self.dataset]
        assert own["revision"] >= receipt["revision"]
        given = {"params": {"dataset": self.dataset}}
        if ok(self._timed("read", reader.get, "/api/networks", **given))["networks"]:
            assert ok(self._timed("read", reader.get, "/api/network", **given))["n_states"]

    def _timed(self, kind, call, *arguments, **keywords):
        start = time.perf_counter()
        answer = call(*arguments, **keywords)
        with self._lock:
            self.seconds[kind].append(time.perf_counter() - start)
        return answer


def as_counts(events):
    return Counter((e["actor"], e["action"], datetime.fromisoformat(e["time"]).timestamp()) for e in events)


def stored_counts(database, dataset):
    """How often the graph holds each actor, action and time."""
    [row] = cypher(
        database,
        """MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a)-[:HAS_SESSION]->(s)
        UNWIND range(0, s.length - 1) AS i
        RETURN collect([a.id, s.actions[i], s.start.epochSeconds + s.offsets_us[i] / 1e6]) AS events""",
        dataset=dataset,
    )
    return Counter(map(tuple, row["events"]))
