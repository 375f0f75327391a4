"""Mail addresses and header text from job files and tables, which must never become further headers."""

import re
from dataclasses import dataclass

from pathloom.errors import InputError

_ATOM = r"[A-Za-z0-9!#$%&'*+/^_`{|}~=?-]+"
_ADDRESS = re.compile(rf"(?:mailto:)?({_ATOM}(?:\.{_ATOM})*)@([\w-]+(?:\.[\w-]+)*)")
_NAMED = re.compile(r'(?:"([^"]*)"|([^"<>@:]*?))\s*<([^<>]*)>')
_ITEM = re.compile(r'(?:"[^"]*"|[^,;\r\n])+')
_LONGEST_ADDRESS = 254


@dataclass(frozen=True, slots=True)
class Mailbox:
    address: str
    """In ASCII, with its domain in lower case."""
    name: str = ""

    @property
    def domain(self) -> str:
        return self.address.rpartition("@")[2]


def one_line(text: str) -> str:
    r"""Text without line breaks or other control characters.

    Examples
    --------
    >>> one_line("STAT101\r\nBcc: x")
    'STAT101 Bcc: x'
    """
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def mailboxes(text: str) -> list[Mailbox]:
    """The addresses in a text, which separates them by commas, semicolons, spaces or lines.

    Examples
    --------
    >>> [box.address for box in mailboxes('"Office, Science" <office@Example.edu>; it@example.edu')]
    ['office@example.edu', 'it@example.edu']
    """
    found = []
    for item in map(str.strip, _ITEM.findall(text)):
        if named := _NAMED.fullmatch(item):
            found.append(Mailbox(_address(named[3].strip(), item), one_line(named[1] or named[2] or "")))
        else:
            found += [Mailbox(_address(word, item)) for word in item.split()]
    return found


def _address(text: str, item: str) -> str:
    # Mail programs decode what follows =?, and could arrive at another address.
    if len(text) <= _LONGEST_ADDRESS and "=?" not in text and (match := _ADDRESS.fullmatch(text)):
        try:
            return f"{match[1]}@{match[2].encode('idna').decode().lower()}"
        except UnicodeError:
            pass
    raise InputError(f"{item[:80]!r} is not a mail address, such as office@example.edu.")
