"""Hand mail to an SMTP server."""

import base64
import re
import smtplib
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from pathloom.errors import InputError
from pathloom.loaders.sources.address import Address
from pathloom.service.delivery.channel import (
    NotDeliveredError,
    Parcel,
    UnconfirmedError,
    is_loopback,
    tls_context,
    unreachable,
)
from pathloom.service.delivery.mailboxes import one_line
from pathloom.service.delivery.options import MailOptions, revealed

Reply = tuple[int, bytes]
_CLOSING = 421


class MailServer:
    """One connection serves many messages. It is opened for the first, and again after any failure."""

    ending = ".eml"

    def __init__(self, options: MailOptions) -> None:
        self._options = options
        self._session: smtplib.SMTP | None = None
        self._next_at = 0.0
        self._encoded: list[str] = []
        """The login as it was sent, which a server may quote."""

    def send(self, parcel: Parcel, handing_over: Callable[[], None]) -> None:
        time.sleep(max(0.0, self._next_at - time.monotonic()))
        self._next_at = time.monotonic() + (60 / self._options.per_minute if self._options.per_minute else 0)
        try:
            if self._session is None:
                self._address = self._with_login(self._options.address())
                self._session = self._open()
            self._transmit(self._session, parcel, handing_over)
        except BaseException as error:
            self._hang_up()  # QUIT would be taken for a line of an unfinished message
            if isinstance(error, smtplib.SMTPResponseException):
                raise self._refusal("the connection", error.smtp_code, error.smtp_error) from None
            if isinstance(error, OSError | UnicodeError):
                raise unreachable(self._address.origin, error) from None
            raise

    def close(self) -> None:
        if self._session is not None:
            with suppress(OSError):
                self._session.quit()
        self._hang_up()

    def _hang_up(self) -> None:
        if self._session is not None:
            self._session.close()
        self._session = None

    def _with_login(self, address: Address) -> Address:
        user = self._options.user or address.user
        password = revealed(self._options.password, "the mail server's password") or address.password
        if bool(user) != bool(password):
            raise InputError("A login needs both user and password.")
        if user and self._options.tls is False and address.scheme == "smtp":
            raise InputError("A password is never sent without TLS. Leave out tls = false, or the login.")
        return replace(address, user=user, password=password)

    def _open(self) -> smtplib.SMTP:
        address, options = self._address, self._options
        local_relay = is_loopback(address.host) and not address.user
        if address.scheme == "smtps":
            context = tls_context(options.ca_file)
            session: smtplib.SMTP = smtplib.SMTP_SSL(
                address.host, address.port or 465, timeout=options.timeout, context=context
            )
        else:
            port = address.port or (587 if address.user else 25)
            session = smtplib.SMTP(address.host, port, timeout=options.timeout)
        self._session = session  # so that a failure below hangs up
        session.ehlo_or_helo_if_needed()
        if address.scheme == "smtp" and (not local_relay if options.tls is None else options.tls):
            if not session.has_extn("starttls"):
                raise InputError(
                    f"{address.origin} offers no TLS, so nothing was sent to it. Try port 587, or smtps://. "
                    "For a relay on a network that you trust, and with no login, set tls = false."
                )
            session.starttls(context=tls_context(options.ca_file))
            session.ehlo_or_helo_if_needed()
        if address.user:
            self._check("the login", self._log_in(session), of_all=True)
        return session

    def _log_in(self, session: smtplib.SMTP) -> Reply:
        """smtplib's own login takes only ASCII, and no access token."""
        user, password = self._address.user, self._address.password
        offered = session.esmtp_features.get("auth", "").upper().split()
        if self._options.auth == "xoauth2":
            # A server gives its reason for refusing a token as a challenge, and expects an empty answer.
            mechanism, answers = "XOAUTH2", [f"user={user}\1auth=Bearer {password}\1\1", ""]
        elif "PLAIN" in offered:
            mechanism, answers = "PLAIN", [f"\0{user}\0{password}"]
        else:
            mechanism, answers = "LOGIN", [user, password]
        if mechanism not in offered:
            others = f"only {', '.join(offered)}" if offered else "none"
            raise InputError(f"{self._address.origin} offers no login by {self._options.auth}, but {others}.")
        self._encoded = [base64.b64encode(answer.encode()).decode() for answer in answers]
        reply = session.docmd("AUTH", mechanism)
        for answer in self._encoded:
            if reply[0] == 334:
                reply = session.docmd(answer)
        return reply

    def _transmit(self, session: smtplib.SMTP, parcel: Parcel, handing_over: Callable[[], None]) -> None:
        sender = self._options.sender.address
        self._check(f"mail from {sender}", session.mail(sender), of_all=True)
        self._check("the address", session.rcpt(parcel.recipient))
        content = parcel.content()
        self._check("the message", session.docmd("DATA"), expected=3)
        session.send(re.sub(rb"(?m)^\.", b"..", content).removesuffix(b"\r\n") + b"\r\n")
        handing_over()
        session.send(b".\r\n")
        try:
            reply = session.getreply()
        except OSError:
            raise UnconfirmedError from None
        self._check("the message", reply)

    def _check(self, what: str, reply: Reply, *, of_all: bool = False, expected: int = 2) -> None:
        if reply[0] // 100 != expected:
            raise self._refusal(what, *reply, of_all=of_all)

    def _refusal(self, what: str, code: int, words: bytes | str, *, of_all: bool = True) -> NotDeliveredError:
        text = self._address.scrubbed(words if isinstance(words, str) else words.decode(errors="replace"))
        for answer in filter(None, self._encoded):
            text = text.replace(answer, "***")
        reason = f"{self._address.origin} refused {what}: {code} {one_line(text)[:300]}"
        return NotDeliveredError(reason, passing=code // 100 != 5, of_all=of_all or code == _CLOSING)
