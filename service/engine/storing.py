"""Store all that a job has computed, in one transaction, as of the revision that it read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pathloom.analyses.core.result import Result
from pathloom.cypher.database import Transaction
from pathloom.cypher.expansion import expand
from pathloom.cypher.findings import (
    Findings,
    MisplacedError,
    are_too_many,
    store_all_findings,
    write_edges_ahead,
)
from pathloom.cypher.forget import leave_recipes
from pathloom.cypher.groups import describe_groups
from pathloom.cypher.networks import (
    Graph,
    StoredNetwork,
    delete_stored_networks,
    draft_of,
    list_stored_networks,
    refuse_taken_names,
    stage_edges,
    store_graphs,
    unchanged_networks,
)
from pathloom.cypher.recipes import Recipe, read_recipes
from pathloom.cypher.writer import SupersededError, Writer
from pathloom.errors import DatabaseError
from pathloom.service.engine.context import Outcome
from pathloom.service.engine.job import Job
from pathloom.service.engine.recipes import RecipeBook, own_place, place_of_findings
from pathloom.service.engine.revision import Revision
from pathloom.service.features.expansion.expand import Expanding, Expansion, write_expansions
from pathloom.service.features.network.jobs import OF_COUNTS


@dataclass(frozen=True, slots=True)
class Computed:
    """The outcomes of one job, none of which is stored yet."""

    job: Job
    recipe: Recipe
    outcomes: Sequence[tuple[str | None, Outcome[Result]]]
    """Each outcome, with the name of the network that it was computed on, if the job takes one."""
    again: bool = False
    """Whether a stored recipe was refreshed. Otherwise it is a new command, which may replace recipes."""

    @property
    def request(self) -> str:
        return self.recipe.request

    @property
    def graphs(self) -> list[Graph]:
        return [new.graph for _, outcome in self.outcomes for new in outcome.new]

    def found_on(self, stored: Mapping[str, StoredNetwork]) -> list[tuple[StoredNetwork, Findings]]:
        """The findings on the networks that the job was given."""
        return [(stored[str(name)], one) for name, outcome in self.outcomes for one in outcome.findings]

    @property
    def is_large(self) -> bool:
        """Whether those findings need more than one transaction."""
        return are_too_many(one for _, outcome in self.outcomes for one in outcome.findings)

    @property
    def dropped(self) -> set[str]:
        return {name for _, outcome in self.outcomes for name in outcome.dropped}

    @property
    def expansions(self) -> list[Expansion]:
        expanding = [outcome for _, outcome in self.outcomes if isinstance(outcome, Expanding)]
        return [expansion for outcome in expanding for expansion in outcome.expansions]

    def __bool__(self) -> bool:
        findings = any(outcome.findings for _, outcome in self.outcomes)
        return bool(findings or self.graphs or self.dropped or self.expansions)


def analyses_of(outcome: Outcome[Result]) -> list[str]:
    """The analyses whose Runs an outcome puts on the network that its job was given."""
    expansions = outcome.expansions if isinstance(outcome, Expanding) else ()
    later = [findings for expansion in expansions for findings in expansion.findings]
    return [findings.analysis for findings in (*outcome.findings, *later)]


def with_drafts(
    stored_networks: Mapping[str, StoredNetwork], built: Computed, dataset: str
) -> dict[str, StoredNetwork]:
    """A dataset's results as they will be once these networks are stored."""
    refuse_taken_names(stored_networks, built.graphs)
    drafts = {graph.name: draft_of(graph, dataset) for graph in built.graphs}
    gone = built.dropped | drafts.keys()
    while derived := _derived_from(gone, stored_networks) - gone:
        gone |= derived
    remaining = {name: network for name, network in stored_networks.items() if name not in gone}
    return remaining | drafts


def _derived_from(parents: set[str], networks: Mapping[str, StoredNetwork]) -> set[str]:
    return {name for name, network in networks.items() if network.properties.get("derived_from") in parents}


def require_same(revision: Revision, stored: Iterable[StoredNetwork], names: Iterable[str]) -> None:
    """Raise `SupersededError` if another job has replaced or made one of these networks meanwhile."""
    then = {network.name: network.properties["stamp"] for network in revision.stored}
    now = {network.name: network.properties["stamp"] for network in stored}
    for name in names:
        if then.get(name) != now.get(name):
            raise SupersededError(f"Other commands kept replacing {name!r} while this job ran. Run it again.")


def store(
    revision: Revision, built_first: Sequence[Computed], computed: Computed, relied_on: Sequence[str]
) -> None:
    """Store what a job has computed, unless another job has replaced a network that it rests on.

    `built_first` holds the networks built for the job, and `relied_on` names the stored ones that it read.
    """
    database = revision.database
    if not (computed or any(built_first) or _needs_recipe(revision, computed)):
        require_same(revision, revision.stored_networks(), relied_on)
        return

    with revision.holding_results(), Writer(database, revision.name) as writer:
        data_changed = revision.latest()["stamp"] != revision.dataset["stamp"]
        stored = list_stored_networks(database, revision.name)
        built_first = [built for built in built_first if not _is_stored(built, stored, revision.number)]
        drafted = [graph.name for built in built_first for graph in built.graphs]
        # A result of a later revision is never replaced by an older one.
        later = {
            stored_network.name
            for stored_network in stored
            if stored_network.properties.get("revision", 0) > revision.number
        }
        outdated = [graph.name for graph in computed.graphs if graph.name in later]
        require_same(revision, stored, [*relied_on, *drafted, *outdated])
        try:
            if computed.is_large:
                _write_in_parts(writer, revision, built_first, computed, stale=data_changed)
            else:
                _write(writer, revision, [*built_first, computed], stale=data_changed)
        except MisplacedError as error:
            if not data_changed:
                raise
            # A new survey or table of ties takes the place of the old one, and its actors may be others.
            raise SupersededError(
                f"Loads kept replacing the actors of {revision.name!r} while this job ran. Run it again."
            ) from error
        with suppress(DatabaseError):  # the results are stored, and the next job can count again
            revision.keep_counts(writer)


def store_problem(revision: Revision, recipe: Recipe, problem: str) -> None:
    """Record why a recipe could not be computed on this revision.

    What it made before a trim is emptied, as that would keep the counts of deleted events for good.
    """
    trimmed = revision.dataset.get("trimmed_revision", 0)

    def write(tx: Transaction) -> None:
        book = RecipeBook(tx, revision.name, revision.number, list_stored_networks(tx, revision.name))
        if recipe.id in book.recipes:
            book.update(replace(book.recipes[recipe.id], problem=problem))
            outdated = [
                old
                for old in map(book.stored.__getitem__, book.stored.keys() & recipe.graphs)
                if old.stale and not old.derived and old.properties.get("revision", 0) < trimmed
            ]
            leave_recipes(tx, revision.name, outdated)
            book.save(tx)

    with Writer(revision.database, revision.name) as writer:
        revision.latest()  # the problem may name someone who has been forgotten since
        writer.write(write)


def _needs_recipe(revision: Revision, computed: Computed) -> bool:
    """Whether a job that has nothing to store is recorded, so that it is not due until the data change."""
    if computed.again or not computed.job.builds:
        return computed.job.stores
    recipes, _ = read_recipes(revision.database, revision.name)
    return computed.recipe.id not in {recipe.id for recipe in recipes}


def _record(book: RecipeBook, computed: Computed) -> Computed:
    """Put a job in the book, and return what it may store: a refresh leaves later commands' results alone."""
    recipe = computed.recipe
    if not computed.again:
        if computed.job.stores:
            book.add(recipe, computed.dropped)
        return computed
    stored = book.recipes.get(recipe.id)
    if stored is None or stored.options != recipe.options:  # it was dropped or asked for anew meanwhile
        return replace(computed, outcomes=[])
    recipe = replace(recipe, position=stored.position)
    book.update(recipe)
    outcomes = []
    for network, outcome in computed.outcomes:
        if network is not None:
            if book.taken_by(recipe, own_place(recipe.job, network, recipe.products[network])):
                continue
            findings = [
                one
                for one in outcome.findings
                if not book.taken_by(recipe, place_of_findings(network, one.analysis))
            ]
            outcome = replace(outcome, findings=findings)
        outcomes.append((network, outcome))
    return replace(computed, outcomes=outcomes)


def _is_stored(built: Computed, stored: Iterable[StoredNetwork], revision: int) -> bool:
    """Whether a job that ran at the same time has built the same networks from the same revision."""
    recipes = {
        (network.name, network.properties.get("options"), network.properties.get("revision"))
        for network in stored
    }
    return all((graph.name, graph.values["options"], revision) in recipes for graph in built.graphs)


def _write_in_parts(
    writer: Writer, revision: Revision, built_first: Sequence[Computed], computed: Computed, *, stale: bool
) -> None:
    """If this is interrupted, the networks stay, with neither the analysis's old results nor its new ones."""
    if built_first:
        _write(writer, revision, built_first, stale=stale)
    stored = list_stored_networks(writer.database, revision.name)
    book = RecipeBook(writer.database, revision.name, revision.number, stored)
    write_edges_ahead(writer, _record(book, computed).found_on(book.stored))
    _write(writer, revision, [computed], stale=stale, edges_written=True)


def _write(
    writer: Writer, revision: Revision, jobs: Sequence[Computed], *, stale: bool, edges_written: bool = False
) -> None:
    timezone = revision.dataset.get("timezone", "UTC")
    graphs = [graph for job in jobs for graph in job.graphs]
    names = Counter(graph.name for graph in graphs)
    made_once = [graph for graph in graphs if names[graph.name] == 1]
    unchanged = unchanged_networks(writer.database, revision.name, made_once, OF_COUNTS)
    staged = stage_edges(writer, [graph for graph in graphs if graph.name not in unchanged])

    def write_job(tx: Transaction, job: Computed) -> list[StoredNetwork]:
        stored = {
            stored_network.name: stored_network for stored_network in list_stored_networks(tx, revision.name)
        }
        refuse_taken_names(stored, job.graphs)
        delete_stored_networks(tx, [stored[name] for name in job.dropped if name in stored])
        store_all_findings(
            tx, job.found_on(stored), job.request, revision.number, edges_written=edges_written
        )
        new = [one for _, outcome in job.outcomes for one in outcome.new]
        made = store_graphs(
            tx,
            revision.name,
            [replace(graph, values={**graph.values, "revision": revision.number}) for graph in job.graphs],
            stored,
            {graph.name: staged[graph] for graph in job.graphs if graph in staged},
            unchanged,
            stale=stale,
        )
        found = []
        for stored_network, one in zip(made, new, strict=True):
            if stored_network.name not in unchanged:
                expand(tx, stored_network, one.expansion, timezone)
            found += [(stored_network, findings) for findings in one.findings]
        store_all_findings(tx, found, "" if job.expansions else job.request, revision.number)
        return made

    written: list[Computed] = []

    def write(tx: Transaction) -> list[StoredNetwork]:
        tx.completes(f"The results for {revision.name!r} were stored.")
        book = RecipeBook(tx, revision.name, revision.number, list_stored_networks(tx, revision.name))
        written[:] = [_record(book, job) for job in jobs]
        made = [stored_network for job in written for stored_network in write_job(tx, job)]
        describe_groups(tx, revision.name, made)
        book.save(tx)
        return made

    made = writer.write(write)
    revision.current |= {stored_network.properties["stamp"] for stored_network in made}
    for job in written:
        if job.expansions:
            write_expansions(writer, job.expansions, timezone, job.request, revision.number)
