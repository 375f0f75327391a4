"""The tables [mail] and [webhook] of a job file. This module is light."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from pathloom.analyses.core.options import Options, Several, several
from pathloom.errors import InputError
from pathloom.loaders.sources.address import Address, from_environment
from pathloom.service.delivery.mailboxes import Mailbox, mailboxes
from pathloom.service.http.tokens import service_address

Resend = Literal["unconfirmed", "reports"]
Topic = Literal["alerts", "failures"]


def _secret(value: Any) -> Any:
    """Pydantic's own refusal would quote the value."""
    if not isinstance(value, str | SecretStr):
        raise ValueError('An address, a password or a token is one text in quotes, such as "env:NAME".')
    return value


def _mailboxes(value: Any) -> list[Mailbox]:
    return [box for item in several(value) for box in mailboxes(str(item))]


def _mailbox(value: Any) -> Mailbox:
    found = _mailboxes(value)
    if len(found) != 1:
        raise ValueError(f"from and reply_to each take one address; got {value!r}.")
    return found[0]


Secret = Annotated[SecretStr, BeforeValidator(_secret)]
Mailboxes = Annotated[tuple[Mailbox, ...], BeforeValidator(_mailboxes)]
OneMailbox = Annotated[Mailbox, BeforeValidator(_mailbox)]


def is_in_environment(secret: SecretStr) -> bool:
    return secret.get_secret_value().lower().startswith("env:")


def revealed(secret: SecretStr | None, meaning: str) -> str:
    """A secret's text, which for `env:NAME` is that of the variable."""
    if secret is None:
        return ""
    text = secret.get_secret_value()
    return from_environment(text[len("env:") :], meaning) if is_in_environment(secret) else text


class MailOptions(Options):
    server: Secret
    sender: OneMailbox = Field(alias="from")
    reply_to: OneMailbox | None = None
    user: str = ""
    password: Secret | None = None
    auth: Literal["password", "xoauth2"] = "password"
    tls: bool | None = None
    """None is True, but for a server on this machine that is given no login."""
    ca_file: Path | None = None
    timeout: float = Field(default=60, gt=0, le=3_600)
    per_minute: int | None = Field(default=None, ge=1)
    courses: str | None = Field(default=None, min_length=1)
    """The column of the table of courses that holds each course's addresses."""
    report: Mailboxes = ()
    alerts: Mailboxes = ()
    failures: Mailboxes = ()
    attach: bool = True
    link: Annotated[str, AfterValidator(lambda url: service_address(url, "link"))] | None = None
    link_days: int = Field(default=30, ge=1, le=3_650)
    state: Path | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_both_ends(cls, table: dict[str, Any]) -> dict[str, Any]:
        for key, example in (("server", "smtp://mail.example.edu:587"), ("from", "reports@example.edu")):
            if key not in table:
                raise ValueError(f'The key {key} is required, as in {key} = "{example}".')
        if "to" in table:
            raise ValueError("In place of to, say who gets what: report, alerts, failures or courses.")
        return table

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not (self.courses or self.report or self.alerts or self.failures):
            raise ValueError("It sends nothing. Say who gets what: report, alerts, failures or courses.")
        if self.courses and "@" in self.courses:
            raise ValueError('courses names a column of the table of courses, as in courses = "email".')
        if not is_in_environment(self.server):
            self.address()
        return self

    def address(self) -> Address:
        """The server, without the login of the keys `user` and `password`."""
        url = revealed(self.server, "the mail server's address")
        if not re.match(r"smtps?://", url, re.IGNORECASE) or not (address := Address.parse(url)).host:
            raise InputError("server is smtp://HOST:PORT, which starts TLS on the way, or smtps://HOST:PORT.")
        return address


class WebhookOptions(Options):
    url: Secret
    send: Annotated[tuple[Topic, ...], Several] = Field(default=("alerts", "failures"), min_length=1)
    format: Literal["json", "slack", "teams"] = "json"
    token: Secret | None = None
    reasons: bool = False
    """Whether a failure comes with its message, which may quote the data."""
    ca_file: Path | None = None
    timeout: float = Field(default=60, gt=0, le=3_600)

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not is_in_environment(self.url):
            self.address()
        return self

    def address(self) -> tuple[Address, str]:
        """The URL in its parts, and as it is requested: without its login."""
        url = revealed(self.url, "the webhook's URL")
        if not re.fullmatch(r"https?://[!-~]+", url, re.IGNORECASE) or not Address.parse(url).host:
            raise InputError('url begins with https:// and has only ASCII and no spaces, or is "env:NAME".')
        address = Address.parse(url)
        query = urlsplit(url).query
        return address, address.origin + address.path + (f"?{query}" if query else "")


@dataclass(frozen=True, slots=True)
class Delivery:
    """What a job file sends, and how this run is to differ from that."""

    mail: MailOptions | None = None
    webhooks: tuple[tuple[str, WebhookOptions], ...] = ()
    """Each with the label of its table."""
    dry_run: bool = False
    send_to: Mailbox | None = None
    """Who gets all the mail in place of its recipients."""
    resend: Resend | None = None

    @property
    def labels(self) -> list[str]:
        return [*(["[mail]"] if self.mail else []), *(label for label, _ in self.webhooks)]

    @property
    def is_trial(self) -> bool:
        """Whether nothing is recorded as sent."""
        return self.dry_run or self.send_to is not None

    @property
    def repeats_reports(self) -> bool:
        """Whether the latest reports go out although they have before."""
        return self.resend == "reports" or self.send_to is not None

    def for_run(self, dry_run: bool, send_to: str | None, resend: Resend | None) -> "Delivery":
        if resend not in (None, "unconfirmed", "reports"):
            raise InputError(f"resend is 'unconfirmed' or 'reports'; got {resend!r}.")
        if send_to is not None and (self.mail is None or len(mailboxes(send_to)) != 1):
            raise InputError("send_to takes one address, and needs a [mail] table in the job file.")
        tester = None if send_to is None else mailboxes(send_to)[0]
        return Delivery(self.mail, self.webhooks, dry_run, tester, resend)


def with_paths_from(folder: Path, table: dict[str, Any]) -> dict[str, Any]:
    """A table whose paths are relative to the job file's folder."""
    paths = [key for key in ("ca_file", "state") if isinstance(table.get(key), str)]
    return table | {key: folder / os.path.expanduser(table[key]) for key in paths}  # noqa: PTH111
