# Picks the build of the loops for this CPU, or the one that COLLIDE_CPU names.

from cpython.pycapsule cimport PyCapsule_GetPointer

from collide._engine.base.constants cimport allowances_rise
from collide._engine.base.platform cimport cpu_level, require
from collide._simd.interface cimport Loops

import os
from importlib import import_module
from importlib.util import find_spec

INSTRUCTION_SETS = tuple([name for name in ["baseline", "avx2", "avx512"][:cpu_level() + 1]
                          if find_spec(f"collide._simd.{name}")])
if not INSTRUCTION_SETS:
    raise ImportError("collide._simd is missing from this installation: build or install it again")
instruction_set = os.environ.get("COLLIDE_CPU") or INSTRUCTION_SETS[-1]
if instruction_set not in INSTRUCTION_SETS:
    raise ImportError(
        f"COLLIDE_CPU is {instruction_set!r}, but this machine runs {' or '.join(INSTRUCTION_SETS)}"
    )
cdef Loops loops = (<Loops*>PyCapsule_GetPointer(
    import_module(f"collide._simd.{instruction_set}").capsule, "collide.Loops"))[0]

require(allowances_rise(), "the multiples of the tolerance keep their order")
