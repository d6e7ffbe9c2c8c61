# `overlap_area` and `iou`, for one pair or for arrays.

cimport cython
cimport numpy as cnp
from libc.math cimport NAN, isnan
from libc.stdlib cimport free

from collide._engine.area.area cimport geom_iou, geom_overlap_area
from collide._engine.base.constants cimport BOX_MATRIX_ENTRIES, MAX_PAIRS_ROWS
from collide._engine.base.memory cimport allocate_zeros
from collide._engine.base.signals cimport check_interrupt
from collide._engine.index.pair_buffer cimport set_column_box
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.build cimport set_primitive
from collide._engine.shape.geom cimport Geom, clear, is_box
from collide._engine.shape.kind cimport is_box_kind
from collide._simd.block cimport BLOCK_ROWS, FIELDS, MISS, Block, Source
from collide._simd.box_table cimport BoxTable, box_table_at, box_table_size, table_fields
from collide._simd.derive cimport holds_placed_rects

import numpy as np


cdef inline double measure_pair(const Geom* a, const Geom* b, bint as_iou) except -1 nogil:
    return geom_iou(a, b) if as_iou else geom_overlap_area(a, b)


cdef void leave_unturned_rects(const Block* block, int count, double* out) noexcept nogil:
    """A Rect placed at angle 0 is still a Rect, and rounds differently from the block's OBB."""
    cdef int row
    if holds_placed_rects(block):
        for row in range(count):
            out[row] = NAN if block.pose[2][row] == 0 else out[row]


cdef inline bint has_box_rows(const Source* source) noexcept nogil:
    return is_box_kind(source.kind) and source.vertex_count > 0


cdef int measure_overlaps(Block* a, Block* b, int count, bint as_iou, double* out) except -1 nogil:
    """The loops settle what they can, and leave NaN for the general kernels."""
    cdef unsigned char answers[BLOCK_ROWS]
    cdef int row
    if has_box_rows(a.source) and has_box_rows(b.source):
        if not (loops.measure_box_blocks(a, b, count, as_iou, out) or a.any_absent or b.any_absent
                or holds_placed_rects(a) or holds_placed_rects(b)):
            return 0
        leave_unturned_rects(a, count, out)
        leave_unturned_rects(b, count, out)
    else:
        filter_block(a, b, count, rule_of(False, 0), answers)
        for row in range(count):
            out[row] = 0 if answers[row] == MISS else NAN
    for row in range(count):
        if is_absent(a, row) or is_absent(b, row):
            out[row] = 0
        elif isnan(out[row]):
            out[row] = measure_pair(row_geom(a, row), row_geom(b, row), as_iou)
    return 0


@cython.final
@cython.internal
cdef class OverlapBatch(Batch):
    cdef bint as_iou
    cdef double* values

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        return measure_overlaps(blocks, blocks + 1, count, self.as_iou, self.values + start)


@cython.final
@cython.internal
cdef class BoxColumns:
    """An array of boxes as a BoxTable. An absent row is a box of no size."""

    cdef BoxTable table
    cdef void* memory

    def __cinit__(self, ShapeArray boxes not None):
        cdef RowReader reader = RowReader(boxes)
        cdef const Geom* g
        cdef int row, k
        self.memory = allocate_zeros(1, box_table_size(reader.size))
        self.table = box_table_at(self.memory, reader.size, reader.source.kind)
        for row in range(reader.size):
            g = reader.geom(row)
            set_column_box(&self.table.bounds, row, g.box)
            if is_box(g):
                self.table.cosine[row], self.table.sine[row] = g.axis.x, g.axis.y
                for k in range(5):
                    self.table.field[k][row] = g.fields.values[k]

    def __dealloc__(self):
        free(self.memory)

    cdef void make_geom(self, Py_ssize_t row, Geom* g) noexcept nogil:
        clear(g)
        set_primitive(g, self.table.kind, table_fields(&self.table, row))


@cython.final
@cython.internal
cdef class BoxMatrix(Task):
    """Every box of one array against a line of another's, which is the result's last axis.

    Each box is used many times, so it is read, checked and turned only once.
    """

    cdef BoxColumns own
    cdef BoxColumns others
    cdef const Py_ssize_t[::1] own_rows  # for each line
    cdef const Py_ssize_t[::1] first_others
    cdef double[:, ::1] values
    cdef bint as_iou

    cdef int measure_line(self, Py_ssize_t line) except -1 nogil:
        cdef double* out = &self.values[line, 0]
        cdef int count = <int>self.values.shape[1], i
        cdef Geom own, other
        check_interrupt(count // 8)
        if loops.measure_box_line(&self.own.table, self.own_rows[line], &self.others.table,
                                  self.first_others[line], count, self.as_iou, out):
            self.own.make_geom(self.own_rows[line], &own)
            for i in range(count):
                if isnan(out[i]):
                    self.others.make_geom(self.first_others[line] + i, &other)
                    out[i] = measure_pair(&own, &other, self.as_iou)
        return 0

    cdef int work(self) except -1 nogil:
        cdef Py_ssize_t start, stop, line
        while self.claim(&start, &stop):
            for line in range(start, stop):
                self.measure_line(line)
        return 0


cdef object first_rows(ShapeArray array, tuple shape):
    """The row of the array at which each line of a result of that shape starts."""
    firsts = np.empty(shape[:-1], np.intp)
    firsts[...] = np.arange(0, array.size, array.shape[-1]).reshape(array.shape[:-1])
    return firsts.reshape(-1)


cdef bint is_box_matrix(OverlapBatch batch, int own) except -1:
    """Whether operand `own` has one box for each line, and the other's lines are often repeated."""
    cdef ShapeArray array
    cdef int side
    if batch.size < BOX_MATRIX_ENTRIES:
        return False
    for side in range(2):
        if not has_box_rows(batch.sources + side) or batch.sources[side].form != FIELDS:
            return False
        array = batch.operands[side]
        if (array.extent.ndim == 0 or array.size > min(batch.size // 8, <Py_ssize_t>MAX_PAIRS_ROWS)
                or (array.shape[-1] == 1) != (side == own)):
            return False
    return True


cdef object measure_arrays(object a, object b, bint as_iou, object workers):
    cdef OverlapBatch batch = OverlapBatch.__new__(OverlapBatch)
    cdef BoxMatrix matrix
    cdef int own
    batch.prepare([shapes_operand(a, "a"), shapes_operand(b, "b")])
    cdef cnp.ndarray result = new_array(&batch.extent, cnp.NPY_DOUBLE, 0)
    for own in range(2):
        if is_box_matrix(batch, own):
            matrix, shape = BoxMatrix.__new__(BoxMatrix), extent_tuple(&batch.extent)
            first, second = batch.operands[own], batch.operands[1 - own]
            matrix.own, matrix.own_rows = BoxColumns(first), first_rows(first, shape)
            matrix.others, matrix.first_others = BoxColumns(second), first_rows(second, shape)
            matrix.values, matrix.as_iou = result.reshape(-1, shape[-1]), as_iou
            matrix.run(len(matrix.own_rows), 1 + 4 * BOX_MATRIX_ENTRIES // shape[-1],
                       check_workers(workers))
            return result
    batch.as_iou, batch.values = as_iou, <double*>cnp.PyArray_DATA(result)
    batch.execute(workers, has_box_rows(batch.sources) and has_box_rows(batch.sources + 1))
    return result


cdef object measure_overlap(object a, object b, bint as_iou, object workers):
    if isinstance(a, ShapeArray) or isinstance(b, ShapeArray):
        return measure_arrays(a, b, as_iou, workers)
    check_workers(workers)
    cdef Shape first = as_single(a, "a"), second = as_single(b, "b")  # they may come to own caches
    return measure_pair(&first.geom, &second.geom, as_iou)


def overlap_area(a, b, *, workers=1):
    """The area that two shapes share: exactly 0 unless their interiors meet."""
    return measure_overlap(a, b, False, workers)


def iou(a, b, *, workers=1):
    """Intersection over union, from 0 to 1. It is 0 if neither shape has an area."""
    return measure_overlap(a, b, True, workers)
