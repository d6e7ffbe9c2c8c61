"""Loops over blocks of array rows, compiled once for each instruction set.

Rows are copied a block at a time into columns (`block.pxd`), which the compiler can vectorise.
The loops settle the clear cases and mark the others for the exact kernels, so every build gives
the same answers. `table.pyx` gathers the loops, and the core picks a build at import.
"""
