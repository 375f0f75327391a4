"""Post notices to a webhook. Its URL is a secret, so no message has more of it than its host."""

import base64
import html
import json
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.client import HTTPException, responses
from typing import Any
from urllib.error import URLError
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from pathloom.errors import InputError
from pathloom.service.delivery.channel import (
    NotDeliveredError,
    Parcel,
    UnconfirmedError,
    is_loopback,
    tls_context,
    unreachable,
)
from pathloom.service.delivery.ledger import key_of
from pathloom.service.delivery.notices import Notice
from pathloom.service.delivery.options import WebhookOptions, revealed

_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS)


def payload(notice: Notice, options: WebhookOptions) -> bytes:
    """The body of a post. A chat shows its text as it is, with no markup, link or mention."""
    text = "\n\n".join([notice.subject, *("\n".join(filter(None, item)) for item in notice.items)])
    body: dict[str, Any]
    if options.format == "slack":
        # Mattermost takes Slack's form, and reads a bare @channel as a mention.
        quoted = html.escape(text, quote=False).replace("@", "@\N{ZERO WIDTH SPACE}")
        body = {"text": quoted, "mrkdwn": False, "unfurl_links": False}
    elif options.format == "teams":
        blocks = [
            {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]}
            for line in filter(None, text.splitlines())
        ]
        card = {"type": "AdaptiveCard", "version": "1.4", "body": blocks}
        attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        body = {"type": "message", "attachments": [attachment]}
    else:
        body = {**notice.facts, "text": text}
    return json.dumps(body, indent=1).encode()


class Webhook:
    ending = ".json"

    def __init__(self, options: WebhookOptions) -> None:
        self._options = options

    def send(self, parcel: Parcel, handing_over: Callable[[], None]) -> None:
        address, url = self._options.address()
        content = parcel.content()
        headers = {
            "Content-Type": "application/json",
            "Content-Length": str(len(content)),
            "Idempotency-Key": key_of(parcel.keys),
            "User-Agent": "Pathloom",
        }
        if token := revealed(self._options.token, "the webhook's token"):
            if not (token.isascii() and token.isprintable()):
                raise InputError("token must be one line of ASCII text.")
            headers["Authorization"] = f"Bearer {token}"
        elif address.user:
            login = base64.b64encode(f"{address.user}:{address.password}".encode()).decode()
            headers["Authorization"] = f"Basic {login}"
        has_left = False

        def body() -> Iterator[bytes]:
            nonlocal has_left
            handing_over()
            yield content
            has_left = True

        # With no handler of redirects, the post and its token go to this host alone.
        opener = OpenerDirector()
        opener.add_handler(ProxyHandler({} if is_loopback(address.host) else None))
        opener.add_handler(HTTPHandler())
        if address.scheme == "https":
            opener.add_handler(HTTPSHandler(context=tls_context(self._options.ca_file)))
        try:
            with opener.open(Request(url, body(), headers), timeout=self._options.timeout) as answer:
                status = answer.status
        except (OSError, HTTPException, UnicodeError) as error:
            if has_left:
                raise UnconfirmedError from None
            cause = error.reason if isinstance(error, URLError) else error
            raise unreachable(address.origin, cause if isinstance(cause, OSError) else OSError()) from None
        if status // 100 != 2:
            hint = ". A redirect is not followed: give the URL that it leads to" if status // 100 == 3 else ""
            reason = f"{address.origin} answered {status} {responses.get(status, '')}{hint}"
            raise NotDeliveredError(reason, passing=status >= 500 or status in _PASSING, of_all=True)

    def close(self) -> None:
        """Each post has a connection of its own."""
