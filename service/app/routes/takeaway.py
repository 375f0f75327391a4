"""The report, the Python script and the job file of a dataset, as downloads."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, Response

from pathloom.service.app.replay import Replay
from pathloom.service.http.responses import file_response
from pathloom.service.http.service import RequestedDataset, RunningService

router = APIRouter()


@router.get("/report")
def save_the_report(service: RunningService, gated: RequestedDataset, network: str | None = None) -> Response:
    """A report is made to be passed on, so it passes the privacy gate as any other does."""
    gated.require_dataset()
    with TemporaryDirectory() as folder:
        written = service.connection.dataset(gated.dataset).report(Path(folder), network=network or ())
        return file_response(written.report.read_bytes(), "text/html", f"{gated.dataset} report", "html")


@router.get("/script")
def save_the_script(gated: RequestedDataset) -> Response:
    """The file's name has a prefix, as a script named pathloom.py or pandas.py would hide that package."""
    gated.require_dataset()
    script = Replay.of(gated.database, gated.dataset).script()
    return file_response(script.encode(), "text/x-python", f"analyse {gated.dataset}", "py")


@router.get("/job-file")
def save_the_job_file(gated: RequestedDataset) -> Response:
    gated.require_dataset()
    text = Replay.of(gated.database, gated.dataset).job_file()
    return file_response(text.encode(), "application/toml", gated.dataset, "toml")
