"""Rules about the source itself, which no linter checks."""

import ast
import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import netlang

ROOT = Path(netlang.__file__).parent
TREES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): (
        ast.parse(path.read_bytes())
    )
    for path in sorted(ROOT.rglob("*.py"))
}
TRUTH = re.compile(r"_?(is|has|can|wants|needs)_\w+|bool|any|all|isinstance|startswith|endswith")
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]+|'netlang (run|table|check|solve|train|draw)\b")


def imported(tree, modules):
    """Wherever the import stands: at the top, in a function or under TYPE_CHECKING."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in modules else node.module


def circle(trees):
    graph = {name: set(imported(tree, trees)) for name, tree in trees.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as fault:
        return fault.args[1][::-1]
    return []


def is_truth(node):
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.BoolOp(values=values):
            return any(map(is_truth, values))
        case ast.Call(func=function):
            return is_truth(function)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return bool(TRUTH.fullmatch(name))
    return False


def is_sequence(node):
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str | bytes)
    return isinstance(node, ast.List | ast.Tuple | ast.ListComp | ast.JoinedStr)


def products_with_truths(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            sides = (node.left, node.right)
            if any(map(is_sequence, sides)) and any(map(is_truth, sides)):
                yield node


def flags_in_messages(tree):
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and node not in docstrings and FLAG.search(node.value):
            yield node


def places(find, trees):
    return [f"{name}:{node.lineno}" for name, tree in trees.items() for node in find(tree)]


def test_no_modules_import_each_other_in_a_circle():
    assert circle(TREES) == []


def test_a_circle_is_found_inside_a_function():
    texts = {"p.a": "from p import b", "p.b": "def f():\n    from p.a import g"}
    assert set(circle({name: ast.parse(text) for name, text in texts.items()})) == {"p.a", "p.b"}


def test_no_list_or_string_is_multiplied_by_a_boolean():
    assert places(products_with_truths, TREES) == []


@pytest.mark.parametrize(
    "text, count",
    [("[a] * (n > 1)", 1), ("bool(n) * 's'", 1), ("f'{a}' * net.is_sketch", 1), ("'-' * width", 0)],
)
def test_such_a_product_is_found(text, count):
    assert len(list(products_with_truths(ast.parse(text)))) == count


def test_only_the_command_line_writes_flags_out():
    """Elsewhere `spelt` words them for the host. The others here are run from a shell too."""
    in_shell = ("netlang.cli", "netlang.page", "netlang.notes.jupyter")
    trees = {name: tree for name, tree in TREES.items() if not name.startswith(in_shell)}
    assert places(flags_in_messages, trees) == []


def kinds_of_node(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr="softmax" | "is_argmax"):
                yield node
            case ast.Compare(ast.Attribute(attr="formula"), [ast.Is() | ast.IsNot()]):
                yield node


def test_the_kind_of_a_node_is_asked_only_where_nets_are_built_lowered_written_solved_or_drawn():
    folders = ("maths", "ir", "language", "formats", "learn", "figures")
    # These lower arrays to their entries, and write a net's equations for a reader.
    files = ("engine.entries", "explain.equations", "explain.solution")
    allowed = tuple(f"netlang.{name}" for name in (*folders, *files))
    trees = {name: tree for name, tree in TREES.items() if not name.startswith(allowed)}
    assert places(kinds_of_node, trees) == []


def test_no_two_classes_have_one_name():
    """Statements and the page's messages are named for the classes that they mirror."""
    mirrors = ("netlang.language.statements", "netlang.page.protocol")
    trees = (tree for name, tree in TREES.items() if name not in mirrors)
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
