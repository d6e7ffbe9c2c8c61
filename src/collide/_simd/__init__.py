"""Loops over blocks of array rows, compiled once for each instruction set.

`load.pxd` copies 128 rows at a time into a structure of arrays (`block.pxd`), so that the compiler
can give each row one element of a vector register. The loops are floating-point filters: they
answer a row only where an error bound proves the answer, and mark the others UNSURE for the exact
kernels in `_engine`. So every build gives the same results.

The loop over rows is always innermost and has no branches. A function whose name ends in `_as` is
called with a constant kind: once it is inlined, the tests of the kind fold away.

`table.pyx` gathers the loops, and the core picks a build at import.
"""
