"""Read surveys and contacts in a notebook, with no database."""

from collections.abc import Mapping
from typing import Any

from pathloom.analyses.association.build import build_associations
from pathloom.analyses.association.survey import CorrelationMatrix, Survey
from pathloom.analyses.blocks.contacts import Contacts
from pathloom.analyses.events import Events
from pathloom.analyses.options.association import AssociationOptions
from pathloom.analyses.options.base import document
from pathloom.analyses.result import Result, warn, warned
from pathloom.errors import InputError, listing, unknown
from pathloom.loaders.contacts.options import RosterOptions
from pathloom.loaders.contacts.read import read_contact_table
from pathloom.loaders.surveys.options import SurveyOptions
from pathloom.loaders.surveys.read import read_survey_table
from pathloom.loaders.tables.sources import Source
from pathloom.service.home import pseudonym_key


def read_contacts(data: Source, /, **options: Any) -> Contacts:
    """Read timestamped contacts, intervals with a start and an end, or a segment list."""
    chosen = RosterOptions(**options)
    contacts = read_contact_table(data, chosen, key=pseudonym_key, roster=chosen.actors)
    warn(contacts.origin.notes)
    return contacts


def read_survey(data: Source, /, **options: Any) -> Survey | CorrelationMatrix:
    """Read a table of responses for `build_network`, or with `n` a correlation or covariance matrix."""
    survey = read_survey_table(data, SurveyOptions(**options), key=pseudonym_key, spare=True)
    warn(survey.origin.notes)
    return survey


def association_network(data: Any, options: Mapping[str, Any]) -> Result:
    """What `build_network` gives for the methods of association."""
    for name in options.keys() - AssociationOptions.model_fields.keys() - SurveyOptions.model_fields.keys():
        raise unknown("option", name, [*AssociationOptions.model_fields, *SurveyOptions.model_fields])
    reading = {name: value for name, value in options.items() if name in SurveyOptions.model_fields}
    chosen = AssociationOptions(**{name: value for name, value in options.items() if name not in reading})
    if isinstance(data, Events):
        raise InputError(
            f"The method {chosen.method} takes a survey, with a column for each variable, not events."
        )
    if not isinstance(data, Survey | CorrelationMatrix):
        data = read_survey(data, **reading)
    elif reading:
        raise InputError(f"This survey is already read, so give {listing(reading)} to read_survey instead.")
    return warned(build_associations(data, chosen))


document(read_contacts, read_contacts, RosterOptions)
document(read_survey, read_survey, SurveyOptions)
