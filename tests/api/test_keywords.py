"""The overloads of the functions that build networks take exactly the keywords of their options."""

import inspect
from typing import get_args, get_overloads, get_type_hints

import pandas as pd
import pytest

import pathloom
from pathloom.analyses.network.options import ALIASES, NetworkOptions
from pathloom.analyses.surveys.options import METHODS, AssociationOptions
from pathloom.api.events import TABLE_KEYWORDS
from pathloom.api.keywords import EventKeywords, SplitKeywords, SurveyKeywords
from pathloom.api.network import SingleMethod, SurveyMethod
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.surveys.options import SurveyOptions


def test_events_and_surveys_each_have_the_keywords_of_their_own_options():
    of_events = {*NetworkOptions.model_fields, *ReadOptions.model_fields, *TABLE_KEYWORDS, "layout"}
    of_surveys = {*AssociationOptions.model_fields, *SurveyOptions.model_fields}
    assert set(get_type_hints(EventKeywords)) == of_events - {"method", *get_type_hints(SplitKeywords)}
    assert set(get_type_hints(SurveyKeywords)) == of_surveys - {"method", "by"}


def test_every_name_of_a_method_is_typed():
    assert set(get_args(SingleMethod)) == {*ALIASES, *ALIASES.values()}
    assert {name.lower() for name in get_args(SurveyMethod)} == set(METHODS)


@pytest.mark.parametrize("function", [pathloom.build_network, pathloom.wtna, pathloom.build_htna])
def test_an_overload_returns_groups_if_it_takes_a_keyword_that_splits(function):
    splitting = set(get_type_hints(SplitKeywords))
    overloads = [overload.__annotations__ for overload in get_overloads(function)]
    assert splitting <= {name for annotations in overloads for name in annotations}
    for annotations in overloads:
        assert ("Grouped[" in str(annotations["return"])) == bool(splitting & annotations.keys())


def test_a_survey_given_to_a_method_for_events_is_refused_with_the_methods_for_surveys():
    survey = pathloom.read_survey(pd.DataFrame({"plan": [1, 2, 3, 4], "focus": [2, 1, 4, 3]}))
    with pytest.raises(pathloom.InputError, match="glasso, pcor or cor"):
        pathloom.build_network(survey)


@pytest.mark.parametrize("option", ["students", "weeks"])
def test_an_empty_course_is_refused_in_words(option):
    with pytest.raises(pathloom.InputError, match=f"{option} is 0"):
        pathloom.simulate_course(**{option: 0})


CHAT = pd.DataFrame(
    {
        "session_id": [1, 1, 1],
        "order_in_session": [3, 2, 1],
        "code": ["ask", "answer", "answer"],
        "actor_type": ["human", "AI", "AI"],
    }
)


@pytest.mark.notes("Nothing ever follows", "All events belong to one actor")
def test_a_default_that_is_written_out_changes_nothing():
    defaults = {name: one.default for name, one in inspect.signature(pathloom.build_htna).parameters.items()}
    del defaults["data"]
    for name, value in [*defaults.items(), ("time", None)]:
        edges = pathloom.build_htna(CHAT, **{name: value}).to_frame()
        assert set(zip(edges["source"], edges["target"], strict=True)) == {
            ("answer", "answer"),
            ("answer", "ask"),
        }, name


@pytest.mark.parametrize(("columns", "names"), [("year", ["0", "1"]), (["year", "school"], ["0,N", "1,N"])])
def test_groups_from_pandas_are_named_and_tested_like_those_of_by(columns, names):
    log = pathloom.simulate_course(students=40, weeks=3)
    log = log.assign(year=log.groupby("student").ngroup() % 2, school="N")
    roles = {"actor": "student", "action": "activity", "time": "time"}
    groups = {key: pathloom.build_network(part, **roles) for key, part in log.groupby(columns)}
    test = pathloom.permutation(groups, seed=1)
    expected = pathloom.permutation(pathloom.build_network(log, **roles, by=columns), seed=1)
    assert list(test.names) == list(pathloom.transition_entropy(groups)) == names
    assert str(test) == str(expected)


def test_two_groups_whose_names_read_alike_are_refused():
    network = pathloom.build_network([list("ABA"), list("BAB")])
    with pytest.raises(pathloom.InputError, match="the name '1' twice"):
        pathloom.transition_entropy({1: network, "1": network})
