"""Write a notice as a mail: plain text, the same in HTML, and the report as an attachment."""

import re
from datetime import datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr
from functools import cache
from pathlib import Path

from jinja2 import Environment, Template

from pathloom.service.delivery.mailboxes import Mailbox, one_line
from pathloom.service.delivery.notices import Notice
from pathloom.service.delivery.options import MailOptions
from pathloom.service.report.files import slug

_POLICY = policy.SMTP.clone(cte_type="7bit", refold_source="none")
_LONGEST_TEXT = 200
_LINK_TO_A_FILE = re.compile(rb'<a\b[^>]*\bhref="(?!#|https?:|data:)[^"]*"[^>]*>(.*?)</a>', re.DOTALL)


@cache
def _template() -> Template:
    text = Path(__file__).with_name("letter.html").read_text(encoding="utf-8")
    return Environment(autoescape=True).from_string(text)


def letter(
    options: MailOptions,
    recipient: Mailbox,
    notice: Notice,
    key: str,
    *,
    why: str,
    page: bytes | None = None,
    link: str | None = None,
) -> bytes:
    """The mail as it is sent. `key` makes its Message-ID, and `why` tells the reader why it came."""
    closing = []
    if link:
        closing.append(
            f"The link works for {options.link_days} days, for anyone who has it. Do not pass it on."
        )
    if page is not None:
        closing.append("The whole report is attached. Open it in a web browser.")
    footer = (
        f"Sent by Pathloom, {why}. To change that, write to {(options.reply_to or options.sender).address}."
    )
    message = EmailMessage(_POLICY)
    # These are set raw, as the library would otherwise decode what looks like an encoded word in them.
    message.set_raw("Subject", _header_text(notice.subject))
    for name, box in (("From", options.sender), ("To", recipient), ("Reply-To", options.reply_to)):
        if box is not None:
            message.set_raw(name, _header_mailbox(box))
    message.set_raw("Message-ID", f"<{key}@{options.sender.domain}>")
    message["Date"] = format_datetime(datetime.now().astimezone())
    message["Auto-Submitted"] = "auto-generated"
    message["X-Auto-Response-Suppress"] = "OOF, AutoReply"
    items = ["\n".join(filter(None, item)) for item in notice.items]
    opening = [f"Open the report:\n{link}"] if link else []
    paragraphs = [notice.subject, *items, *opening, *closing, f"-- \n{footer}"]
    message.set_content("\n\n".join(paragraphs).encode(errors="replace").decode())
    markup = _template().render(notice=notice, link=link, closing=closing, footer=footer)
    message.add_alternative(markup.encode(errors="replace").decode(), subtype="html")
    if page is not None:
        message.add_attachment(
            _LINK_TO_A_FILE.sub(rb"\1", page),  # the report's other files do not come with it
            maintype="text",
            subtype="html",
            params={"charset": "utf-8"},
            filename=f"{slug(notice.subject) or 'report'}.html",
        )
    return message.as_bytes()


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text


def _header_text(text: str) -> str:
    line = one_line(text)[:_LONGEST_TEXT]
    return Header(line, "us-ascii" if _is_plain(line) else "utf-8", header_name="Subject").encode()


def _header_mailbox(box: Mailbox) -> str:
    name = box.name[:_LONGEST_TEXT]
    return formataddr((name, box.address)) if _is_plain(name) else f"{_header_text(name)} <{box.address}>"
