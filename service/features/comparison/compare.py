"""Compare groups, periods or stored networks, and store a Comparison for each pair."""

from collections.abc import Mapping
from dataclasses import replace

from pathloom.analyses.comparison.groups import compare_groups
from pathloom.analyses.comparison.many_groups import ManyGroups
from pathloom.analyses.comparison.options import PermutationOptions
from pathloom.analyses.comparison.result import Permutation
from pathloom.cypher.datasets import check_name
from pathloom.cypher.networks import Graph
from pathloom.cypher.views import read_graph
from pathloom.service.engine.context import New, Outcome, Snapshot, findings_of
from pathloom.service.engine.sides import chosen_sides, links_to_sides, obsolete_comparisons
from pathloom.service.features.comparison.options import CompareOptions
from pathloom.service.features.comparison.stored import (
    comparison_graph,
    run_details,
    side_courses,
    with_test_of_all,
)
from pathloom.service.features.courses.titles import course_titles
from pathloom.service.report.titles import told_apart


def run(snapshot: Snapshot, options: CompareOptions) -> Outcome[Permutation | ManyGroups]:
    sides, subject = chosen_sides(snapshot, options)
    networks = {
        group: target.counted() if options.unit == "actor" else target.any_network()
        for group, target in sides.items()
    }
    result = compare_groups(networks, options.only(PermutationOptions))

    name = check_name("comparison", options.name or f"compare {subject}")
    tests = (
        {name: result}
        if isinstance(result, Permutation)
        else {f"{name}/{pair}": t for pair, t in result.items()}
    )
    graphs = {
        group: Graph(
            "", target.stored_network.properties, *read_graph(snapshot.database, target.stored_network)
        )
        for group, target in sides.items()
    }
    new = []
    for position, (own_name, test) in enumerate(tests.items()):
        values = {"job": "compare", "options": options.but(name=name).model_dump_json(), "position": position}
        if own_name != name:
            values["split"] = name
        targets = [sides[group] for group in test.names]
        values["side_courses"] = side_courses(target.stored_network.properties for target in targets)
        links = links_to_sides(target.stored_network.name for target in targets)
        stored = [graphs[group] for group in test.names]
        graph = replace(comparison_graph(own_name, test, stored, values), links=links)
        if isinstance(result, ManyGroups):
            graph = with_test_of_all(graph, result)
        new.append(New(graph, [findings_of("compare", test, options, details=run_details(test))]))
    titles = course_titles(sides)
    titles = told_apart({group: titles.get(group, group) for group in sides})
    return Outcome(_titled(result, titles), new=new, dropped=obsolete_comparisons(snapshot, name, new))


def _titled(result: Permutation | ManyGroups, titles: Mapping[str, str]) -> Permutation | ManyGroups:
    """The result as it prints and draws. Pairs keep their keys."""
    if isinstance(result, Permutation):
        return _with_titled_sides(result, titles)
    pairs = {pair: _with_titled_sides(test, titles) for pair, test in result.items()}
    of_pairs = {pair: title for pair, test in pairs.items() if (title := " vs ".join(test.names)) != pair}
    return replace(result, members=pairs, titles=of_pairs)


def _with_titled_sides(test: Permutation, titles: Mapping[str, str]) -> Permutation:
    a, b = test.names
    changed = test.changed and _with_titled_sides(test.changed, titles)
    return replace(test, names=(titles[a], titles[b]), changed=changed)
