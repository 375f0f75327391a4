"""The manual's code runs and prints what it shows, its links lead somewhere, and its reference is current."""

import doctest
import io
import os
import re
import runpy
import shlex
import subprocess
from contextlib import redirect_stdout
from pathlib import Path

import click
import pytest
from PIL import Image

from pathloom.service.cli.main import pathloom as root
from pathloom.service.jobfile.plan import read_job_file
from support.cli import PATHLOOM

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(*languages):
    chosen = [page for page in PAGES if any(language in languages for language, _ in blocks(page))]
    return pytest.mark.parametrize("page", chosen, ids=[page.name for page in chosen])


def run_block(page, language, code, names):
    """Run a block of a page, and return what it printed. Only the tutorial's files and commands are run."""
    if language == "python":
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(code, page.name, "exec"), names)
        return printed.getvalue()
    if language == "toml" and page.stem == "tutorial":
        Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
    if language == "sh" and page.stem == "tutorial":
        return subprocess.run(
            ["sh", "-ec", code], check=True, stdout=subprocess.PIPE, encoding="utf-8"
        ).stdout
    return ""


@pages_with("python")
@pytest.mark.filterwarnings("ignore::pathloom.errors.PathloomWarning")
def test_its_code_runs_and_prints_what_it_shows(server, page, tmp_path, monkeypatch):
    """An `output` block shows what the block before it prints, where ... stands for any text."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(PATHLOOM).parent), prepend=os.pathsep)
    names = {}
    printed = ""
    for language, code in blocks(page):
        if language == "output":
            loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(code, printed, loosely), f"{code}is now\n{printed}"
        else:
            printed = run_block(page, language, code, names)
    assert page.stem != "tutorial" or "What changed" in Path("report/report.html").read_text()
    if page.stem == "paper":
        check_the_papers_pictures(page)


def check_the_papers_pictures(page):
    """The page shows each figure that its code has just saved, in the same shape."""
    shown = re.findall(r'src="images/paper-(\d+)\.png"', page.read_text(encoding="utf-8"))
    assert {f"figure-{number}.png" for number in shown} == {file.name for file in Path().glob("figure-*")}
    for number in shown:
        with (
            Image.open(f"figure-{number}.png") as saved,
            Image.open(DOCS / f"images/paper-{number}.png") as kept,
        ):
            assert kept.width / kept.height == pytest.approx(saved.width / saved.height, rel=0.1), (
                "run docs/make_pictures.py"
            )


def test_the_paper_needs_only_pathloom_and_its_job_file_is_valid(tmp_path):
    found = blocks(DOCS / "paper.md")
    code = "\n".join(code for language, code in found if language == "python")
    assert not re.search(r"pandas|matplotlib|_frame\(|simulate_course", code)
    [text] = [code for language, code in found if language == "toml"]
    (tmp_path / "study.toml").write_text(text)
    assert sum(len(step.outputs) for step in read_job_file(tmp_path / "study.toml").steps) == 3


@pages_with("sh", "")
def test_its_commands_have_the_options_that_it_shows(page):
    code = "\n".join(code for language, code in blocks(page) if language in ("sh", "")).replace("\\\n", "")
    for line in re.findall(r"^(?:uv run )?pathloom (.*)", code, re.M):
        words, command = shlex.split(line, comments=True), root
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        known = {
            flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)
        }
        assert set(re.findall(r"--[a-z][\w-]*", " ".join(words))) <= known, line


@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], (
                file
            )


def test_the_example_job_file_is_valid(tmp_path):
    [text] = [code for language, code in blocks(DOCS / "reports.md") if language == "toml"]
    (tmp_path / "states.csv").write_text("event,state\nCourse viewed,course\n")
    (tmp_path / "faculty.toml").write_text(text)
    steps = [step.label for step in read_job_file(tmp_path / "faculty.toml").steps]
    assert {"[centrality] on courses/*", "[assess]", "[changes]"} <= set(steps)


def test_the_reference_is_current():
    for name, text in runpy.run_path(str(DOCS / "make_reference.py"))["pages"]().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, "run docs/make_reference.py"
