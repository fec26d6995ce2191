"""Checks an installed badugi-solver. It is run by that installation's Python, with the checkout's fingerprint."""

import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path

from badugi_solver.cluster.worker import RELEASE

PACKAGES = {"badugi", "badugi_game", "badugi_abstractions", "badugi_solver"}
SCRIPT = """
import abstractions, badugi, game, solver
print(game.MINE, abstractions.MINE, solver.MINE, badugi.load().query("As2h3dKd", "rc/21/kb").value)
"""

# The `badugi` command lies outside site-packages, so its path begins with "..".
names = {path.parts[0] for path in files("badugi-solver") or () if not path.parts[0].endswith((".dist-info", ".."))}
assert names == PACKAGES, f"the installed top-level names are {sorted(names)}"

with tempfile.TemporaryDirectory() as folder:
    for name in ("game", "abstractions", "solver"):
        Path(folder, f"{name}.py").write_text(f"MINE = {name!r}")
    Path(folder, "script.py").write_text(SCRIPT)
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=folder, text=True)
assert printed.split() == ["game", "abstractions", "solver", "32A"], printed

# A source left out of the wheel would make a cluster refuse workers that run the same code.
assert sys.argv[1] == RELEASE, f"the checkout is {sys.argv[1]}, but its installation is {RELEASE}"
