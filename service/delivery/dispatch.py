"""Send parcels down one channel, so that none is sent twice however the run ends."""

import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from pathloom.errors import InputError
from pathloom.service.delivery.channel import Channel, NotDeliveredError, Parcel, UnconfirmedError
from pathloom.service.delivery.ledger import Ledger
from pathloom.service.delivery.options import Delivery
from pathloom.service.report.files import slug

WAITS = (2.0, 10.0)
"""The seconds before the second and the third round of a run."""


@dataclass(slots=True)
class Outcome:
    sent: list[Parcel] = field(default_factory=list)
    unconfirmed: list[Parcel] = field(default_factory=list)
    failed: list[tuple[Parcel, NotDeliveredError]] = field(default_factory=list)


class Sent:
    """Which things a run need not send. It finds those that a killed run left without an answer."""

    def __init__(self, ledger: Ledger, delivery: Delivery) -> None:
        self.ledger = ledger
        self._delivery = delivery
        self.unanswered: dict[str, str] = {}
        """By key, what each of those is in words."""

    def has(self, key: str, about: str) -> bool:
        state = self.ledger.state(key)
        if state != "sent" and self._delivery.resend == "unconfirmed":
            return False
        if state == "handed over":
            self.unanswered[key] = about
        return state is not None


def dispatch(channel: Channel, parcels: Sequence[Parcel], ledger: Ledger | None) -> Outcome:
    """Send each parcel, and try again those that fail for a passing reason. A trial has no ledger."""
    outcome = Outcome()
    waits = iter(WAITS)
    while parcels:
        with closing(channel):
            failed = _round(channel, parcels, ledger, outcome)
        if len(failed) < len(parcels) and any(error.of_all for _, error in failed):
            wait: float | None = WAITS[0]  # a server may take only so many on one connection
        else:
            wait = next(waits, None)
        outcome.failed += [(parcel, error) for parcel, error in failed if wait is None or not error.passing]
        parcels = [parcel for parcel, error in failed if wait is not None and error.passing]
        if parcels and wait:
            time.sleep(wait)
    return outcome


def _round(
    channel: Channel, parcels: Sequence[Parcel], ledger: Ledger | None, outcome: Outcome
) -> list[tuple[Parcel, NotDeliveredError]]:
    failed = []
    for at, parcel in enumerate(parcels):
        try:
            _send(channel, parcel, ledger)
        except UnconfirmedError:
            outcome.unconfirmed.append(parcel)
            # A receiver that has stopped answering is not to swallow the others too.
            stopped = NotDeliveredError("The receiver stopped answering", passing=True, of_all=True)
            outcome.failed += [(other, stopped) for other in parcels[at + 1 :]]
            break
        except NotDeliveredError as error:
            failed += [(one, error) for one in (parcels[at:] if error.of_all else [parcel])]
            if error.of_all:
                break
        else:
            outcome.sent.append(parcel)
    return failed


def _send(channel: Channel, parcel: Parcel, ledger: Ledger | None) -> None:
    is_handed_over = False

    def handing_over() -> None:
        nonlocal is_handed_over
        if ledger:
            ledger.record(parcel.keys, "handed over")
            is_handed_over = True

    try:
        channel.send(parcel, handing_over)
    except InputError as error:  # such as a variable that is not set
        raise NotDeliveredError(str(error), passing=False, of_all=True) from None
    except NotDeliveredError:
        if ledger and is_handed_over:
            ledger.erase(parcel.keys)
        raise
    except UnconfirmedError:
        if ledger:
            ledger.record(parcel.keys, "unconfirmed")
        raise
    if ledger:
        ledger.record(parcel.keys, "sent")


class DryRun:
    """The folder in which a dry run saves its messages. Each run first removes those of the last."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._saved = 0
        old = [path for ending in ("eml", "json") for path in folder.glob(f"[0-9][0-9][0-9][0-9]-*.{ending}")]
        for path in old:
            path.unlink()
        if old and not any(folder.iterdir()):
            folder.rmdir()

    def save(self, parcels: Iterable[Parcel], ending: str) -> None:
        for parcel in parcels:
            self._saved += 1
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / f"{self._saved:04}-{slug(parcel.about)}{ending}").write_bytes(parcel.content())
