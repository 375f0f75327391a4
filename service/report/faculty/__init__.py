"""The report by course: one page for the faculty, and one for each course with only its own data."""
