"""Read surveys and contacts in a notebook, with no database."""

from typing import Any

from pathloom.analyses.blocks.contacts import Contacts
from pathloom.analyses.options.base import document
from pathloom.analyses.result import warn
from pathloom.loaders.contacts.options import RosterOptions
from pathloom.loaders.contacts.read import read_contact_table
from pathloom.loaders.tables.sources import Source
from pathloom.service.home import pseudonym_key


def read_contacts(data: Source, /, **options: Any) -> Contacts:
    """Read timestamped contacts, intervals with a start and an end, or a segment list."""
    chosen = RosterOptions(**options)
    contacts = read_contact_table(data, chosen, key=pseudonym_key, roster=chosen.actors)
    warn(contacts.origin.notes)
    return contacts


document(read_contacts, read_contacts, RosterOptions)
