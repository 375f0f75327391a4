"""Read the source for notes that a report would have to withhold, or that would smuggle a name into it."""

import ast
import re
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[3]


@cache
def nodes_of(file):
    source = file.read_text(encoding="utf-8")
    return list(ast.walk(ast.parse(source))) if re.search(r"Note\(|notes|doubts", source) else []


def nodes_under(*folders):
    for folder in folders:
        for file in sorted((ROOT / folder).rglob("*.py")):
            name = file.relative_to(ROOT)
            yield from ((name, node) for node in nodes_of(file))


def is_literal(node):
    if isinstance(node, ast.IfExp):
        return is_literal(node.body) and is_literal(node.orelse)
    return isinstance(node, ast.Constant)


def test_every_template_is_written_out():
    templates = [
        (f"{file}:{node.lineno}", node.args[0])
        for file, node in nodes_under("analyses", "cypher", "loaders", "service")
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Note"
    ]
    assert len(templates) > 50
    assert [place for place, template in templates if not is_literal(template)] == []


def notes_made_by(node):
    """The expressions that this statement or call puts among some notes."""
    about_notes = re.compile(r"(^|[._])(notes|doubts)$").search
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        adds = node.func.attr in ("append", "insert") and about_notes(ast.unparse(node.func.value))
        return node.args[-1:] if adds else []
    values = []
    given = isinstance(node, ast.keyword) and node.arg == "notes"
    if given or (isinstance(node, ast.Assign) and about_notes(ast.unparse(node.targets[0]))):
        values = [node.value]
    elif isinstance(node, ast.FunctionDef) and about_notes(node.name):
        values = [one.value for one in ast.walk(node) if isinstance(one, ast.Return)]
    return [item for value in values for item in getattr(value, "elts", [getattr(value, "elt", None)])]


def test_no_note_of_a_result_is_plain_text():
    plain = [
        f"{file}:{note.lineno}"
        for file, node in nodes_under("analyses", "service/features")
        for note in notes_made_by(node)
        if isinstance(note, ast.JoinedStr) or (isinstance(note, ast.Constant) and isinstance(note.value, str))
    ]
    assert plain == []
