"""Imports run one way, and the public names exist."""

import ast
import pkgutil
import re
from pathlib import Path

import pytest

import badugi

ROOT = Path(__file__).parent.parent
#: A package may import those before it.
LAYERS = ("game", "abstractions", "solver", "badugi", "benchmarks", "tests")


def packages_imported(text, suffix):
    if suffix in (".pyx", ".pxd"):
        return set(re.findall(r"^\s*(?:from|cimport|import)\s+(\w+)", text, re.MULTILINE))
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.append(node.module)
    names += re.findall(r"""(?:import_module|load_kernel)\(f?["'](\w+)""", text)
    return {name.split(".")[0] for name in names}


def test_every_form_of_import_is_seen():
    python = "import a.b, c\ndef f():\n    from d.e import g\n    import_module('h.i')\n"
    assert packages_imported(python, ".py") == {"a", "c", "d", "h"}
    assert packages_imported("from a.b cimport c\ncimport d\n    import e\n", ".pyx") == {"a", "d", "e"}


@pytest.mark.parametrize("package", LAYERS[:4])
def test_imports_run_one_way(package):
    sources = [path for path in (ROOT / package).rglob("*") if path.suffix in (".py", ".pyi", ".pyx", ".pxd")]
    assert sources
    above = set(LAYERS[LAYERS.index(package) + 1 :])
    found = {str(path): packages_imported(path.read_text(encoding="utf-8"), path.suffix) & above for path in sources}
    assert not {path: names for path, names in found.items() if names}


@pytest.mark.parametrize("name", badugi.__all__)
def test_every_public_name_resolves_and_is_documented(name):
    assert getattr(badugi, name).__name__ == name
    assert getattr(badugi, name).__doc__


def test_nothing_else_is_loaded_on_demand():
    assert set(badugi._HOMES) == set(badugi.__all__)


def test_type_checkers_see_the_same_names_in_the_same_homes():
    tree = ast.parse(Path(badugi.__file__).read_text(encoding="utf-8"))
    (for_checkers,) = (node.body for node in tree.body if isinstance(node, ast.If))
    assert {alias.name: node.module for node in for_checkers for alias in node.names} == badugi._HOMES


def test_no_submodule_can_shadow_a_public_name():
    submodules = {module.name for module in pkgutil.iter_modules(badugi.__path__)}
    assert "strategy" in submodules and not submodules & set(badugi.__all__)


@pytest.mark.parametrize(
    "use", [lambda given: badugi.chart(given, "open"), badugi.range_report, badugi.export, badugi.export_efg]
)
def test_a_file_name_in_place_of_a_strategy_is_refused(use):
    with pytest.raises(badugi.BadugiError, match="expected a Strategy"):
        use("mine.badugi")
