"""Builds the Cython extensions. The rest of the package is declared in pyproject.toml."""

import os
import sysconfig
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
LOOPS = SOURCE / "collide" / "_loops" / "table.pyx"
HEADER = SOURCE / "collide" / "_geom" / "platform.h"
JOBS = os.cpu_count() or 1

# Set here because a "# cython:" header does not reach a cimported .pxd.
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "binding": False,
    "boundscheck": False,
    "cdivision": True,
    "embedsignature": True,
    "embedsignature.format": "clinic",
    "freethreading_compatible": True,
}

# Fused multiply-add would break the exact arithmetic and make results differ between machines.
GCC_FLAGS = [
    "-O3",
    "-g0",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-fvisibility=hidden",
    "-fno-wrapv",  # Python asks for wrapping, which gets in the way of vectorising
    "-Wno-uninitialized",  # Cython makes temporaries that gcc cannot see through
    "-Wno-maybe-uninitialized",
    # A loop is vectorised only if everything that it calls is inlined.
    "-DCYTHON_INLINE=inline __attribute__((always_inline))",
]
MSVC_FLAGS = ["/O2", "/fp:precise"]
GCC_WIDE = {
    "avx2": ["-mavx2"],
    "avx512": ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mprefer-vector-width=512"],
}
MSVC_WIDE = {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]}


class BuildExtensions(build_ext):
    """Adds the flags of whichever compiler was picked."""

    def build_extensions(self):
        msvc = self.compiler.compiler_type == "msvc"
        for module in self.extensions:
            module.extra_compile_args = list(MSVC_FLAGS if msvc else GCC_FLAGS)
            wide = (MSVC_WIDE if msvc else GCC_WIDE).get(module.name.rpartition(".")[2], [])
            module.extra_compile_args += wide
        self.parallel = self.parallel or JOBS
        super().build_extensions()


def extension(name, source):
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=[HEADER.parent.as_posix(), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        depends=[HEADER.as_posix()],
    )


def translated(extensions, folder):
    return cythonize(
        extensions,
        build_dir=f"build/{folder}",
        include_path=[str(SOURCE)],
        compiler_directives=DIRECTIVES,
    )


def instruction_sets():
    target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    is_x86_64 = ("x86_64" in target or "amd64" in target) and "arm64" not in target
    return ["baseline", *GCC_WIDE] if is_x86_64 else ["baseline"]


def all_extensions():
    plain = [
        extension(".".join(source.relative_to(SOURCE).with_suffix("").parts), source)
        for source in sorted(SOURCE.rglob("*.pyx"))
        if source != LOOPS
    ]
    modules = translated(plain, "cython")
    for name in instruction_sets():
        modules += translated([extension(f"collide._loops.{name}", LOOPS)], name)
    return modules


setup(ext_modules=all_extensions(), cmdclass={"build_ext": BuildExtensions})
