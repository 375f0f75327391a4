"""The commands that make, list and revoke the service's limited tokens."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pathloom.errors import InputError
from pathloom.service.cli.connecting import database_alone
from pathloom.service.cli.output import json_option, show
from pathloom.service.http.options import ServeOptions
from pathloom.service.http.tokens import Grant, TokenStore, link_to, service_address

if TYPE_CHECKING:
    from pathloom.service.cli.flags import Function

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DURATION = re.compile(r"(\d{1,6})\s*(s|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)")

state_option: "Callable[[Function], Function]" = click.option(
    "--state",
    type=click.Path(file_okay=False, path_type=Path),
    help="The service's --state, if it has one.",
)


def _store(state: Path | None) -> TokenStore:
    return TokenStore(ServeOptions(state=state).state_folder)


def _expiry(given: str) -> datetime | None:
    """When a token stops working. A date means the end of that day, on this machine's clock."""
    text = given.strip().lower()
    now = datetime.now(UTC)
    if text == "never":
        return None
    moment = None
    with suppress(ValueError, OverflowError):
        if match := _DURATION.fullmatch(text):
            moment = now + timedelta(**{_UNITS[match[2][0]]: int(match[1])})
        elif len(text) == len("2027-06-30"):
            moment = datetime.combine(date.fromisoformat(text), time(23, 59, 59)).astimezone()
        else:
            moment = datetime.fromisoformat(text.upper()).astimezone()
    if moment is None:
        raise InputError(f"--expires is a time such as 12h, 90d or 2027-06-30, or never; got {given!r}.")
    if moment <= now:
        raise InputError(f"--expires must lie in the future; got {given!r}.")
    return moment


def _course(dataset: str, given: str | None) -> tuple[str | None, str | None]:
    """The id and name of a course, after checking that its dataset exists."""
    from pathloom.cypher.courses import read_courses
    from pathloom.cypher.datasets import require_dataset
    from pathloom.cypher.library.courses import course_id

    with database_alone() as database:
        require_dataset(database, dataset)
        if given is None:
            return None, None
        names = {course["id"]: course["name"] for course in read_courses(database, dataset)}
    found = course_id(given, names)
    return found, names[found]


def _described(grant: Grant) -> str:
    scope = "every dataset" if grant.dataset is None else f"the dataset {grant.dataset}"
    if grant.course is not None:
        scope = f"the course {grant.course_name} of {grant.dataset}"
    until = "never expires"
    if grant.expires:
        until = f"{'expired' if grant.expired else 'expires'} {grant.expires.astimezone():%Y-%m-%d %H:%M}"
    name = f" ({grant.name})" if grant.name else ""
    return f"{grant.id}{name}: may {grant.role} {scope}; {until}."


@click.group()
def token() -> None:
    """Make, list and revoke the service's tokens for one dataset or course."""


@token.command()
@click.option("--dataset", help="Limit the token to this dataset. Default: it covers every dataset.")
@click.option("--course", help="Limit it to this course of the dataset, by its id or name.")
@click.option("--write", is_flag=True, help="Let it also post events and run jobs. Not for a course.")
@click.option(
    "--expires",
    default="never",
    show_default=True,
    metavar="WHEN",
    help="When it stops working: after a time such as 12h, 90d or 20w, or at the end of a date.",
)
@click.option("--name", default="", help="For whom or what it is, as the list will show it.")
@click.option(
    "--url",
    default="http://127.0.0.1:8765",
    show_default=True,
    help="The address at which people reach the service, for the link.",
)
@state_option
@json_option
def create(
    dataset: str | None,
    course: str | None,
    write: bool,
    expires: str,
    name: str,
    url: str,
    state: Path | None,
    as_json: bool,
) -> None:
    """Make a token, and a link that opens its reports. They are shown only this once."""
    from pathloom.cypher.datasets import check_name

    if course is not None and dataset is None:
        raise InputError("--course needs --dataset, to say which dataset has the course.")
    if course is not None and write:
        raise InputError("A course's token can only read, as a post or a job touches the whole dataset.")
    url = service_address(url, "--url")
    moment = _expiry(expires)
    course_name = None
    if dataset is not None:
        check_name("dataset", dataset)
        if not write:  # a write token's first post may create its dataset
            course, course_name = _course(dataset, course)
    wanted = Grant("write" if write else "read", dataset, course, course_name, moment, name)
    secret, grant = _store(state).create(wanted)
    link = None if write else link_to(url, secret)
    lines = [f"Made {_described(grant)}", f"Token: {secret}", *([f"Link:  {link}"] if link else [])]
    text = "\n".join([*lines, "Keep it now: only its digest is stored."])
    show(text, grant.listed() | {"token": secret, "link": link}, as_json)


@token.command(name="list")
@click.option("--dataset", help="Only the tokens that are limited to this dataset.")
@state_option
@json_option
def list_(dataset: str | None, state: Path | None, as_json: bool) -> None:
    """List the tokens by their ids, with their limits."""
    grants = [grant for grant in _store(state).grants() if dataset in (None, grant.dataset)]
    text = (
        "\n".join(map(_described, grants)) or "There are no such tokens. `pathloom token create` makes one."
    )
    show(text, [grant.listed() for grant in grants], as_json)


@token.command()
@click.argument("tokens", metavar="ID...", nargs=-1, required=True)
@state_option
@json_option
def revoke(tokens: tuple[str, ...], state: Path | None, as_json: bool) -> None:
    """Revoke tokens, each given by its id, or as the token or its link. A running service obeys at once."""
    store = _store(state)
    grants = [store.named(given) for given in tokens]
    for grant in grants:
        store.revoke(grant)
    text = "\n".join(f"Revoked {grant.id}{f' ({grant.name})' if grant.name else ''}." for grant in grants)
    show(text, {"revoked": [grant.id for grant in grants]}, as_json)
