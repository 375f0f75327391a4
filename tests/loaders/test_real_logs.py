"""The counts that were made independently, with pandas, for the logs in ../shared/data/logs."""

import pandas as pd
import pytest

from support.shared import cases, shared

CORE, ADL = "\\core\\event\\", "http://adlnet.gov/expapi/verbs/"
GAZE = {"actor": ("ParticipantName", "Trial")}
CROSSINGS = {"Animate>Inanimate": 117, "Inanimate>Animate": 117}

# File, options, (events, actors, states, transitions), edges, (sessions, transitions) with a gap of 900 s.
LOGS = [
    (
        "moodle_logstore.csv",
        {"keep_system": True, "course": "none"},
        (2505, 8, 89, 2497),
        {
            f"{CORE}course_module_updated>{CORE}course_viewed": 43,
            f"{CORE}grade_item_created>{CORE}grade_item_updated": 30,
        },
        (25, 2480),
    ),
    (
        "moodle_report_en.csv",
        {},
        (3773, 29, 9, 3744),
        {"Course module viewed>Course viewed": 374, "Course viewed>Course module viewed": 363},
        (1698, 2075),
    ),
    (
        "xapi_video.jsonl.gz",
        {},
        (13309, 833, 8, 12476),
        {"paused>played": 1591, "played>paused": 1552},
        (5772, 7537),
    ),
    (
        "xapi_lrs_result.json",
        {},
        (1151, 66, 17, 1085),
        {"launched>suspended": 102, "suspended>launched": 98},
        (155, 996),
    ),
    (
        "xapi_lrs_result.json",
        {"verb_ids": True},
        (1151, 66, 17, 1085),
        {f"{ADL}launched>{ADL}experienced": 28},
        None,
    ),
    ("caliper_envelopes.jsonl", {}, (10, 6, 5, 4), {"Skipped>Started": 2, "Started>Skipped": 1}, None),
    ("edx_tracking.log.gz", {}, (368, 64, 101, 304), {"/dashboard>/courses": 19}, (75, 293)),
    ("process_log.xes.gz", {}, (2721, 500, 7, 2221), {"Discuss Results>Check-out": 492}, (2721, 0)),
    ("process_log.xes.gz", {"lifecycle": "all"}, (5442, 500, 7, 4942), {}, None),
    (
        "aoi_samples.csv",
        {**GAZE, "collapse_repeats": False},
        (25651, 30, 2, 25621),
        {**CROSSINGS, "Animate>Animate": 16411},
        None,
    ),
    ("aoi_samples.csv", GAZE, (264, 30, 2, 234), CROSSINGS, None),
    ("aoi_samples.csv", {}, (264, 6, 2, 234), CROSSINGS, None),
]


def counts(log):
    return len(log.events), len(log.actors), len(log.events.action.labels), log.edges.total()


@pytest.mark.parametrize(("name", "options", "expected", "edges", "with_gap"), LOGS)
def test_right_counts(read_log, name, options, expected, edges, with_gap):
    path = shared(f"data/logs/{name}")
    log = read_log(path, gap="none", **options)
    assert counts(log) == expected
    assert {edge: log.edges[edge] for edge in edges} == edges
    if with_gap:
        log = read_log(path, gap=900, **options)
        assert (len(log.sequences), log.edges.total()) == with_gap


def test_one_course_of_the_moodle_table(read_log):
    whole = read_log(shared("data/logs/moodle_logstore.csv"), gap="none")
    assert [reason for _, reason in whole.aside] == ["system user"] * 51
    table = pd.read_csv(shared("data/logs/moodle_logstore.csv")).query("courseid == 2")
    assert counts(read_log(table, gap="none")) == (842, 4, 75, 838)
    assert len(read_log(table).sequences) == 13
    assert whole.events.keys["course"].to_list().count("2") == 842


def test_span_of_the_moodle_download(read_log):
    times = read_log(shared("data/logs/moodle_report_en.csv")).times
    assert (times[0], times[-1]) == ("2010-08-29 19:50:00", "2011-07-17 19:11:00")


def test_empty_trajectories_still_count(read_log):
    log = read_log(shared("data/trajectories.csv"))
    assert (log.origin.format, len(log.sequences), log.sequences.count([None])) == ("wide", 138, 2)


@cases("sessions", lambda case: case["input"] in ("human", "regulation"))
def test_reference_sessions(read_log, case):
    options = dict(case["parameters"])
    frame = pd.read_csv(shared(case["source"]["file"]))
    log = read_log(frame[::-1] if options.pop("rows", None) else frame, **options)
    assert len(log.sequences) == case["values"]["n_sequences"]
    assert [[log.edges[f"{a}>{b}"] for b in case["states"]] for a in case["states"]] == case["values"][
        "counts"
    ]
