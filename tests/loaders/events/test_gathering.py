from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pathloom.analyses.data.coded import Coded
from pathloom.analyses.data.events import NO_COURSE, Events, Origin
from pathloom.analyses.data.sessions import cut_sessions
from pathloom.loaders.events.ingest.fitting import farthest_reach, reconciled
from pathloom.loaders.events.ingest.gathering import merge_in_turn
from pathloom.loaders.events.ingest.merge import Known, merge
from pathloom.loaders.events.sittings import sitting_courses

DAY = 86_400
ROW = st.tuples(
    st.sampled_from(["ann", "bo"]),
    st.sampled_from(["read", "quiz"]),
    st.sampled_from([7, 607, 1_207, 3 * DAY + 7, 3 * DAY + 607]),
    st.sampled_from(["maths", "art", NO_COURSE]),
    st.sampled_from([None, "phone", "desk"]),
)
EXPORTS = st.lists(st.lists(ROW, min_size=1, max_size=8), min_size=3, max_size=6)


def events_of(rows, facts):
    actor, action, second, course, device = map(list, zip(*rows, strict=True))
    events = Events(
        Coded.of(actor),
        Coded.of(action),
        time_us=np.array(second) * 10**6,
        keys={"course": Coded.of(course)},
        columns={"device": Coded.of(device)},
        origin=Origin(facts=facts),
    )
    return replace(events, keys={"course": sitting_courses(events, "course")}) if facts else events


def in_sessions(known):
    events = cut_sessions(replace(known.events, rows=known.stored_as), 900).events
    return events.to_frame().astype(object).fillna("").assign(stored_as=events.rows).to_numpy().tolist()


@given(exports=EXPORTS, shares_courses=st.booleans(), conflicts=st.sampled_from(["update", "add"]))
def test_many_files_merge_as_if_each_met_all_the_earlier_events(exports, shares_courses, conflicts):
    stored, *files = (events_of(rows, {"shared_key": "course"} if shares_courses else {}) for rows in exports)
    counts = []

    def merge_one(known, file):
        merged = merge(*reconciled(known, file, conflicts), conflicts)
        counts.append((merged.added, merged.updated))
        return merged

    expected = start = Known(stored, np.arange(len(stored), dtype=np.int32))
    for file in files:
        expected = merge_one(expected, file).known
    found = merge_in_turn(start, [*files], merge_one, farthest_reach(900, {}))
    assert in_sessions(found) == in_sessions(expected)
    assert counts[len(files) :] == counts[: len(files)]


def test_a_file_meets_only_the_events_of_its_actors_near_its_times():
    rows = [(actor, "read", day * 7 * DAY, "maths", None) for day in range(20) for actor in ("ann", "bo")]
    files = [events_of([row], {}) for row in rows] + [events_of(rows[10:11], {})]
    met = []

    def merge_one(known, file):
        met.append(len(known.events))
        return merge(known, file, "error")

    nothing = Known(files[0].take(slice(0)), np.empty(0, dtype=np.int32))
    assert len(merge_in_turn(nothing, files, merge_one, farthest_reach(900, {})).events) == 40
    assert met == [0] * 40 + [1]
