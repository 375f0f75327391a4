"""The address of a source, whose password no message may show.

The command line imports this module, so it imports no numerics.
"""

import base64
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from pathloom.errors import InputError

STANDARD_INPUT = "-"
_ENVIRONMENT = "env:"
# Besides URLs, this matches the usual slips in writing one, which would be quoted in full as a missing file.
_ADDRESS = re.compile(r"\s*(env:|jdbc:|[a-z][\w+]+:/|[^\s/\\:]{2,}:\S*@|.*\b(password|pwd)=)", re.IGNORECASE)
_SECRET_PARAMETER = re.compile("pass|pwd|secret|token|key|sig|auth|connect", re.IGNORECASE)
_FORM = "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, https://KEY:SECRET@HOST/xapi or s3://BUCKET/PATH."
_ESCAPES = "In a password or a parameter, write @ as %40, / as %2F, ? as %3F, # as %23 and [ as %5B."


def is_address(source: object) -> bool:
    """Whether a source is meant as a URL or as `env:NAME`, and not as a path or as data in memory."""
    text = os.fspath(source) if isinstance(source, os.PathLike) else source
    return isinstance(text, str) and bool(_ADDRESS.match(text)) and not os.path.exists(text)  # noqa: PTH110


def refuse_address(source: object) -> None:
    """For what reads only files. The message for a missing file would quote the password."""
    if is_address(source):
        raise InputError(
            "Only `load` reads from an address, such as a database's. Give this command the path of a file."
        )


@dataclass(frozen=True, slots=True, repr=False)
class Address:
    """A URL in its parts. `user`, `password` and `parameters` are decoded, and `path` is not."""

    scheme: str
    user: str
    password: str
    host: str
    port: int | None
    path: str
    parameters: Mapping[str, str]

    @staticmethod
    def parse(source: str | os.PathLike[str]) -> "Address":
        """Read a URL, or `env:NAME` for the URL in that environment variable. No error quotes the URL."""
        if not isinstance(source, str):
            raise InputError("Give an address as text. A Path changes the slashes of a URL.")
        url = source.strip()
        place = "The address"
        if url.lower().startswith(_ENVIRONMENT):
            name = url[len(_ENVIRONMENT) :]
            url = from_environment(name, "the address of the source")
            place = f"The value of {name}"
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError:
            parts = None
        # A password with a bare slash or question mark ends the host early, and would pass for a path.
        if parts is None or parts.fragment or (parts.netloc and "@" in parts.path + parts.query):
            raise InputError(f"{place} cannot be split into a login, a host and a port. {_ESCAPES}")
        if not re.match(r"[a-z][\w+]+://", url, re.IGNORECASE) or not parts.scheme:
            raise InputError(f"{place} is not a URL. {_FORM}")
        return Address(
            scheme=parts.scheme,
            user=unquote(parts.username or ""),
            password=unquote(parts.password or ""),
            host=parts.hostname or "",
            port=port,
            path=parts.path,
            parameters=dict(parse_qsl(parts.query)),
        )

    @property
    def origin(self) -> str:
        """The scheme, the host and the port."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + (f":{self.port}" if self.port else "")

    def __repr__(self) -> str:
        """The address without its login and its parameters, as messages and the graph have it."""
        return self.origin + self.path

    @property
    def public_parameters(self) -> dict[str, str]:
        return {name: value for name, value in self.parameters.items() if not _SECRET_PARAMETER.search(name)}

    def scrubbed(self, text: str) -> str:
        """A driver's or a server's words without the secrets of this address, in any usual encoding."""
        secrets = {self.password, *(v for k, v in self.parameters.items() if _SECRET_PARAMETER.search(k))}
        if self.password:
            secrets.add(base64.b64encode(f"{self.user}:{self.password}".encode()).decode())
        forms = {form for secret in secrets for form in (secret, quote(secret, safe=""), repr(secret)[1:-1])}
        for form in sorted(filter(None, forms), key=len, reverse=True):
            text = text.replace(form, "***")
        return text


def from_environment(name: str, meaning: str) -> str:
    """The value that `env:NAME` stands for. `meaning` says in an error what it should be."""
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise InputError(
            "After env: comes the name of an environment variable, as in env:MOODLE_DB, with no $."
        )
    if not (url := os.environ.get(name, "").strip()):
        raise InputError(f"The environment variable {name} is not set. Set it to {meaning}.")
    return url
