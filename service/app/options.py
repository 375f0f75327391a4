"""The options of the app. The command line imports this, so it imports nothing heavy."""

from pydantic import Field

from pathloom.analyses.core.options import Options

LARGEST_UPLOAD = 65_536
"""In MiB: the most that `max_upload` can be."""


class AppOptions(Options):
    browser: bool = Field(default=True, description="Open the app in your web browser.")
    port: int = Field(default=0, ge=0, le=65_535, description="The port to listen on. 0 takes any free port.")
    max_upload: int = Field(
        default=2_048, ge=1, le=LARGEST_UPLOAD, description="The largest file that the app takes, in MiB."
    )
