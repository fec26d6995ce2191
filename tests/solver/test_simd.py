"""Choosing a kernel, and proof from the disassembly that the AVX2 builds are vectorised."""

import re
import shutil
import subprocess
from importlib.util import find_spec

import pytest

from badugi_game.errors import BadugiError
from badugi_solver.simd import load_kernel, simd_path


def test_the_portable_path_can_be_forced(monkeypatch):
    monkeypatch.setenv("BADUGI_SIMD", "portable")
    assert load_kernel("badugi_solver.training._cfr").__name__ == "badugi_solver.training._cfr"
    monkeypatch.setenv("BADUGI_SIMD", "sse9")
    with pytest.raises(BadugiError, match="auto or portable"):
        simd_path()


def disassembly(module):
    """Each function's instructions, by its Cython name."""
    if not shutil.which("objdump") or not find_spec(f"{module}_avx2"):
        pytest.skip("needs objdump and an AVX2 build")
    command = ["objdump", "--disassemble", "--no-show-raw-insn", find_spec(module + "_avx2").origin]
    parts = re.split(r"^[0-9a-f]+ <(.+)>:$", subprocess.check_output(command, text=True), flags=re.MULTILINE)
    functions = {}
    for symbol, body in zip(parts[1::2], parts[2::2], strict=True):
        if name := re.match(r"_+pyx_f_.*_avx2_(\w+)", symbol):
            functions[name[1]] = functions.get(name[1], "") + body
    if not functions:
        pytest.skip("the build has no symbols")
    return functions


@pytest.mark.parametrize(
    ("module", "hot_functions"),
    [("badugi_solver.training._cfr", ["bet", "draw"]), ("badugi_solver.evaluation._evs", ["play_bets", "own_draw"])],
)
def test_the_hot_functions_use_packed_arithmetic(module, hot_functions):
    functions = disassembly(module)
    for name in hot_functions:
        packed = len(re.findall(r"\bv(?:add|sub|mul|div|max)ps\s.*ymm", functions[name]))
        scalar = len(re.findall(r"\bv?(?:add|sub|mul|div|max)s[sd]\s", functions[name]))
        assert packed > scalar, f"{name} has {packed} packed and {scalar} scalar operations"
    assert not any(re.search(r"\bvfn?m(?:add|sub)", body) for body in functions.values()), (
        "fused operations round apart"
    )


@pytest.mark.parametrize(
    "module", ["badugi_solver.training._cfr", "badugi_solver.training._rounding", "badugi_solver.evaluation._evs"]
)
def test_the_portable_build_uses_no_avx(module):
    if not shutil.which("objdump") or not find_spec(f"{module}_avx2"):
        pytest.skip("needs objdump and an x86-64 build")
    assert "%ymm" not in subprocess.check_output(["objdump", "--disassemble", find_spec(module).origin], text=True)
