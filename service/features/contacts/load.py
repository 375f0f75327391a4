"""The job that loads contacts."""

import json
from collections.abc import Sequence
from typing import Any

from pathloom.analyses.data.contacts import Contacts
from pathloom.cypher.database import Row
from pathloom.cypher.datasets import find_dataset
from pathloom.loaders.common.account import LoadReport
from pathloom.loaders.common.sources import read_each
from pathloom.loaders.contacts.load import load_contacts
from pathloom.loaders.contacts.read import read_contact_table
from pathloom.service.database.home import pseudonym_key
from pathloom.service.engine.context import Context
from pathloom.service.engine.progress import progress
from pathloom.service.features.contacts.options import LoadContactOptions
from pathloom.service.features.events.load import with_set_aside_file


def last_reading(dataset: Row | None) -> Row:
    """How the last file of contacts was read, such as its time zone and its order of day and month."""
    return dict(json.loads((dataset or {}).get("contact_reading", "{}")))


def read(context: Context, sources: Sequence[Any], options: LoadContactOptions) -> list[Contacts]:
    dataset = find_dataset(context.database, context.dataset)
    previous = last_reading(dataset)
    zone = previous.get("timezone") or (dataset or {}).get("timezone") or "UTC"
    if "timezone" in options.model_fields_set:
        zone = dict(options)["timezone"]

    def read_one(source: Any, chosen: LoadContactOptions) -> Contacts:
        return read_contact_table(source, chosen.but(timezone=zone), key=pseudonym_key, previous=previous)

    return read_each(sources, (Contacts,), options, dataset, read_one)


def run(context: Context, sources: Sequence[Any], options: LoadContactOptions) -> LoadReport:
    files = read(context, sources, options)
    update = options.conflicts == "update"
    return with_set_aside_file(
        load_contacts(
            context.database, context.dataset, files, update=update, key=pseudonym_key, progress=progress
        )
    )
