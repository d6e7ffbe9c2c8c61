"""Peers that are C libraries. Each has a few loops in C here, built on first use with `cc`."""

import ctypes
import os
import subprocess
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
BUILT = HERE.parents[1] / "build" / "benchmarks"


def build(name, *flags):
    BUILT.mkdir(parents=True, exist_ok=True)
    source, library = HERE / f"{name}.c", BUILT / f"{name}.so"
    options = ["-O3", "-march=native", "-shared", "-fPIC", "-o", library]
    subprocess.run([os.environ.get("CC", "cc"), *options, source, *flags, "-lm"], check=True)
    return ctypes.CDLL(str(library))


def call(function, *arguments):
    """Passes arrays by address and floats as floats. The result is an address, if there is one."""
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*map(as_argument, arguments)))


def as_argument(value):
    if isinstance(value, np.ndarray):
        return value.ctypes
    return ctypes.c_float(value) if isinstance(value, float) else value


def floats(values):
    return np.ascontiguousarray(values, np.float32)


def job(function, shape, *arguments):
    """The work to time: `function(rows, *arguments, result)`, into a result that is kept."""
    result = np.empty(shape, np.float32)

    def run():
        call(function, len(result), *arguments, result)
        return result

    return run
