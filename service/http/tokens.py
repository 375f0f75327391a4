"""Tokens that are limited to a dataset or a course, and that expire or are revoked.

Each is a small file, named by the token's SHA-256 digest, which the service reads for every request. So a
revocation holds at once, and the files cannot be used as tokens.
"""

import hashlib
import json
import re
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pathloom.errors import InputError

Role = Literal["read", "write"]
_ID_LENGTH = 12


def digest_of(token: str) -> str:
    """A token has 256 random bits, so its digest needs neither salt nor stretching."""
    return hashlib.sha256(token.encode()).hexdigest()


def service_address(url: str, option: str) -> str:
    """The address at which people reach the service, without its last slash."""
    try:
        host = urlsplit(url).netloc
    except ValueError:  # such as an unclosed bracket
        host = ""
    if not host or not url.startswith(("http://", "https://")) or re.search(r"[?#\s]", url):
        raise InputError(f"{option} is the service's address, such as https://logs.example.edu; got {url!r}.")
    return url.rstrip("/")


def link_to(service: str, token: str) -> str:
    """The link that opens a token's reports. A browser sends what follows # to no server or proxy."""
    return f"{service}/reports/#token={token}"


@dataclass(frozen=True, slots=True)
class Grant:
    """What a token may do. Without a `dataset` it covers every dataset."""

    role: Role
    dataset: str | None = None
    course: str | None = None
    """The id of the one course that it covers."""
    course_name: str | None = None
    expires: datetime | None = None
    name: str = ""
    """For whom or what the token was made."""
    created: datetime | None = None
    digest: str = ""

    @property
    def id(self) -> str:
        """What names the token in a list. It cannot be used as a token."""
        return self.digest[:_ID_LENGTH]

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= datetime.now(UTC)

    def covers(self, dataset: str, course: str | None = None) -> bool:
        """Whether it may see a course of a dataset, or with no `course`, all of that dataset."""
        return self.dataset in (None, dataset) and self.course in (None, course)

    def listed(self) -> dict[str, Any]:
        """The grant as `pathloom token list` shows it."""
        facts = {name: value for name, value in asdict(self).items() if name != "digest"}
        return {"id": self.id, **facts, "expired": self.expired}


class TokenStore:
    """The tokens of the service whose state is in `state`."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "tokens"

    def create(self, grant: Grant) -> tuple[str, Grant]:
        """A new token, which is never given out again, and its stored grant."""
        token = f"pl_{secrets.token_urlsafe(32)}"
        grant = replace(grant, digest=digest_of(token), created=datetime.now(UTC).replace(microsecond=0))
        for folder in (self._folder.parent, self._folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file(grant.digest).write_text(json.dumps(asdict(grant), default=str), encoding="utf-8")
        return token, grant

    def find(self, digest: str) -> Grant | None:
        """The grant of a token's digest, expired or not. A damaged file grants nothing."""
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            stored = json.loads(self._file(digest).read_text(encoding="utf-8"))
            # Each field must be there, as a missing limit would otherwise mean no limit.
            values = {name: stored[name] for name in Grant.__dataclass_fields__}
            for name in ("expires", "created"):
                values[name] = values[name] and datetime.fromisoformat(values[name])
            return Grant(**values)
        return None

    def grants(self) -> list[Grant]:
        """All that have not been revoked, oldest first."""
        found = filter(None, (self.find(file.stem) for file in self._folder.glob("*.json")))
        return sorted(found, key=lambda grant: (str(grant.created), grant.id))

    def named(self, given: str) -> Grant:
        """The grant of an id, of a token, or of a link that holds one."""
        given = given.strip().rpartition("#token=")[2]
        for grant in self.grants():
            if given.lower() == grant.id or digest_of(given) == grant.digest:
                return grant
        # The text is not quoted, as it may be a token of another service.
        raise InputError(
            f"There is no such token in {self._folder}. `pathloom token list` gives their ids. If the "
            "service runs with --state, give the same here."
        )

    def revoke(self, grant: Grant) -> None:
        self._file(grant.digest).unlink(missing_ok=True)

    def _file(self, digest: str) -> Path:
        return self._folder / f"{digest}.json"
