"""Which tokens the service admits, and how often each may be used."""

import hmac
import os
import secrets
import time
from dataclasses import replace
from pathlib import Path

from fastapi import HTTPException

from pathloom.errors import InputError
from pathloom.service.database.home import secret
from pathloom.service.http.responses import busy
from pathloom.service.http.tokens import Grant, Role, TokenStore, digest_of

ROLES: tuple[Role, ...] = ("read", "write")
SHORTEST_TOKEN = 32


class Access:
    """The tokens of `pathloom token`, and the two without limits.

    Those two come from `PATHLOOM_READ_TOKEN` and `PATHLOOM_WRITE_TOKEN`, or else from files in `folder`.
    """

    def __init__(self, folder: Path, rate: int) -> None:
        self.tokens: dict[Role, str] = {}
        self.places: dict[Role, str] = {}
        for role in ROLES:
            variable = f"PATHLOOM_{role.upper()}_TOKEN"
            file = folder / f"{role}.token"
            given = os.environ.get(variable, "").strip()
            token, place = (given, variable) if given else (secret(file), str(file))
            if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
                raise InputError(
                    f"The token in {place} must be {SHORTEST_TOKEN} or more ASCII characters. "
                    "Make one with `openssl rand -hex 32`."
                )
            self.tokens[role] = token
            self.places[role] = place
        if self.tokens["read"] == self.tokens["write"]:
            raise InputError("The read token is also the write token, so readers could write. Change one.")
        self._unlimited = {digest_of(token): Grant(role) for role, token in self.tokens.items()}
        self._store = TokenStore(folder)
        self._signing_key = secrets.token_bytes(32)
        self._rate = rate
        self._allowance: dict[str, tuple[float, float]] = {}

    def admit(self, token: str) -> Grant:
        """What a token may do. Raises 401 if it is unknown or expired, and 429 if it is used too often."""
        if grant := self._admit_digest(digest_of(token)):
            return grant
        raise HTTPException(
            401,
            "Send a token that has not expired or been revoked, as `Authorization: Bearer TOKEN`.",
            {"WWW-Authenticate": "Bearer"},
        )

    def is_token(self, text: str) -> bool:
        return self._find(digest_of(text)) is not None

    def pass_for(self, grant: Grant) -> str:
        """What stands for a token in a cookie, until the token ends or the service stops.

        A browser sends a cookie to every port of a host, so the token itself is never in one.
        """
        return f"{grant.digest}.{self._signature(grant.digest)}"

    def admit_pass(self, text: str) -> Grant | None:
        digest, _, signature = text.partition(".")
        is_signed = hmac.compare_digest(signature.encode(), self._signature(digest).encode())
        return self._admit_digest(digest) if is_signed else None

    def _signature(self, digest: str) -> str:
        return hmac.digest(self._signing_key, digest.encode(), "sha256").hex()

    def _find(self, digest: str) -> Grant | None:
        """Tokens are compared by their digests, so the time that it takes tells nothing of them."""
        if digest in self._unlimited:
            return replace(self._unlimited[digest], digest=digest)
        return self._store.find(digest)

    def _admit_digest(self, digest: str) -> Grant | None:
        grant = self._find(digest)
        if grant is None or grant.expired:
            return None
        self._spend(digest)
        return grant

    def _spend(self, digest: str) -> None:
        """Count one request against a token bucket that holds one second's requests.

        Only the event loop calls this, so it needs no lock.
        """
        now = time.monotonic()
        left, then = self._allowance.get(digest, (self._rate, now))
        left = min(self._rate, left + (now - then) * self._rate)
        if left < 1:
            raise busy(f"A token may make {self._rate:,} requests a second.", 429, seconds=1)
        self._allowance[digest] = left - 1, now
