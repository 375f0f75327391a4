"""The job that loads a survey, or a correlation matrix."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from pathloom.analyses.data.surveys import CorrelationMatrix, Survey
from pathloom.cypher.datasets import find_dataset
from pathloom.cypher.surveys import find_survey
from pathloom.loaders.common.account import LoadReport
from pathloom.loaders.common.sources import read_each
from pathloom.loaders.surveys.load import load_survey
from pathloom.loaders.surveys.read import read_survey_table
from pathloom.service.database.home import pseudonym_key
from pathloom.service.engine.context import Context
from pathloom.service.engine.progress import progress
from pathloom.service.features.events.load import with_set_aside_file
from pathloom.service.features.surveys.options import LoadSurveyOptions


def read(
    context: Context, sources: Sequence[Any], options: LoadSurveyOptions
) -> list[Survey | CorrelationMatrix]:
    dataset = find_dataset(context.database, context.dataset)
    stored = find_survey(context.database, context.dataset) if dataset else None
    previous = {}
    if dataset and stored and options.conflicts != "replace":
        previous = json.loads(dataset.get("survey_reading", "{}")) | {"variables": stored["variables"]}
    read_one = partial(read_survey_table, key=pseudonym_key, previous=previous)
    return read_each(sources, (Survey, CorrelationMatrix), options, dataset, read_one)


def run(context: Context, sources: Sequence[Any], options: LoadSurveyOptions) -> LoadReport:
    files = read(context, sources, options)
    return with_set_aside_file(
        load_survey(
            context.database,
            context.dataset,
            files,
            conflicts=options.conflicts,
            key=pseudonym_key,
            progress=progress,
        )
    )
