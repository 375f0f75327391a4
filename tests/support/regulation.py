"""The log of group regulation, and the reference values of descriptions, patterns and flows on it."""

import json
from functools import cache

import pathloom
from support.shared import shared


@cache
def _events():
    path = shared("data/group_regulation_long.csv.gz")
    return pathloom.read_events(path, actor="Actor", action="Action", time="Time", course="Course")


@cache
def regulation(by=None):
    return pathloom.build_network(_events(), by=by)


def view_case(name, case_id):
    cases = json.loads(shared(f"reference/views/{name}.json").read_text(encoding="utf-8"))["cases"]
    return next(case for case in cases if case["id"] == case_id)
