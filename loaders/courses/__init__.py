"""Tables of courses and of enrolments."""
