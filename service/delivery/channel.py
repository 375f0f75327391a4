"""What mail and webhooks have in common: a parcel, and the ways in which it can fail to arrive."""

import ipaddress
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pathloom.errors import InputError


@dataclass(frozen=True, slots=True)
class Parcel:
    """One message for one recipient."""

    keys: tuple[str, ...]
    """Of each thing that it tells, as the ledger knows it."""
    about: str
    """What it is, for the run's output."""
    content: Callable[[], bytes]
    recipient: str = ""

    def __str__(self) -> str:
        return f"{self.about}, to {self.recipient}" if self.recipient else self.about


class NotDeliveredError(Exception):
    """The receiver has certainly not taken the message. The text holds no secret."""

    def __init__(self, reason: str, *, passing: bool, of_all: bool) -> None:
        super().__init__(reason.rstrip("."))
        self.passing = passing
        """Whether it may succeed later with nothing changed here."""
        self.of_all = of_all
        """Whether the receiver's other messages would fail too."""


class UnconfirmedError(Exception):
    """The whole message has left, and no answer came."""


class Channel(Protocol):
    ending: str
    """Of the file in which a dry run saves a message."""

    def send(self, parcel: Parcel, handing_over: Callable[[], None]) -> None:
        """Send it. Until `handing_over` has been called, the receiver lacks the end and would discard it."""

    def close(self) -> None: ...


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """One that checks the certificate and its name, against the system's authorities or those of a file."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise InputError(f"ca_file: {ca_file} is missing, or holds no certificate in PEM form.") from None


def unreachable(receiver: str, error: BaseException) -> NotDeliveredError:
    """For an error of the network or of TLS."""
    if isinstance(error, ssl.SSLCertVerificationError):
        reason = (
            f"The certificate of {receiver} is not trusted: {error.verify_message.rstrip('.')}. If your own "
            "authority signed it, name that one's certificate in ca_file"
        )
        return NotDeliveredError(reason, passing=False, of_all=True)
    why = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return NotDeliveredError(f"No connection to {receiver}: {why}", passing=True, of_all=True)
