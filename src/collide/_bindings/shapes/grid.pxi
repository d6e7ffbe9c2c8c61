# Reading and writing the cells of a Grid.

cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize

from collide._engine.base.constants cimport MAX_GRID_CELLS, MAX_GRID_SIDE
from collide._engine.base.vec cimport Vec
from collide._engine.grid.cells cimport Cells
from collide._engine.grid.paint cimport (
    PackedRows, bytes_per_row, drawn_cells, mark_packed, pack_cells,
)
from collide._engine.shape.build cimport is_valid, set_grid
from collide._engine.shape.fields cimport Fields, fields_of
from collide._engine.shape.geom cimport Geom

import numpy as np


cdef cnp.ndarray cell_array(object cells):
    """A 2-D array of bools or integers. Masked cells are free."""
    array = np.asarray(cells.filled(0) if hasattr(cells, "recordmask") else cells)
    if array.size == 0 and array.ndim <= 2:  # NumPy takes an empty list for floats
        return np.empty(array.shape if array.ndim == 2 else (0, 0), bool)
    if array.dtype.kind == "f":
        raise TypeError(f"cells must be bools or integers, not {array.dtype}: "
                        "choose a threshold, as in Grid(values > 0.5)")
    if array.dtype.kind not in "biu":
        found = array.dtype if array.ndim else type(cells).__name__
        raise TypeError(f"cells must be a 2-D array of bools or integers, not {found}")
    if array.ndim != 2:
        raise ValueError(f"cells must have the shape (rows, columns), not {array.shape}")
    return array


cdef int check_grid_size(object rows, object columns) except -1:
    if not (0 <= rows <= MAX_GRID_SIDE and 0 <= columns <= MAX_GRID_SIDE
            and rows * columns <= MAX_GRID_CELLS):
        raise ValueError(f"cells: {rows:,} by {columns:,} is over the limit of {MAX_GRID_SIDE:,} "
                         f"a side and {MAX_GRID_CELLS:,} in all")
    return 0


cdef Fields first_cell(object cell_size, object x, object y) except *:
    cdef Vec size
    if is_many(cell_size, 0):
        read_point(cell_size, "cell_size", &size)
    else:
        size.x = size.y = coordinate(cell_size, "cell_size")
    if not (size.x > 0 and size.y > 0):
        raise ValueError(f"cell_size must be positive, but is {min(size.x, size.y)}")
    return fields_of(number(x, "x"), number(y, "y"), size.x, size.y, 0)


cdef int check_grid(const Geom* grid) except -1:
    if not is_valid(grid):
        raise ValueError("the grid's cells reach past the limit of 1e50")
    return 0


cdef int set_packed_cells(Geom* g, object rows, object columns, bytes bits, Fields first) except -1:
    check_grid_size(rows, columns)
    cdef PackedRows packed = PackedRows(bits, rows, columns)
    if len(bits) != packed.rows * bytes_per_row(packed.columns):
        raise ValueError(f"{len(bits):,} bytes are not the cells of a {rows} by {columns} grid")
    set_grid(g, drawn_cells(packed.rows, packed.columns, mark_packed, &packed), first)
    return check_grid(g)


cdef int set_cells(Geom* g, object cells, Fields first) except -1:
    array = cell_array(cells)
    rows, columns = np.shape(array)
    check_grid_size(rows, columns)
    return set_packed_cells(g, rows, columns,
                            np.packbits(array, axis=1, bitorder="little").tobytes(), first)


cdef bytes packed_cells(const Cells* cells):
    cdef bytes bits = PyBytes_FromStringAndSize(NULL, cells.rows * bytes_per_row(cells.columns))
    pack_cells(cells, bits)
    return bits


cdef cnp.ndarray cells_as_bytes(const Cells* cells):
    bits = np.frombuffer(packed_cells(cells), np.uint8)
    array = np.unpackbits(bits.reshape(cells.rows, bytes_per_row(cells.columns)), axis=1,
                          count=cells.columns, bitorder="little")
    array.flags.writeable = False
    return array
