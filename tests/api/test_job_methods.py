"""The generated methods of `Dataset` are current, and pass on exactly what their caller wrote."""

import ast
import inspect
import runpy
from pathlib import Path

import pytest

import pathloom
from pathloom.api.job_methods import DatasetJobs
from pathloom.api.public import default_of
from pathloom.service.export.options import ExportOptions
from pathloom.service.features.catalog import job_named, jobs
from pathloom.service.report.options import ReportOptions


class Checking(DatasetJobs):
    """Its methods return the checked options and the network, and run nothing."""

    def _run_job(self, job, /, *sources, **keywords):
        return job_named(job).check_options(keywords)


@pytest.fixture
def connection():
    """Enough for whatever is refused before the graph is reached."""
    return pathloom.Connection(None, None)


def test_the_committed_methods_are_those_that_the_catalog_gives():
    generator = runpy.run_path(str(Path(__file__).parents[2] / "docs/make_methods.py"))
    committed = generator["TARGET"].read_text(encoding="utf-8")
    is_current = ast.dump(ast.parse(committed)) == ast.dump(ast.parse(generator["module_source"]()))
    assert is_current, "Run `uv run python docs/make_methods.py`."


REQUIRED = {"matrix": {"a": {"a": 1}}, "outcome": "grade", "steps": ("a", "b")}
"""A value for each option that has no default."""


@pytest.mark.parametrize("job", jobs().values(), ids=lambda job: job.name)
def test_the_defaults_in_a_signature_are_those_of_the_job(job):
    method = getattr(Checking(), job.name.replace("-", "_"))
    parameters = inspect.signature(method).parameters.values()
    defaults = {one.name: one.default for one in parameters if one.kind == one.KEYWORD_ONLY}
    assert set(job.options.model_fields) <= set(defaults)
    required = {
        name: REQUIRED[name] for name, field in job.options.model_fields.items() if field.is_required()
    }
    options, network = method(**defaults | required)
    assert options.model_dump(exclude={"seed"}) == job.options(**required).model_dump(exclude={"seed"})
    assert network == "default"


def test_a_keyword_that_is_written_counts_as_given_even_at_its_default():
    assert Checking().load("log.csv")[0].model_fields_set == set()
    assert Checking().load("log.csv", timezone="UTC")[0].model_fields_set == {"timezone"}
    assert Checking().network(gap=None)[0].gap is None
    assert Checking().bootstrap(seed=None)[0].model_fields_set == set()


def test_synonyms_and_the_network_reach_the_job():
    assert Checking().network(group="cohort")[0].by == ("cohort",)
    assert Checking().network(method="attention", **{"lambda": 2})[0].lambda_ == 2
    assert Checking().bootstrap(network="cohorts/*")[1] == "cohorts/*"


def test_help_shows_a_job_s_summary_and_options(connection):
    text = inspect.getdoc(connection.dataset("course").markov_order)
    job = job_named("markov-order")
    assert " ".join(text.split()).startswith(job.summary)
    assert job.options.model_fields["seed"].description in " ".join(text.split())


def test_mistakes_are_refused_in_words(connection):
    course = connection.dataset("course")
    with pytest.raises(AttributeError, match="Did you mean 'bootstrap'"):
        course.boostrap()
    with pytest.raises(pathloom.InputError, match="Did you mean 'iterations'"):
        course.bootstrap(iteration=5)
    with pytest.raises(pathloom.InputError, match="takes only keywords"):
        course.bootstrap("default")
    with pytest.raises(pathloom.InputError, match="Did you mean 'title'"):
        course.report("out", titel="Autumn")
    with pytest.raises(pathloom.InputError, match="Name the dataset"):
        connection.load("log.csv")
    with pytest.raises(pathloom.InputError, match="Did you mean 'actor'"):
        connection.load("log.csv", dataset="course", actr="student")


@pytest.mark.parametrize(("name", "options"), [("report", ReportOptions), ("export", ExportOptions)])
def test_report_and_export_have_the_keywords_of_their_options(name, options):
    parameters = inspect.signature(getattr(pathloom.Dataset, name)).parameters
    for option in options.model_fields:
        assert parameters[option].default == default_of(options, option), option
