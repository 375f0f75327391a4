"""The counts that were made independently, with pandas, for the logs in ../shared/data/logs."""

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
