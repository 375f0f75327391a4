"""The choice of the findings with which a report opens."""

from datetime import date

from pathloom.service.report.chapters import Chapter
from pathloom.service.report.findings import Candidate, Rank
from pathloom.service.report.opening import findings_in
from pathloom.service.report.section import Section


def chapter(title, *candidates, **details):
    section = Section("A section", [], findings=candidates)
    return Chapter(title, [section], title, anchor=title, **details)


def said(*chapters):
    return [finding.text for finding in findings_in(chapters, None)]


def offered(rank, kind, text, **details):
    return Candidate(rank, kind, text, "Trust it.", **details)


def test_the_five_that_matter_most_come_first_and_no_analysis_takes_every_place():
    differences = [offered(Rank.DIFFERENCE, "compare", f"difference {number}") for number in range(6)]
    others = [
        offered(Rank.DESCRIPTION, "flow", "count"),
        offered(Rank.STRUCTURE, "lag", "structure"),
        offered(Rank.WARNING, "assess", "warning"),
    ]
    assert said(chapter("All", *differences, *others)) == [
        *("warning", "difference 0", "difference 1", "difference 2", "structure")
    ]


def test_one_edge_is_told_once_for_each_group():
    edge = {"about": ("Quiz", "Review")}
    both = [
        offered(Rank.CHANGE, "change-points", "jump", **edge),
        offered(Rank.CHANGE, "trend", "rise", **edge),
    ]
    groups = [chapter(name, *both, split="courses", part_of_data=True) for name in ("A", "B")]
    findings = findings_in(groups, None)
    assert [finding.text for finding in findings] == ["A — jump", "B — jump"]
    assert [finding.anchor for finding in findings] == ["A-1", "B-1"]
    assert all("2 groups were each examined" in finding.trust for finding in findings)


def test_a_change_in_one_course_is_not_put_down_to_the_whole_faculty():
    autumn, spring = {"week": date(2026, 10, 26)}, {"week": date(2026, 3, 2)}
    redesign = offered(Rank.CHANGE, "change-points", "redesign", **autumn)
    whole = chapter("All", offered(Rank.CHANGE, "change-points", "earlier", **spring), redesign)

    def courses(changed):
        return [
            chapter(name, *[redesign] * (name in changed), split="courses", part_of_data=True)
            for name in "ABC"
        ]

    assert said(whole, *courses("B")) == ["B — redesign", "earlier"]
    assert said(whole, *courses("ABC"))[0] == "redesign"


def test_a_week_with_a_new_alert_is_not_called_quiet():
    quiet = chapter("Changes", offered(Rank.LATEST, "quiet", "quiet"))
    for new, expected in ((True, ["alert"]), (False, ["alert", "quiet"])):
        assert said(quiet, chapter("Alerts", offered(Rank.ALERT, "activity", "alert", new=new))) == expected


def test_a_stale_finding_says_so():
    [finding] = findings_in([chapter("All", offered(Rank.CHANGE, "trend", "rise"), stale=True)], None)
    assert finding.trust.endswith("The data have changed since.")
