"""Builds the Cython kernels, and puts the shipped strategy inside the badugi package."""

import os
import platform
import re
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_py import build_py

#: Each holds one package, named so that it cannot clash with a user's own `game.py` or `solver.py`.
SOURCE_ROOTS = ("game", "abstractions", "solver")
#: The kernels that are built a second time for AVX2, as `NAME_avx2`.
VECTORISED = (
    *("_cfr", "_tilting", "_rounding", "_calibrating", "_evs"),
    *("_survey", "_responding", "_aivat", "_tabulating", "_planning", "_playing"),
    *("_first_round", "_changes", "_fixed_opponent", "_restricted", "_scoring"),
)
#: Those of them that are built a third time, as `NAME_avx512`. The rest gain too little from it.
#: `_restricted` is handed a kernel of `_cfr`, so it needs the same builds.
WIDE = ("_cfr", "_tilting", "_restricted", "_evs")
#: The strategies, tables and sheets that the package carries.
SHIPPED = sorted([*Path("results").glob("shipped*.badugi"), *Path("results").glob("shipped*.sheets.json")])
#: Cython's own run-time code, compiled once. In every kernel it would take most of the time of a build.
RUNTIME = "badugi_solver._runtime"
SIMD = Path("solver/badugi_solver/simd")
MSVC = sys.platform == "win32"
# No contraction into fused multiply-adds, so all builds round alike.
FLAGS = ["/O2"] if MSVC else ["-O3", "-g0", "-fno-wrapv", "-fno-trapping-math", "-ffp-contract=off"]
# In the plain pass, a helper that the compiler leaves as a call costs more than its work does. The others gain nothing.
OWN_FLAGS = {} if MSVC else {"_cfr": ["-DCYTHON_INLINE=inline __attribute__((always_inline))"]}
IS_X86 = platform.machine().lower() in ("x86_64", "amd64") and "arm64" not in os.environ.get("ARCHFLAGS", "")
PORTABLE_ONLY = os.environ.get("BADUGI_PORTABLE_ONLY") == "1"
CHECKED = os.environ.get("BADUGI_BOUNDSCHECK") == "1"


def kernels(suffix: str, flags: list[str], names: tuple[str, ...] = VECTORISED) -> list[Extension]:
    """Built from a copy in which the modules `names` carry `suffix`, so that they call their own build's others."""
    folder, extensions = Path(f"build/kernels{suffix}"), []
    headers = {"include_dirs": [SIMD.as_posix()], "depends": [path.as_posix() for path in SIMD.glob("*.h")]}

    def renamed(text: str) -> str:
        return re.sub(rf"\b({'|'.join(names)})\b", rf"\1{suffix}", text)

    for root in SOURCE_ROOTS:
        for source in sorted(Path(root).rglob("*.p[xy][dx]")):
            name = Path(renamed(source.relative_to(root).as_posix()))
            copy, text = folder / name, renamed(source.read_text(encoding="utf-8"))
            if not copy.exists() or copy.read_text(encoding="utf-8") != text:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(text, encoding="utf-8")
            # Cython would prefer the originals on PYTHONPATH to a copy that is only a namespace package.
            for package in name.parents[:-1]:
                (folder / package / "__init__.py").touch()
            if source.suffix == ".pyx" and (not suffix or source.stem in names):
                module = ".".join(name.with_suffix("").parts)
                arguments = FLAGS + flags + OWN_FLAGS.get(source.stem, [])
                extensions.append(Extension(module, [copy.as_posix()], extra_compile_args=arguments, **headers))
    if not suffix:
        extensions.append(
            Extension(RUNTIME, [f"{folder.as_posix()}/{RUNTIME.replace('.', '/')}.c"], extra_compile_args=FLAGS)
        )
    directives = {"language_level": 3, "boundscheck": CHECKED, "wraparound": False, "cdivision": True}
    # Only where processes fork: elsewhere each would run this file again.
    processes = os.cpu_count() if sys.platform == "linux" and sys.version_info < (3, 14) else 0
    return cythonize(
        extensions,
        compiler_directives=directives,
        include_path=[str(folder)],
        nthreads=processes or 0,
        shared_utility_qualified_name=RUNTIME,
    )


def all_builds() -> list[Extension]:
    extensions = kernels("", [])
    if IS_X86 and not PORTABLE_ONLY:
        extensions += kernels("_avx2", ["/arch:AVX2" if MSVC else "-mavx2"])
        extensions += kernels("_avx512", ["/arch:AVX512" if MSVC else "-mavx512f"], WIDE)
    return extensions


class BuildWithStrategy(build_py):
    def run(self) -> None:
        super().run()
        for path in [] if self.editable_mode else SHIPPED:
            shutil.copyfile(path, Path(self.build_lib, "badugi", path.name))


setup(
    packages=[
        *find_packages(include=["badugi", "badugi.*"]),
        *(name for root in SOURCE_ROOTS for name in find_packages(root)),
    ],
    package_dir={"badugi": "badugi", **{f"badugi_{root}": f"{root}/badugi_{root}" for root in SOURCE_ROOTS}},
    ext_modules=all_builds(),
    cmdclass={"build_py": BuildWithStrategy},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
