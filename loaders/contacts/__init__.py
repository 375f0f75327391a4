"""Contacts between actors: timestamped records, intervals or a segment list."""
