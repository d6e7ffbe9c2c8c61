"""Teaches Numba our shapes and queries, on top of the C interface in `capi/collide.h`.

Importing this package registers everything. Numba does so through its entry point, before it
compiles any function or loads one from its cache.

Calls are lowered straight to LLVM, and not through `@overload`. That compiles nothing for each
query, and counts no references to a shape that the threads of a `prange` share.
"""

from collide._interop.numba import queries, unsupported
from collide._interop.numba.shapes import SHAPE

__all__ = ["SHAPE", "init"]

unsupported.refuse_all_but(queries.SUPPORTED)


def init() -> None:
    """The entry point, which has nothing left to do."""
