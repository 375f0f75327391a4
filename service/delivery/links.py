"""The links in mailed reports, each with a token of its own."""

from datetime import UTC, datetime, timedelta

from pathloom.service.delivery.mailboxes import Mailbox
from pathloom.service.delivery.options import MailOptions
from pathloom.service.http.options import ServeOptions
from pathloom.service.http.tokens import Grant, TokenStore, link_to

_NAME = "mailed to "


def _store(options: MailOptions) -> TokenStore:
    return TokenStore(ServeOptions(state=options.state).state_folder)


def new_link(options: MailOptions, grant: Grant, recipient: Mailbox, *, dry_run: bool) -> str | None:
    """A link that opens what `grant` covers, if the job file asks for links. A dry run's opens nothing."""
    if options.link is None:
        return None
    if dry_run:
        return link_to(options.link, "none-in-a-dry-run")
    expires = datetime.now(UTC) + timedelta(days=options.link_days)
    limits = grant.dataset, grant.course, grant.course_name, expires
    token, _ = _store(options).create(Grant("read", *limits, name=_NAME + recipient.address))
    return link_to(options.link, token)


def remove_expired_links(options: MailOptions) -> None:
    store = _store(options)
    for grant in store.grants():
        if grant.expired and grant.name.startswith(_NAME):
            store.revoke(grant)
