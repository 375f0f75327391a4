"""How the owner signs in, and how the pages of other sites are kept out.

The printed address holds a key that works once. The page trades it for a token, which it keeps in the storage
of its own origin and sends in a header. A cookie would not do: a browser sends it to every port of a host.
"""

import hmac
import secrets
from collections.abc import Callable

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from pathloom.service.http.access import Access
from pathloom.service.http.responses import json_response
from pathloom.service.http.tokens import Grant

HELP = "Open the newest address that `pathloom app` has printed in its terminal. Each address works once."


class OwnerAccess(Access):
    """One token, which lives in memory for as long as the app runs. The tokens of `serve` are not known."""

    def __init__(self, announce: Callable[[str], None]) -> None:
        """`announce` is given a new key whenever the last one has been used."""
        self._token = secrets.token_hex(32)
        self._announce = announce
        self.key = secrets.token_urlsafe(24)

    def sign_in(self, key: str) -> str:
        """The token, in return for the current key, which then works no more."""
        if not _same(key, self.key):
            raise HTTPException(401, f"This address has been used, or is from an earlier run. {HELP}")
        self.key = secrets.token_urlsafe(24)
        self._announce(self.key)
        return self._token

    def admit(self, token: str) -> Grant:
        if not _same(token, self._token):
            raise HTTPException(401, f"You are not signed in. {HELP}", {"WWW-Authenticate": "Bearer"})
        return Grant("write")

    def is_token(self, text: str) -> bool:
        return _same(text, self._token)

    def admit_pass(self, text: str) -> None:
        """The app serves no job file's reports, so it knows no cookie."""


def _same(sent: str, known: str) -> bool:
    return hmac.compare_digest(sent.encode(), known.encode())


class SameOriginOnly:
    """Refuses what a browser sends for a page of another origin, even from another port of this computer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and _is_foreign(scope["path"], Headers(scope=scope)):
            refusal = json_response({"detail": "The app answers only its own page."}, 403)
            await refusal(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def _is_foreign(path: str, headers: Headers) -> bool:
    if "origin" in headers and headers["origin"] != f"http://{headers.get('host')}":
        return True
    follows_link = path == "/" and headers.get("sec-fetch-mode") == "navigate"
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not follows_link
