"""Picks the build of the loops for this CPU, or the one that COLLIDE_CPU names."""

from cpython.pycapsule cimport PyCapsule_GetPointer

from collide._geom.platform cimport cpu_has_avx2
from collide._loops.interface cimport Loops

import os
from importlib import import_module
from importlib.util import find_spec

INSTRUCTION_SETS = (
    ("baseline", "avx2") if cpu_has_avx2() and find_spec("collide._loops.avx2") else ("baseline",)
)
instruction_set = os.environ.get("COLLIDE_CPU") or INSTRUCTION_SETS[-1]
if instruction_set not in INSTRUCTION_SETS:
    raise ImportError(
        f"COLLIDE_CPU is {instruction_set!r}, but this machine runs {' or '.join(INSTRUCTION_SETS)}"
    )
loops = (<Loops*>PyCapsule_GetPointer(
    import_module(f"collide._loops.{instruction_set}").capsule, "collide.Loops"))[0]
