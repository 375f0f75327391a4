"""Tell of a run that failed or was killed. None of this needs the database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial

from pathloom.errors import PathloomError
from pathloom.service.delivery import notices
from pathloom.service.delivery.ledger import key_of, ledger_of
from pathloom.service.delivery.notices import Notice
from pathloom.service.engine.announcing import announce
from pathloom.service.jobfile.plan import Plan


def _is_asked(plan: Plan) -> bool:
    mail, webhooks = plan.delivery.mail, plan.delivery.webhooks
    is_asked = bool(mail and mail.failures) or any("failures" in webhook.send for _, webhook in webhooks)
    return is_asked and not plan.delivery.is_trial


@contextmanager
def telling_of_failure(plan: Plan) -> Iterator[None]:
    """Tell of an error from this block, unless an inner block has. The error itself goes on as it is."""
    try:
        yield
    except Exception as error:
        if _is_asked(plan) and not hasattr(error, "is_told"):
            vars(error)["is_told"] = True
            notice = partial(notices.of_failure, plan.dataset, plan.path, error)
            _tell(plan, (date.today(), str(error)), notice)
        raise


@contextmanager
def noticing_a_kill(plan: Plan) -> Iterator[None]:
    """Leave a mark while this block runs, and tell of one that an earlier run has left."""
    if not _is_asked(plan):
        yield
        return
    job = key_of(plan.path)
    with ledger_of(plan.dataset) as ledger:
        started = ledger.begin_run(job)
    succeeded = False
    try:
        if started:
            _tell(plan, started, lambda with_reason: notices.of_cut_off_run(plan.dataset, plan.path, started))
        yield
        succeeded = True
    finally:
        with _never_raising(), ledger_of(plan.dataset) as ledger:
            ledger.end_run(job, succeeded=succeeded)


@contextmanager
def _never_raising() -> Iterator[None]:
    """So that trouble here, such as a full disk, does not hide the run's own outcome."""
    try:
        yield
    except (PathloomError, OSError) as error:
        announce(f"Note: {error}")


def _tell(plan: Plan, event: object, notice: Callable[..., Notice]) -> None:
    from pathloom.service.delivery.telling import tell  # most runs need none of its libraries

    with _never_raising():
        tell(plan, event, notice)
