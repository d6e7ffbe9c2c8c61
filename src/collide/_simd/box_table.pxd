# A whole array of boxes in columns, for a query that uses each of them many times.

from collide._engine.base.vec cimport Vec, vec
from collide._engine.index.pair_buffer cimport SCAN_WIDTH, Columns, columns_at, columns_size
from collide._engine.shape.fields cimport Fields, fields_of


cdef struct BoxTable:
    # Each column has SCAN_WIDTH spare places at the end, which the loops may read.
    int kind
    double* field[5]
    double* cosine
    double* sine
    Columns bounds


cdef inline Fields table_fields(const BoxTable* table, Py_ssize_t row) noexcept nogil:
    return fields_of(table.field[0][row], table.field[1][row], table.field[2][row],
                     table.field[3][row], table.field[4][row])


cdef inline Vec table_axis(const BoxTable* table, Py_ssize_t row) noexcept nogil:
    return vec(table.cosine[row], table.sine[row])


cdef inline size_t box_table_size(Py_ssize_t count) noexcept nogil:
    return 7 * sizeof(double) * (count + SCAN_WIDTH) + columns_size(count)


cdef inline BoxTable box_table_at(void* memory, Py_ssize_t count, int kind) noexcept nogil:
    cdef Py_ssize_t stride = count + SCAN_WIDTH
    cdef BoxTable table
    cdef int k
    for k in range(5):
        table.field[k] = <double*>memory + k * stride
    table.kind = kind
    table.cosine, table.sine = table.field[4] + stride, table.field[4] + 2 * stride
    table.bounds = columns_at(table.sine + stride, count)
    return table
