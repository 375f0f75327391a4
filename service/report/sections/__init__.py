"""The sections of the report. Each is a function from a `View` to a `Section`, or to None."""
