"""The one place where CPU-specific code is chosen. Each vectorised kernel is compiled twice, and both round alike."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from badugi_game.errors import BadugiError
from badugi_solver.simd._cpu import has_avx2


def simd_path() -> str:
    """``avx2`` where the processor has it, else ``portable``. BADUGI_SIMD=portable forces the latter."""
    choice = os.environ.get("BADUGI_SIMD") or "auto"
    if choice not in ("auto", "portable"):
        raise BadugiError(f"BADUGI_SIMD must be auto or portable, not {choice!r}", "bad_simd_choice", given=choice)
    return "avx2" if choice == "auto" and has_avx2() else "portable"


def load_kernel(name: str) -> ModuleType:
    """The fastest build of the Cython module `name` that can run here."""
    return import_module(f"{name}_avx2" if simd_path() == "avx2" and find_spec(f"{name}_avx2") else name)
