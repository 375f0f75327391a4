"""Options as a JSON body or a job file may give them."""

from datetime import date

import pytest

from pathloom import InputError
from pathloom.service.cli.jobs import job_command
from pathloom.service.features.catalog import job_named, jobs

ODD = [5, -1.5, True, None, "", 10**20, date(2026, 9, 1), [5], [None], [[5]], [{}], {"a": 5}, {"a": [{}]}]


@pytest.mark.parametrize("job", jobs().values(), ids=lambda job: job.name)
def test_a_value_of_any_type_is_refused_in_words_or_can_be_stored(job):
    for name in job.options.model_fields:
        for value in ODD:
            try:
                options, _ = job.check_options({name: value})
            except InputError:
                continue
            assert job.options.model_validate_json(options.model_dump_json()) == options, (name, value)


@pytest.mark.parametrize(
    ("job", "given", "message"),
    [
        ("network", {"where": 5}, "A filter is COLUMN=VALUE"),
        ("centrality", {"measures": 5}, "no centrality named '5'"),
        ("expsbm", {"starts": 5}, "starts should be 'spectral'"),
        ("cliques", {"size": 10**20}, "size must be less than"),
    ],
)
def test_a_refusal_says_what_is_wanted(job, given, message):
    with pytest.raises(InputError, match=message):
        job_named(job).check_options(given)


@pytest.mark.parametrize("job", ["compare", "entropy-compare"])
def test_a_job_file_may_split_a_comparison_at_a_date(job):
    assert job_named(job).check_options({"split_at": date(2026, 9, 1)})[0].split_at == ("2026-09-01",)


def test_two_lists_of_states_are_refused_and_neither_is_dropped():
    assert job_named("network").check_options({"states": ["A", "B"]})[0].state_list == ("A", "B")
    with pytest.raises(InputError, match="Give one of them"):
        job_named("network").check_options({"states": ["A", "B"], "state_list": ["B", "C"]})


def test_the_help_gives_a_default_of_zero():
    helps = {
        parameter.name: getattr(parameter, "help", "")
        for parameter in job_command(jobs()["communities"]).params
    }
    assert helps["seed"].endswith("[default: 0]")
