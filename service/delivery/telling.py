"""Send the notice of a failed run to those whom the job file names."""

from collections.abc import Callable
from functools import partial

from pathloom.service.delivery.channel import Channel, Parcel
from pathloom.service.delivery.dispatch import dispatch
from pathloom.service.delivery.due import distinct, mail_parcel, post_parcel
from pathloom.service.delivery.ledger import key_of, ledger_of
from pathloom.service.delivery.notices import Notice
from pathloom.service.delivery.smtp import MailServer
from pathloom.service.delivery.webhook import Webhook
from pathloom.service.engine.announcing import announce
from pathloom.service.jobfile.plan import Plan


def tell(plan: Plan, event: object, notice: Callable[..., Notice]) -> None:
    """Send a notice to each who has not had it since the last run that succeeded."""
    channels: list[tuple[str, Channel, list[Parcel]]] = []
    with ledger_of(plan.dataset) as ledger:
        key = partial(key_of, plan.path, ledger.successes(key_of(plan.path)), event)
        if mail := plan.delivery.mail:
            why = "as you are to hear of failed runs"
            parcels = [
                mail_parcel(plan, mail, box, notice(with_reason=True), [key(box.address.lower())], why)
                for box in distinct(mail.failures)
            ]
            channels.append(("[mail]", MailServer(mail), parcels))
        for label, webhook in plan.delivery.webhooks:
            if "failures" in webhook.send:
                keys = [key(webhook.url.get_secret_value())]
                parcel = post_parcel(webhook, notice(with_reason=webhook.reasons), keys)
                channels.append((label, Webhook(webhook), [parcel]))
        for label, channel, parcels in channels:
            outcome = dispatch(channel, [one for one in parcels if not ledger.state(one.keys[0])], ledger)
            for parcel in outcome.sent:
                announce(f"{label} Sent: {parcel}.")
            for parcel, error in outcome.failed:
                announce(f"{label} Not sent: {parcel}. {error}.")
