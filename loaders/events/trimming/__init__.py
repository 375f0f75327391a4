"""Delete stored events: those of a span of time or a course, or those that one load brought."""
