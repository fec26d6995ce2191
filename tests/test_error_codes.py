"""Every error and warning in the source has a literal code, and each code has one set of facts."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
#: What makes an error or a warning, and the argument that is its code. Subclasses take after their base.
CODE_POSITIONS = {
    "BadugiError": 1,
    "BadugiWarning": 1,
    "within": 1,
    "impossible": 1,
    "unreadable": 1,
    "damaged": 2,
    "_lose": 1,
    "_Skip": 0,
    "UngradableError": 2,
}
#: These pass on a code that they were given.
WRAPPERS = {"RefusedError", "about"}


def name_of(node):
    return ast.unparse(node).rpartition(".")[2]


def code_positions(trees):
    positions = dict(CODE_POSITIONS)
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    while found := {
        node.name: positions[base]
        for node in classes
        for base in map(name_of, node.bases)
        if base in positions and node.name not in positions.keys() | WRAPPERS
    }:
        positions |= found
    return positions


def uses(node, positions):
    """The calls, and bare raises, that make an error, but for those inside a maker or a wrapper."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.ClassDef) and child.name in positions.keys() | WRAPPERS:
            continue
        if isinstance(child, ast.Raise) and isinstance(child.exc, ast.Name) and child.exc.id in positions:
            yield ast.copy_location(ast.Call(child.exc, [], []), child)
        # A re-solved subgame has a `within` too, which takes a state.
        is_maker = isinstance(child, ast.Call) and name_of(child.func) in positions
        if is_maker and not ast.unparse(child).endswith(".within(state)"):
            yield child
        yield from uses(child, positions)


def code_of(call, position):
    if name_of(call.func) == "UngradableError" and len(call.args) == 2:
        return name_of(call.args[0]).lower()  # with no finer code, that of the `SkipCode`
    code = call.args[position] if position < len(call.args) else None
    is_literal = isinstance(code, ast.Constant) and re.fullmatch(r"[a-z]+(_[a-z0-9]+)*", str(code.value))
    return code.value if is_literal else None


def faults(sources):
    trees = {name: ast.parse(text) for name, text in sources.items()}
    positions, found, places = code_positions(trees.values()), [], defaultdict(dict)
    for name, tree in trees.items():
        for call in uses(tree, positions):
            if code := code_of(call, positions[name_of(call.func)]):
                facts = frozenset(fact.arg or "**" for fact in call.keywords)
                places[code][facts] = f"{name}:{call.lineno}"
            else:
                found.append(f"{name}:{call.lineno} has no literal code")
    clashes = {code: " and ".join(by_facts.values()) for code, by_facts in places.items() if len(by_facts) > 1}
    return found + [f"{code} has different facts at {where}" for code, where in clashes.items()]


def test_the_source_gives_every_error_a_code_with_one_set_of_facts():
    paths = [path for layer in ("game", "abstractions", "solver", "badugi") for path in (ROOT / layer).rglob("*.py")]
    assert len(paths) > 100
    sources = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in paths}
    assert faults(sources) == []


@pytest.mark.parametrize(
    "source",
    [
        "raise BadugiError('bad')",
        "raise BadugiError",
        "raise errors.BadugiError('bad', code)",
        "raise BadugiError('bad', code='bad')",
        "raise BadugiError('bad', 'more of the message')",
        "raise error.within('line 3')",
        "raise damaged(name, 'bad')",
        "def f(): return B('bad')\nclass B(A): ...\nclass A(BadugiError): ...",
    ],
)
def test_an_error_without_a_literal_code_is_found(source):
    assert faults({"a.py": source}) == ["a.py:1 has no literal code"]


def test_a_code_with_two_sets_of_facts_is_found():
    first = "BadugiError('a', 'bad', x=1, y=2)"
    assert faults({"a.py": first, "b.py": "BadugiError('b', 'bad', y=3, x=4)"}) == []
    assert faults({"a.py": first, "b.py": "BadugiError('b', 'bad', x=1)"}) == [
        "bad has different facts at a.py:1 and b.py:1"
    ]
