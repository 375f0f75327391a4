"""The kept reports of job files: `keeping.py` adds an edition, and `restoring.py` writes one out again."""
