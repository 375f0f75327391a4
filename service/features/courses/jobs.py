"""Jobs that bring courses and enrolments into a dataset."""

from pathloom.loaders.courses.options import CourseOptions as CourseOptions
from pathloom.loaders.courses.options import EnrolmentOptions as EnrolmentOptions
from pathloom.service.engine.job import Job, LoadJob
from pathloom.service.features import courses

JOBS: list[Job] = [
    LoadJob(
        "load-courses",
        "Add a table of courses: their ids, their names, and facts such as code and term.",
        CourseOptions,
        lambda: courses.load.load_courses,
        place=6,
    ),
    LoadJob(
        "load-enrolments",
        "Add a table of enrolments: each person's role in a course, and facts such as a grade.",
        EnrolmentOptions,
        lambda: courses.load.load_enrolments,
        place=7,
    ),
]
