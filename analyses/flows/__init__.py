"""Where sequences go, how far they get, and how long each step takes."""
