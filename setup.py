"""Builds the Cython extensions. The rest of the package is declared in pyproject.toml."""

import os
import sys
import sysconfig
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
CORE = SOURCE / "collide" / "_core.pyx"
LOOPS = SOURCE / "collide" / "_simd" / "table.pyx"
HEADERS = sorted(SOURCE.rglob("*.h"))
JOBS = min(os.cpu_count() or 1, 16)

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
    "optimize.unpack_method_calls": False,  # it adds much code, and no hot path calls a method
}

GCC_FLAGS = [
    # Fused multiply-add would break the exact arithmetic and make results differ between machines.
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-fvisibility=hidden",
    # Python asks for wrapping, in either spelling, and that gets in the way of vectorising.
    "-fno-wrapv",
    "-fstrict-overflow",
    "-Wno-uninitialized",  # Cython makes temporaries that gcc cannot see through
    "-Wno-unused-function",  # a module gets every inline function of a .pxd that it cimports
]
GCC_FAST = ["-O3", "-g0"]
# A loop is vectorised only if everything that it calls is inlined.
GCC_INLINED = ["-DCYTHON_INLINE=inline __attribute__((always_inline))"]
# The core is one large unit, in which gcc would stop inlining long before it reached the small hot
# functions. The second limit keeps it from spending that room on large ones. Clang ignores both.
GCC_CORE = ["--param=inline-unit-growth=400", "--param=max-inline-insns-single=100"]
# It runs the kernels of `_engine/lanes` on one pair at a time, which is quicker in plain doubles.
GCC_CORE += ["-DCOLLIDE_ONE_LANE"]
# A wheel is kept under 2 MB. None of these costs any speed.
ELF_SMALL = [
    "-fno-asynchronous-unwind-tables",
    "-fomit-frame-pointer",
    "-fno-plt",
    "-ffunction-sections",
    "-fdata-sections",
]
# Processors differ on a float that does not fit its integer, so that check is added.
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
GCC_SANITIZED = ["-DCOLLIDE_CHECKS=1", "-O1", "-g1", "-fno-omit-frame-pointer", *SANITIZERS]
GCC_WIDE = {
    "avx2": ["-mavx2"],
    "avx512": ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mprefer-vector-width=512"],
}
MSVC_FLAGS = ["/O2", "/fp:precise"]
MSVC_INLINED = ["/DCYTHON_INLINE=__forceinline"]
MSVC_WIDE = {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]}


class BuildExtensions(build_ext):
    """Adds the flags of whichever compiler was picked."""

    def finalize_options(self):
        super().finalize_options()
        # A build in place is a developer's, so it keeps what debuggers and profilers read.
        self.is_stripped = not self.inplace
        self.parallel = self.parallel or JOBS

    def run(self):
        super().run()
        if self.inplace:
            self.run_command("egg_info")  # so that Numba finds our entry point in the source tree

    def flags(self, module):
        """Those for the compiler, and those for the linker."""
        if self.compiler.compiler_type == "msvc":
            inlined = [] if module == "_core" else MSVC_INLINED
            return MSVC_FLAGS + MSVC_WIDE.get(module, []) + inlined, []
        common = GCC_FLAGS + GCC_WIDE.get(module, [])
        if os.environ.get("COLLIDE_SANITIZE"):
            return common + GCC_SANITIZED, SANITIZERS
        common += GCC_CORE if module == "_core" else GCC_INLINED
        if self.is_stripped and sys.platform == "linux":
            return common + GCC_FAST + ELF_SMALL, ["-s", "-Wl,--gc-sections"]
        if self.is_stripped and sys.platform == "darwin":
            return common + GCC_FAST, ["-Wl,-x,-dead_strip"]
        return common + GCC_FAST, []

    def build_extensions(self):
        if self.compiler.compiler_type == "msvc" and not self.compiler.initialized:
            self.compiler.initialize()  # it would do so on first use, which is not thread-safe
        for module in self.extensions:
            flags = self.flags(module.name.rpartition(".")[2])
            module.extra_compile_args, module.extra_link_args = flags
        super().build_extensions()


def extension(name, source):
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=[
            *sorted({header.parent.as_posix() for header in HEADERS}),
            numpy.get_include(),
        ],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        depends=[header.as_posix() for header in HEADERS],
    )


def translated(extensions, folder):
    options = {"include_path": [str(SOURCE)], "compiler_directives": DIRECTIVES, "quiet": True}
    # Line numbers make compilers, profilers and sanitizers name the Cython file and not the C one.
    return cythonize(extensions, build_dir=f"build/{folder}", emit_linenums=True, **options)


def instruction_sets():
    target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    is_x86_64 = ("x86_64" in target or "amd64" in target) and "arm64" not in target
    return ["baseline", *GCC_WIDE] if is_x86_64 else ["baseline"]


def all_extensions():
    modules = translated([extension("collide._core", CORE)], "core")
    for name in instruction_sets():
        modules += translated([extension(f"collide._simd.{name}", LOOPS)], name)
    return modules


setup(ext_modules=all_extensions(), cmdclass={"build_ext": BuildExtensions})
