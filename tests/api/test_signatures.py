"""Every public function is written out, agrees with its options, and refuses the wrong input in words."""

import doctest
import inspect
from typing import Annotated, Any, Literal, get_args, get_origin

import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import pathloom
from pathloom.api.public import OPTIONS_OF, default_of

FUNCTIONS = [name for name in sorted(pathloom.__all__) if name[0].islower() and name != "connect"]
each_function = pytest.mark.parametrize("name", FUNCTIONS)


def signature_of(name):
    """With its annotations evaluated. matplotlib is imported only for the type checker."""
    return inspect.signature(getattr(pathloom, name), eval_str=True, locals={"Axes": Axes, "Figure": Figure})


def literals(annotation):
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    parts = get_args(annotation)[:1] if get_origin(annotation) is Annotated else get_args(annotation)
    return {value for part in parts for value in literals(part)}


@each_function
def test_its_keywords_are_written_out_and_typed(name):
    signature = signature_of(name)
    assert signature.return_annotation not in (Any, signature.empty)
    for parameter in signature.parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.annotation not in (Any, parameter.empty), parameter.name


@each_function
def test_its_keywords_have_the_defaults_and_the_values_of_its_options(name):
    parameters = signature_of(name).parameters
    for option in {option for options in OPTIONS_OF[name] for option in options.model_fields}:
        # Several classes may declare one keyword, as events and surveys both do `missing`.
        assert any(
            parameters[option].default == default_of(options, option)
            and literals(options.model_fields[option].annotation) <= literals(parameters[option].annotation)
            for options in OPTIONS_OF[name]
            if option in options.model_fields
        ), option


@each_function
def test_its_help_describes_every_parameter_and_the_result(name):
    function = getattr(pathloom, name)
    text = inspect.getdoc(function)
    assert "\nReturns\n-------\n" in text
    described = {word for line in text.splitlines() if not line.startswith(" ") for word in line.split(", ")}
    assert set(inspect.signature(function).parameters) <= described


@each_function
@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(getattr(pathloom, name)), {}, name, None, 0)
    assert any(step.want for step in example.examples)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example).failed == 0


@each_function
def test_a_misspelt_keyword_is_answered_with_the_known_ones(name):
    with pytest.raises(pathloom.InputError, match="no_such_option"):
        getattr(pathloom, name)(None, no_such_option=1)


@pytest.fixture(scope="module")
def wrong_inputs():
    net = pathloom.build_network([["A", "B", "A"], ["B", "A", "B"]])
    return [None, 3.5, object(), {}, {"a": object()}, pathloom.cliques(net)]


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "simulate_course"])
def test_the_wrong_kind_of_input_is_refused_in_words(name, wrong_inputs):
    for wrong in wrong_inputs:
        with pytest.raises(pathloom.InputError):
            getattr(pathloom, name)(wrong)
