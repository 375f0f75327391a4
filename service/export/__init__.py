"""A dataset's networks in forms that other tools read."""
