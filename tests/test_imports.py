"""Imports run one way, and the public names exist."""

import ast
import graphlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import badugi

ROOT = Path(__file__).parent.parent
#: A package may import those before it.
LAYERS = ("game", "abstractions", "solver", "badugi", "benchmarks", "tests")


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(parts if parts[0] == "badugi" else parts[1:]).removesuffix(".__init__")


def packages_imported(text, suffix):
    return {name.split(".")[0].removeprefix("badugi_") for name in modules_imported(text, suffix)}


def modules_imported(text, suffix):
    if suffix in (".pyx", ".pxd"):
        return set(re.findall(r"^\s*(?:from|cimport|import)\s+(\w+)", text, re.MULTILINE))
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    names += re.findall(r"""(?:import_module|load_kernel)\(f?["']([\w.]+)""", text)
    return set(names)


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


def test_no_modules_import_each_other_in_a_circle():
    sources = {module_name(path): path for package in LAYERS[:4] for path in (ROOT / package).rglob("[!_]*.py")}
    graph = {
        name: modules_imported(path.read_text(encoding="utf-8"), ".py") & set(sources) for name, path in sources.items()
    }
    assert "badugi_game.rules" in graph["badugi.strategy"]
    graphlib.TopologicalSorter(graph).prepare()


def test_no_module_reaches_into_the_private_members_of_another():
    for path in (path for package in LAYERS[:4] for path in (ROOT / package).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        used = [node for node in nodes if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)]
        own = {node.attr for node in used if isinstance(node.ctx, ast.Store)} | {"_replace", "_asdict"}
        own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        own |= {
            node.target.id for node in nodes if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)
        }
        foreign = {node.attr for node in used if ast.unparse(node.value) != "self"} - own
        assert not foreign, path


def test_a_users_own_modules_of_generic_names_work(tmp_path):
    for name in ("game", "solver", "abstractions"):
        (tmp_path / f"{name}.py").write_text(f"MINE = {name!r}")
    script = "import abstractions, badugi, game, solver; print(game.MINE, solver.MINE, abstractions.MINE)"
    (tmp_path / "script.py").write_text(script + "; print(badugi.opponent('always-call').query('A23x').value)")
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert output.split() == ["game", "solver", "abstractions", "32A"]


def test_no_submodule_can_shadow_a_public_name():
    submodules = {module.name for module in pkgutil.iter_modules(badugi.__path__)}
    assert "strategy" in submodules and not submodules & set(badugi.__all__)


@pytest.mark.parametrize(
    "use", [lambda given: badugi.chart(given, "open"), badugi.range_report, badugi.export, badugi.export_efg]
)
def test_a_file_name_in_place_of_a_strategy_is_refused(use):
    with pytest.raises(badugi.BadugiError, match="expected a Strategy"):
        use("mine.badugi")
