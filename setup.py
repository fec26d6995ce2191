"""Builds the Cython kernels, and puts the shipped strategy inside the badugi package."""

import os
import platform
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_py import build_py

PACKAGES = ("game", "abstractions", "solver", "badugi")
SHIPPED = Path("results/shipped.badugi")
LANES_HEADER = Path("solver/simd/lanes.h")
MSVC = sys.platform == "win32"
# No contraction into fused multiply-adds, so the AVX2 and portable kernels round alike.
FLAGS = ["/O2"] if MSVC else ["-O3", "-g0", "-fno-trapping-math", "-ffp-contract=off"]
HAS_AVX2_BUILD = platform.machine().lower() in ("x86_64", "amd64") and "arm64" not in os.environ.get("ARCHFLAGS", "")
CHECKED = os.environ.get("BADUGI_BOUNDSCHECK") == "1"


def compile_kernels(sources: list[Path], suffix: str, flags: list[str]) -> list[Extension]:
    extensions = [
        Extension(
            ".".join(source.with_suffix("").parts) + suffix,
            [source.as_posix()],
            include_dirs=[LANES_HEADER.parent.as_posix()],
            depends=[LANES_HEADER.as_posix()],
        )
        for source in sources
    ]
    directives = {"language_level": 3, "boundscheck": CHECKED, "wraparound": False, "cdivision": True}
    built = cythonize(extensions, build_dir=f"build/cython{suffix}", compiler_directives=directives, include_path=["."])
    # Set afterwards: cythonize remembers a source's flags, and would hand one build's to the other.
    for extension in built:
        extension.extra_compile_args = FLAGS + flags
    return built


def kernels() -> list[Extension]:
    """Every .pyx file once, and those that use the vector operations a second time for AVX2."""
    sources = sorted(source for package in PACKAGES for source in Path(package).rglob("*.pyx"))
    vectorised = [source for source in sources if "solver.simd.vectors" in source.read_text(encoding="utf-8")]
    avx2 = compile_kernels(vectorised, "_avx2", ["/arch:AVX2" if MSVC else "-mavx2"]) if HAS_AVX2_BUILD else []
    return compile_kernels(sources, "", []) + avx2


class BuildWithStrategy(build_py):
    def run(self) -> None:
        super().run()
        if SHIPPED.exists() and not self.editable_mode:
            shutil.copyfile(SHIPPED, Path(self.build_lib, "badugi", SHIPPED.name))


setup(
    packages=find_packages(include=[pattern for package in PACKAGES for pattern in (package, f"{package}.*")]),
    ext_modules=kernels(),
    cmdclass={"build_py": BuildWithStrategy},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
