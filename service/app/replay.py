"""A dataset's loads and analyses as a Python script and as a job file, which give the same numbers again."""

import glob
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import groupby
from pathlib import PurePath
from typing import Any

import tomli_w

from pathloom.cypher.database import Database, Row
from pathloom.cypher.datasets import require_dataset, tombstones
from pathloom.cypher.networks import list_stored_networks
from pathloom.cypher.recipes import Recipe
from pathloom.cypher.views import read_loads
from pathloom.service.engine.job import Job, root_of
from pathloom.service.engine.recipes import RecipeBook
from pathloom.service.features.catalog import job_named
from pathloom.service.questions.watches import watches
from pathloom.service.report.files import slug

_WITH_FILES = (
    "Put the files that it loads in the same folder. Where two had one name, the later has a number.",
    "Loading a file again adds nothing. To start afresh, give the dataset another name.",
)
_WITHOUT_FILES = (
    "It works on the stored dataset and loads no file, as some of the data did not come through the app,",
    "or some have been erased since.",
)


@dataclass(frozen=True, slots=True)
class Command:
    """One job with its options, and its files if it is a load."""

    job: Job
    options: Row
    files: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Replay:
    """The commands that lead to a dataset's results, in an order in which they can run."""

    dataset: str
    loads: Sequence[Command]
    analyses: Sequence[Command]

    @staticmethod
    def of(database: Database, name: str) -> "Replay":
        dataset = require_dataset(database, name)
        book = RecipeBook(database, name, dataset["revision"], list_stored_networks(database, name))
        recipes = [recipe for recipe in book.in_order() if any(recipe.products.values())]
        analyses = [_analysis(one) for one in _in_order(recipes)]
        networks = {*book.stored, *map(root_of, book.stored), *(f"{root_of(one)}/*" for one in book.stored)}
        analyses += [Command(job_named("alerts"), options) for options in watches(database, name, networks)]
        return Replay(name, _loads(database, dataset), analyses)

    def _preamble(self, command: str) -> list[str]:
        """The opening comments. They hold no text of the user's, which could end one and become code."""
        lines = [
            f"Gives the same results again, with Pathloom {version('pathloom')}. Run it with: {command}",
            *(_WITH_FILES if self.loads else _WITHOUT_FILES),
            "If names become pseudonyms, resampled numbers repeat to the last digit only under the same key.",
        ]
        return [f"# {line}" for line in lines]

    def script(self) -> str:
        """Python code. Every value in it is written by `repr`, so a user's text is always a literal."""
        lines = [
            *self._preamble("python FILE"),
            "# Each result is printed, and its table is saved in the folder results.",
            "",
            "from pathlib import Path",
            "",
            "import pathloom",
            "",
            "HERE = Path(__file__).parent",
            f"DATASET = {self.dataset!r}",
            "",
            "",
            "def save(name, result):",
            "    print(result, end='\\n\\n')",
            "    (HERE / 'results').mkdir(exist_ok=True)",
            "    result.to_csv(HERE / 'results' / f'{name}.csv')",
            "",
            "",
            "with pathloom.connect() as db:",
            "    data = db.dataset(DATASET)",
        ]
        for load in self.loads:
            lines += [
                "",
                *_call("data.run", [repr(load.job.name), *(f"HERE / {file!r}" for file in load.files)], load),
            ]
        for number, analysis in enumerate(self.analyses, 1):
            lines += ["", *_call(f"result = data.{analysis.job.name.replace('-', '_')}", [], analysis)]
            lines.append(f"    save({f'{number:02}-{slug(analysis.job.name)}'!r}, result)")
        return "\n".join(lines) + "\n"

    def job_file(self) -> str:
        lines = [*self._preamble("pathloom run FILE"), "", tomli_w.dumps({"dataset": self.dataset})]
        for command in (*self.loads, *self.analyses):
            # ./ keeps a name such as ~log.csv or env:log from being read as something else.
            files = {"files": [f"./{glob.escape(file)}" for file in command.files]} if command.files else {}
            options = {name: "none" if value is None else value for name, value in command.options.items()}
            table = tomli_w.dumps({command.job.name: files | options})
            # A job can occur more than once, so each is one table of an array.
            lines.append(f"[[{command.job.name}]]\n" + table.removeprefix(f"[{command.job.name}]\n"))
        return "\n".join([*lines, tomli_w.dumps({"report": {"out": "report"}})])


def _call(function: str, arguments: Sequence[str], command: Command) -> list[str]:
    inside = [f"        {argument}," for argument in arguments]
    for name, value in command.options.items():
        if isinstance(value, dict) and value:
            entries = [f"            {key!r}: {entry!r}," for key, entry in value.items()]
            inside += [f"        {name}={{", *entries, "        },"]
        else:
            inside.append(f"        {name}={value!r},")
    return [f"    {function}(", *inside, "    )"] if inside else [f"    {function}()"]


def _loads(database: Database, dataset: Row) -> list[Command]:
    """The dataset's loads, or none if loading their files would not give the dataset as it is."""
    loads = read_loads(database, dataset["name"])
    erased = dataset.get("taken_back") or tombstones(database, dataset["name"], "actor")
    if erased or not all("job" in load and not load.get("trimmed") for load in loads):
        return []
    uses: Counter[str] = Counter()
    commands = []
    for (_, name, options), together in groupby(
        loads, lambda load: (load["revision"], load["job"], load["options"])
    ):
        job = job_named(name)
        files = [_numbered(load["file"], uses) for load in together]
        given = {
            key: value for key, value in json.loads(options).items() if value is not None or key == "gap"
        }
        commands.append(Command(job, given, files))
    return commands


def _numbered(file: str, uses: Counter[str]) -> str:
    """The name that a browser gives to a further download of the same name: log (1).csv."""
    earlier = uses[file]
    uses[file] += 1
    path = PurePath(file)
    return f"{path.stem} ({earlier}){path.suffix}" if earlier else file


def _analysis(recipe: Recipe) -> Command:
    """A recipe as a command, with its network, its seed and the options that differ from their defaults."""
    job = job_named(recipe.job)
    options = job.options(**json.loads(recipe.options))
    given: dict[str, Any] = options.model_dump(mode="json", exclude_defaults=True)
    if job.takes == "network":
        given = {"network": recipe.base or recipe.network, **given}
    elif "network" in job.options.model_fields:  # a job file would otherwise choose its first network
        given = options.model_dump(mode="json", include={"network"}) | given
    return Command(job, given)


def _in_order(recipes: Sequence[Recipe]) -> list[Recipe]:
    """The recipes in the order of asking, except that each follows those that make the networks it reads."""
    ordered: dict[tuple[str, str], Recipe] = {}

    def add(recipe: Recipe, waiting: Sequence[Recipe]) -> None:
        for maker in recipes:
            makes_input = not set(recipe.reads).isdisjoint(map(root_of, maker.graphs))
            if makes_input and maker.id not in ordered and maker not in (recipe, *waiting):
                add(maker, [*waiting, recipe])
        ordered.setdefault(recipe.id, recipe)

    for recipe in sorted(recipes, key=lambda recipe: not job_named(recipe.job).builds):
        add(recipe, [])
    return list(ordered.values())
