"""Jobs that load a survey and build association networks from it."""

from typing import Literal

from pydantic import Field

from pathloom.analyses.options.association import AssociationOptions
from pathloom.loaders.surveys.options import SurveyOptions
from pathloom.service.catalog import Job

SURVEY_NETWORK = "survey"


class LoadSurveyOptions(SurveyOptions):
    conflicts: Literal["error", "add", "replace"] = Field(
        default="error",
        description="For rows that may be corrections of stored ones: stop, add them as further responses, "
        "or replace the whole stored survey.",
    )


class GlassoOptions(AssociationOptions):
    name: str = Field(default=SURVEY_NETWORK, description="The network's name. Groups are named NAME/GROUP.")


JOBS = [
    Job(
        "load-survey",
        "Load a survey, or a correlation matrix.",
        LoadSurveyOptions,
        "association:load",
        "files",
        place=2,
    ),
    Job(
        "glasso",
        "Build a network of the associations in a survey.",
        GlassoOptions,
        "association:build_networks",
        "dataset",
        ("association:network",),
        10,
        builds=True,
        title="Associations: {}",
    ),
]
