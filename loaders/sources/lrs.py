"""A learning record store as a source: its xAPI statements, page by page.

The specification has a store filter and order statements by when they were `stored`, and say in a header up
to when it is complete. A store that sends this header is asked only for what it has stored since then. One
that does not, such as Ralph, may filter by the statements' own times, and would never give one that was sent
late. It is read from its start each time.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain

import httpx
import orjson

from pathloom.errors import InputError, PathloomError
from pathloom.loaders.sources.address import Address
from pathloom.loaders.sources.options import AddressOptions
from pathloom.loaders.sources.source import TIMEOUT, Batch, Part, Position, Source
from pathloom.loaders.tables.options import option
from pathloom.loaders.tables.records import Record, RecordTable

BATCH_BYTES = 32 * 2**20
MAX_PAGE_BYTES = 256 * 2**20
PAGE_STATEMENTS = 1_000
"""What is asked for. A store gives at most its own limit."""
_COMPLETE_THROUGH = "X-Experience-API-Consistent-Through"
_MARGIN = timedelta(hours=1)
"""Some stores put the present time in that header, whatever they have yet to commit."""
_MAX_REDIRECTS = 5
_NEVER = datetime.min.replace(tzinfo=UTC)
_OUR_PARAMETERS = ("ascending", "statementId", "voidedStatementId", "attachments")


@dataclass(frozen=True, slots=True)
class _Page:
    statements: list[Record]
    size: int
    complete_through: datetime | None


class RecordStore(Source):
    def __init__(self, address: Address, options: AddressOptions) -> None:
        super().__init__(address, address.public_parameters)
        if not address.host:
            raise InputError("The address has no host. Write it as https://KEY:SECRET@HOST/xapi.")
        for name in address.parameters.keys() & _OUR_PARAMETERS:
            raise InputError(f"Leave the parameter {name} out of the address of {self.name}.")
        if address.user and not address.password:
            raise InputError(f"The login of {self.name} has no secret. Write it as KEY:SECRET@HOST.")
        path = address.path.rstrip("/").removesuffix("/statements")
        self._statements = f"{address.origin}{path}/statements"
        self._late = timedelta(days=options.late_days) if options.late_days else None

    def batches(self, position: Position) -> Generator[Batch]:
        through = _moment(position.get("through"))
        login = (self.address.user, self.address.password) if self.address.user else None
        headers = {"X-Experience-API-Version": "1.0.3", "Accept": "application/json"}
        with httpx.Client(auth=login, headers=headers, timeout=httpx.Timeout(TIMEOUT, connect=30)) as client:
            margin = self._late or (_MARGIN if position.get("promised") else None)
            pages = self._pages(client, through - margin if through and margin else None)
            first = next(pages)
            promise = first.complete_through
            if not promise and not self._late:
                self.notes.append(
                    f"{self.name} does not say up to when it is complete, so every load reads all of it. To "
                    f"read only the statements of its last days, set {option('late_days')}."
                )
            latest = _NEVER
            in_order = bool(promise)
            for statements, is_last in _grouped(chain([first], pages)):
                for stored in map(_stored, statements):
                    in_order &= stored >= latest
                    latest = max(latest, stored)
                # Unless the statements come in order, later pages may hold earlier ones.
                reached = position
                if (in_order or is_last) and latest > _NEVER:
                    reached = {
                        "through": min(latest, promise or latest).isoformat(),
                        "promised": bool(promise),
                    }
                yield Batch(self._parts(statements, through), reached)

    def _parts(self, statements: list[Record], through: datetime | None) -> list[Part]:
        """The statements in the order of storing: those that an earlier load has passed, and the others."""
        ordered = sorted(statements, key=_stored)
        passed = sum(_stored(statement) <= through for statement in ordered) if through else 0
        halves = [(ordered[:passed], True), (ordered[passed:], False)]
        return [Part(self._table(half), again) for half, again in halves if half]

    def _table(self, statements: list[Record]) -> RecordTable:
        return RecordTable(self.name, lambda: enumerate(statements, 1), "statement")

    def _pages(self, client: httpx.Client, since: datetime | None) -> Iterator[_Page]:
        parameters = {"limit": str(PAGE_STATEMENTS), **self.address.parameters, "ascending": "true"}
        if since and since > (_moment(parameters.get("since")) or _NEVER):
            parameters["since"] = since.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        url = httpx.URL(self._statements, params=parameters)
        seen = set()
        while True:
            body, headers = self.patiently(partial(self._get, client, url))
            try:
                result = orjson.loads(body)
            except ValueError:
                result = None
            statements = result.get("statements") if isinstance(result, dict) else None
            if not isinstance(statements, list) or not all(isinstance(one, dict) for one in statements):
                raise self._no_store("its answer is not a page of xAPI statements")
            if not isinstance(more := result.get("more") or "", str):
                raise self._no_store("its link to the next page is not a URL")
            yield _Page(statements, len(body), _moment(headers.get(_COMPLETE_THROUGH)))
            if not more:
                return
            # Some stores keep their place on the server, and give the same link for every page.
            step = (more, hash(body))
            if step in seen:
                raise InputError(f"{self.name} links to a page that it has given, so it would never end.")
            seen.add(step)
            url = self._on_same_server(url, more, "link to the next page")

    def _get(self, client: httpx.Client, url: httpx.URL) -> tuple[bytes, httpx.Headers]:
        for _ in range(_MAX_REDIRECTS):
            with client.stream("GET", url) as response:
                if response.has_redirect_location:
                    url = self._on_same_server(url, response.headers["Location"], "redirect")
                    continue
                self._require_success(response)
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_PAGE_BYTES:
                        raise InputError(
                            f"A page of {self.name} is over the limit of {MAX_PAGE_BYTES // 2**20} MiB. Ask "
                            "for smaller pages: add ?limit=100 to the URL."
                        )
                return bytes(body), response.headers
        raise self._no_store("it redirects without end")

    def _on_same_server(self, url: httpx.URL, link: str, kind: str) -> httpx.URL:
        """Where a link leads. Every request carries the login, so none may go to another server."""
        target = url.join(link)
        if (target.scheme, target.host, target.port) != (url.scheme, url.host, url.port):
            raise InputError(
                f"{self.name} answered with a {kind} on {target.scheme}://{target.netloc.decode()}, which "
                "was not followed, as the login is only for the address that you gave. If that is the same "
                "store, load from that address."
            )
        return target

    def _require_success(self, response: httpx.Response) -> None:
        status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
        if response.status_code in (401, 403):
            raise self.refused_login(status)
        if response.is_server_error or response.status_code in (408, 429):
            raise self.unreachable(status)
        if not response.is_success:
            raise self._no_store(f"it answered {status}")

    def _no_store(self, why: str) -> InputError:
        return InputError(
            f"{self.name} cannot be read as a learning record store: {why}. Give the store's xAPI endpoint, "
            "as in https://KEY:SECRET@HOST/xapi. If it is a file, pipe it to `pathloom load -`."
        )

    def explain(self, error: Exception) -> PathloomError | None:
        if isinstance(error, httpx.InvalidURL):
            return self._no_store(str(error))
        return (
            self.unreachable(str(error) or type(error).__name__)
            if isinstance(error, httpx.RequestError)
            else None
        )


def _grouped(pages: Iterator[_Page]) -> Iterator[tuple[list[Record], bool]]:
    """The statements of as many pages as one load takes, and whether they are the last."""
    statements: list[Record] = []
    size = 0
    for page in pages:
        statements += page.statements
        size += page.size
        if size >= BATCH_BYTES:
            yield statements, False
            statements = []
            size = 0
    yield statements, True


def _moment(text: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _stored(statement: Record) -> datetime:
    return _moment(statement.get("stored")) or _NEVER
