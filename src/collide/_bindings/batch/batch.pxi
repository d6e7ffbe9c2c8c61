# Runs a query over operands that broadcast together, a block of rows at a time.
#
# A query subclasses Batch and writes `run_block`. Each thread loads the same rows of every operand
# into blocks of its own, and writes to its own rows of the result, so threads share nothing that
# changes and the result does not depend on how many there are.

cimport cython
cimport numpy as cnp
from libc.stdlib cimport free

from collide._engine.base.constants cimport WORK_PER_POLL
from collide._engine.base.memory cimport CACHE_LINE, aligned, allocate
from collide._engine.base.signals cimport check_interrupt
from collide._simd.block cimport BLOCK_ROWS, FIELDS, MASK_STREAM, NO_KIND, Block, Source

import numpy as np


cdef enum:
    MAX_OPERANDS = 5  # those of `sweep`: two shapes, the motion, the turn and the pivot


@cython.final
@cython.internal
cdef class Numbers:
    """An operand of plain numbers or vectors. The query checks them as it uses them."""

    cdef cnp.ndarray array
    cdef cnp.ndarray mask  # which rows are present, or None for all
    cdef int width
    cdef object check_row


cdef Numbers numbers_operand(object values, str name, int width, object check_row,
                             bint may_be_absent=False):
    """`check_row(row)` raises the ValueError for a bad row.

    The masked rows of a masked array are absent if they may be, and otherwise NaN.
    """
    cdef Numbers numbers = Numbers.__new__(Numbers)
    numbers.array = readable_column(shaped_column(values, name, width > 1, width), name, True)
    if may_be_absent:
        numbers.mask = with_masked_absent(None, (values,), width > 1)
    elif is_masked(values):
        numbers.array = real_array(values, name)
    numbers.width, numbers.check_row = width, check_row
    return numbers


cdef object shapes_operand(object value, str name):
    return value if isinstance(value, ShapeArray) else as_single(value, name)


cdef list bind_operand(object operand, Source* source, const Extent* extent):
    """Returns what `ShapeArray.bind` does."""
    cdef Numbers numbers
    if isinstance(operand, ShapeArray):
        return (<ShapeArray>operand).bind(source, extent)
    if isinstance(operand, Numbers):
        numbers = operand
        source.form, source.kind, source.vertex_count = FIELDS, NO_KIND, 0
        source.stream_count, source.masked = numbers.width, numbers.mask is not None
        set_stream(source, 0, numbers.array, numbers.width > 1, extent)
        spread_stream(source, numbers.array, numbers.width)
        if source.masked:
            set_stream(source, MASK_STREAM, numbers.mask, 0, extent)
        finish_source(source, extent)
    else:
        bind_single(source, &(<Shape?>operand).geom)
    return None


cdef int name_bad_number(Numbers numbers) except -1:
    shape = np.shape(numbers.array)[:numbers.array.ndim - (numbers.width > 1)]
    rows = numbers.array.reshape([-1, 2] if numbers.width > 1 else [-1])
    for start in range(0, len(rows), 4096):
        check_interrupt(WORK_PER_POLL)
        for row, values in enumerate(rows[start:start + 4096].tolist(), start):
            try:
                if numbers.mask is None or numbers.mask.flat[row]:
                    numbers.check_row(values)
            except ValueError as error:
                index = tuple(map(int, np.unravel_index(row, shape)))
                place = f"row {index[0] if len(index) == 1 else index}: " if index else ""
                raise ValueError(f"{place}{error}") from None
    return 0


cdef int name_bad_operand_row(object operand) except -1:
    if isinstance(operand, ShapeArray):
        (<ShapeArray>operand).name_bad_row()
    elif isinstance(operand, Numbers):
        name_bad_number(operand)
    return 0


@cython.internal
cdef class Batch(Task):
    """Call `prepare`, make the results in the shape `extent`, then call `execute`."""

    cdef list operands
    cdef Source sources[MAX_OPERANDS]
    cdef int source_count
    cdef Extent extent
    cdef Py_ssize_t size

    cdef int prepare(self, list operands) except -1:
        cdef int i
        cdef cnp.ndarray array
        self.operands, self.source_count = operands, len(operands)
        for operand in operands:
            if isinstance(operand, ShapeArray):
                widen(&self.extent, (<ShapeArray>operand).extent.dims,
                      (<ShapeArray>operand).extent.ndim)
            elif isinstance(operand, Numbers):
                array = (<Numbers>operand).array
                widen(&self.extent, array.shape, array.ndim - ((<Numbers>operand).width > 1))
        self.size = extent_size(&self.extent)
        for i in range(self.source_count):
            self.keep(bind_operand(operands[i], self.sources + i, &self.extent))
        return 0

    cdef int execute(self, object workers, bint light) except -1:
        """`light` says that a row takes a few nanoseconds."""
        cdef int threads = check_workers(workers)
        try:
            return self.run(self.size, 32 * BLOCK_ROWS if light else BLOCK_ROWS, threads)
        except BadRowError:
            for operand in self.operands:
                name_bad_operand_row(operand)
            raise

    cdef bint run_unloaded(self, Py_ssize_t start) noexcept nogil:
        """A chance to answer a whole block without loading it. Returns whether it did."""
        return False

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        """Answers the rows from `start` on, which are loaded: operand k in blocks[k]."""
        return 0

    cdef int work(self) except -1 nogil:
        cdef void* memory = allocate(self.source_count * sizeof(Block) + CACHE_LINE, 1)
        cdef Block* blocks = <Block*>aligned(memory)
        cdef Py_ssize_t start, stop
        cdef int count, k
        for k in range(self.source_count):
            open_block(blocks + k, self.sources + k)
        try:
            while self.claim(&start, &stop):
                while start < stop:
                    count = min(stop - start, <Py_ssize_t>BLOCK_ROWS)
                    if count < BLOCK_ROWS or not self.run_unloaded(start):
                        for k in range(self.source_count):
                            load(blocks + k, start, NULL, count)
                        self.run_block(blocks, start, count)
                    start += count
        finally:
            for k in range(self.source_count):
                close_block(blocks + k)
            free(memory)
        return 0
