"""What a study of a course with grades needs of every analysis: its groups, its inputs and its tables."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pathloom
from pathloom import InputError
from pathloom.analyses.outcomes.plots import draw_effects

pytestmark = pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")

LOG = pathloom.simulate_course(students=50, weeks=3)
NUMBER = LOG["student"].str[1:].astype(int)
EVENTS = pathloom.read_events(LOG.assign(tutor="tutor " + (NUMBER % 5 * 3).astype(str)), actor="student")
NET = pathloom.build_network(EVENTS)


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (pathloom.describe, {}),
        (pathloom.state_frequencies, {"seed": 1}),
        (pathloom.discover_patterns, {"lengths": 2, "seed": 1}),
        (pathloom.lag_test, {}),
        (pathloom.trend, {"state": "Quiz", "seed": 1}),
        (pathloom.change_points, {"seed": 1, "iterations": 50}),
        (pathloom.outcome_effects, {"outcome": "grade", "features": "states", "seed": 1}),
        (pathloom.flow, {}),
        (pathloom.funnel, {"steps": "Video -> Quiz"}),
        (pathloom.edge_times, {}),
    ],
)
def test_by_gives_the_result_of_the_groups_that_build_network_makes(function, options):
    split = {"by": "grade", "cuts": [66]}
    expected = function(pathloom.build_network(EVENTS, **split), **options).to_frame()
    pd.testing.assert_frame_equal(function(NET, **split, **options).to_frame(), expected)


def test_groups_with_numbers_in_their_names_come_in_order_of_those():
    assert list(pathloom.among_groups(NET, by="tutor").groups) == [f"tutor {n}" for n in (0, 3, 6, 9, 12)]


def test_a_period_in_by_is_a_flows_axis_and_is_refused_by_a_trend():
    flows = pathloom.flow(NET, by=["group", "week"])
    assert list(flows) == ["control", "prompted"]
    assert flows["control"].to_frame()["period"].nunique() == 3
    with pytest.raises(InputError, match="a group of one week cannot change"):
        pathloom.trend(NET, by="week")


def test_periods_that_are_words_come_in_order_of_time():
    week = (LOG["time"] - pd.Timestamp("2026-09-07")).dt.days // 7
    log = LOG.assign(stage=np.array(["pre", "mid", "post"])[week])
    found = pathloom.trend(pathloom.build_network(log, actor="student"), state="Quiz", period="stage", seed=1)
    assert found.periods == ("pre", "mid", "post")


def test_those_without_a_grade_are_noted_and_cuts_are_round():
    grades = pd.DataFrame({"student": [f"s000{n}" for n in range(1, 7)]})
    grades["mark"] = [2.62697, 4.67016, 7.00875, 7.01333, 7.05911, 9.24460]
    with pytest.warns(pathloom.PathloomWarning, match="44 actors have no mark"):
        table = pathloom.describe(pathloom.build_network(EVENTS, actors=grades), by="mark:3")
    assert list(table.groups) == ["mark below 7", "mark 7 to below 7.05", "mark 7.05 or more"]
    assert [own["actors", "count"] for own in table.groups.values()] == [2, 2, 2]


def marks(file, **options):
    log = pd.DataFrame({"actor": ["Åsa Berg"] * 2 + ["Bo de Wit"] * 2, "action": list("ABAB")})
    return pathloom.read_events(log, pseudonymise=True, actors=file, **options).attributes["Total"].names


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("First name,Last name,Email address,Total\nÅsa,Berg,a@example.org,7.5\nBo,de Wit,,-\n", {}),
        ("Name;Total\nÅsa Berg;7,5\n", {}),
        ("Given,Family,Total\nÅsa,Berg,7.5\n", {"actors_id": ["Given", "Family"]}),
        ("Given!Family!Total\nÅsa!Berg!7.5\n", {"actors_id": "given+family", "actors_delimiter": "!"}),
    ],
)
def test_a_grade_book_joins_a_log_of_full_names(tmp_path, text, options):
    (tmp_path / "grades.csv").write_text(text, encoding="utf-8")
    assert marks(tmp_path / "grades.csv", **options) == ["7.5"]


def test_the_table_of_actors_has_its_own_encoding_and_sheet(tmp_path):
    (tmp_path / "grades.csv").write_text("Name;Total\nÅsa Berg;7,5\n", encoding="cp1252")
    with pytest.raises(InputError, match="set actors_encoding=:"):
        marks(tmp_path / "grades.csv")
    assert marks(tmp_path / "grades.csv", actors_encoding="cp1252") == ["7.5"]

    book = openpyxl.Workbook()
    for sheet, mark in ((book.active, 3), (book.create_sheet("Resit"), 8)):
        sheet.append(["Name", "Total"])
        sheet.append(["Åsa Berg", mark])
    book.save(tmp_path / "grades.xlsx")
    assert marks(tmp_path / "grades.xlsx", actors_sheet="Resit") == ["8"]


def test_tables_are_saved_as_people_read_them(tmp_path):
    def saved(result, **options):
        result.to_csv(tmp_path / "table.csv", **options)
        return (tmp_path / "table.csv").read_text(encoding="utf-8-sig")

    assert "\nQuiz → Feedback," in saved(pathloom.discover_patterns(NET, lengths=2, seed=1))
    assert ",Video | Reading," in saved(pathloom.funnel(NET, "Video | Reading -> Quiz"))
    assert "\nactors,50\n" in saved(pathloom.describe(NET), printed=True)
    thirds = pathloom.build_network([["a", "a", "a", "b"]])
    assert saved(thirds, printed=True).splitlines()[1].split(",")[:4] == ["a", "a", "0.667", "2"]
    with pytest.raises(InputError, match=r"End .*table.xlsx in .csv"):
        NET.to_csv(tmp_path / "table.xlsx")


def test_the_simulated_course_replaces_no_other_file(tmp_path):
    (tmp_path / "grades.csv").write_text("mine")
    with pytest.raises(InputError, match="has other contents"):
        pathloom.save_simulated_course(tmp_path, students=5)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_the_lag_test_offers_only_plots_that_it_can_draw_and_takes_an_edge_as_a_trend_does():
    assert list(pathloom.lag_test(NET).plot_kinds()) == ["heatmap", "network"]
    with pytest.raises(InputError, match="no state named 'Feedbak'"):
        pathloom.lag_test(NET, lag=[1, 2]).plot_edge("Quiz → Feedbak")


def test_one_wide_interval_does_not_squash_a_forest_plot():
    table = pathloom.outcome_effects(NET, outcome="grade", features="states", seed=1).to_frame()
    table.loc[0, ["ci_lower", "ci_upper"]] = (-4, 4)
    drawing = draw_effects(table, "for a grade", 0.05)
    assert max(map(abs, drawing.plot().axes[0].get_xlim())) < 0.2
    assert "goes on beyond it" in drawing.footnote()


def test_no_text_leaves_a_figure_at_a_screens_resolution(tmp_path):
    log = pd.DataFrame({"actor": 1, "action": list("AABBCCDD")})
    log["time"] = pd.Timestamp("2026-09-01") + pd.to_timedelta(np.arange(8) * 750, "s")
    for result in (pathloom.edge_times(pathloom.build_network(log)), pathloom.funnel(NET, "Video -> Quiz")):
        figure = result.plot(figsize=3.4)
        spans = []

        def measure(event, figure=figure, spans=spans):
            texts = [*figure.texts, *figure.axes[0].texts]
            spans[:] = [text.get_window_extent(event.renderer).intervalx for text in texts]

        figure.canvas.mpl_connect("draw_event", measure)
        figure.savefig(tmp_path / "figure.png", dpi=110)
        assert np.min(spans) >= 0
        assert np.max(spans) <= 3.4 * 110


def test_the_sequences_of_three_groups_lie_in_one_row():
    figure = pathloom.plot_sequences(NET, by="grade:3", kind="distribution")
    assert figure.get_figwidth() == 7
    assert figure.get_figheight() < 3.5
