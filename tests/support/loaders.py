"""The same people in every kind of data, each loaded as a user would load it."""

import json

import pandas as pd

from pathloom.errors import InputError
from pathloom.service.http.posts import Post, PostOptions, store_posts


def _events(people, week):
    time = f"2026-01-{1 + 7 * week:02} 10:00:00"
    return pd.DataFrame({"actor": people, "action": "read", "time": time})


def _ring(people):
    """Everyone is tied to the next, so each person has two rows."""
    return {"source": people, "target": [*people[1:], people[0]]}


def _survey(people, week):
    answers = [(len(person) * 7 + week) % 5 + 0.5 for person in people]
    return pd.DataFrame({"id": people, "q1": answers, "q2": 10.5 + week, "wave": f"week {week}"})


def _contacts(people, week):
    return pd.DataFrame({**_ring(people), "start": 10 * week, "end": 10 * week + 5})


def _ties(people, week):
    return pd.DataFrame({"network": "class", **_ring(people), "tie": 1, f"week_{week}": 2.5})


def _facts(people, week):
    return pd.DataFrame({"actor": people, "grade": week + 0.5})


def _enrolments(people, week):
    return pd.DataFrame({"actor": people, "course": "maths", "role": "student", "grade": week + 0.5})


# For each kind: its job, its table, the options that it needs, and how many rows it has for one person.
KINDS = {
    "events": ("load", _events, {}, 1),
    "posts": (None, _events, {}, 1),
    "survey": ("load-survey", _survey, {"actor": "id", "keep": "wave"}, 1),
    "contacts": ("load-contacts", _contacts, {}, 2),
    "ties": ("load-ties", _ties, {}, 2),
    "ties within networks": ("load-ties", _ties, {"ids": "within"}, 2),
    "actor table": ("load-actors", _facts, {}, 1),
    "enrolments": ("load-enrolments", _enrolments, {}, 1),
}


def load(course, kind, people, *, week=0, file=None, **options):
    """Load a week of these people, by way of `file` if that is given. Returns the reasons for rows set aside.

    An actor table only describes people, so its first week is a log that brings them.
    """
    if kind == "actor table":
        if week == 0:
            return load(course, "events", people, file=file, **options)
        options.pop("pseudonymise", None)
    job, table, needed, _ = KINDS[kind]
    source = table(list(people), week)
    if job is None:
        return _post(course, source, options)
    if file:
        source.to_csv(source := file, index=False)
    return course.run(job, source, **needed, **options).set_aside["reason"].tolist()


def _post(course, events, options):
    events = events.assign(event_id=[f"{time} {row}" for row, time in enumerate(events["time"])])
    post = Post(json.dumps(events.to_dict("records")).encode(), PostOptions(**options), None)
    [receipt] = store_posts(course.connection.database, course.name, [post])
    if isinstance(receipt, InputError):
        raise receipt
    return [item["reason"] for item in receipt["set_aside"]]


def id_in(kind, person):
    """What `forget` calls this person."""
    return json.dumps(["class", person]) if kind == "ties within networks" else person
