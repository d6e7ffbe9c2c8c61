# Greedy non-maximum suppression (NMS).
#
# The shapes are taken from the best score down. One that is still standing is kept, and knocks out
# those after it that it overlaps too much. A BVH over their bounds finds the candidates, and they
# are measured a block at a time by the code behind `iou`, so the two always agree.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB
from collide._engine.base.signals cimport check_interrupt
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, OverlapCursor, build_bvh, next_overlap, no_slab, start_overlaps,
)
from collide._simd.block cimport BLOCK_ROWS

import numpy as np


cdef enum Standing:
    UNDECIDED
    KEPT
    SUPPRESSED


@cython.final
@cython.internal
cdef class Suppression:
    cdef RowReader kept_rows
    cdef RowReader candidate_rows
    cdef const double[:, ::1] bounds
    cdef unsigned char[::1] standings
    cdef double threshold
    cdef BVH* bvh

    def __dealloc__(self):
        free(self.bvh)

    cdef int measure(self, int kept, const int* candidates, int count) except -1 nogil:
        cdef int repeated[BLOCK_ROWS]
        cdef double ious[BLOCK_ROWS]
        cdef int i
        for i in range(count):
            repeated[i] = kept
        load(self.kept_rows.block, 0, repeated, count)
        load(self.candidate_rows.block, 0, candidates, count)
        measure_overlaps(self.kept_rows.block, self.candidate_rows.block, count, True, ious)
        for i in range(count):
            self.standings[candidates[i]] = SUPPRESSED if ious[i] > self.threshold else UNDECIDED
        return 0

    cdef int keep(self, int kept) except -1 nogil:
        cdef int candidates[BLOCK_ROWS]
        cdef OverlapCursor cursor
        cdef int count = 0, other
        self.standings[kept] = KEPT
        start_overlaps(&cursor, self.bvh, (<AABB*>&self.bounds[kept, 0])[0], no_slab())
        while (other := next_overlap(&cursor)) != NO_ITEM:
            check_interrupt(1)
            candidates[count] = other
            count += self.standings[other] == UNDECIDED
            if count == BLOCK_ROWS:
                self.measure(kept, candidates, count)
                count = 0
        return self.measure(kept, candidates, count) if count else 0


cdef object best_first_order(object scores, ShapeArray shapes):
    values, count = real_array(scores, "scores"), len(shapes)
    if np.shape(values) != (count,):
        raise ValueError(f"scores must have the shape ({count},), not {np.shape(values)}")
    if shapes.mask is not None:
        values = np.where(shapes.mask, values, 0)
    if np.isnan(values).any():
        raise ValueError(f"scores row {np.isnan(values).argmax()}: a score must not be NaN")
    order = np.argsort(-values)  # several times quicker than a stable sort, which only ties need
    ranked = values[order]
    return np.argsort(-values, kind="stable") if (ranked[1:] == ranked[:-1]).any() else order


def nms(shapes, scores, threshold):
    """Non-maximum suppression: the indices of the shapes that are kept, best score first.

    A shape goes if its `iou` with a kept one is above the threshold. Ties go to the lowest index.
    """
    cdef ShapeArray array = shape_list(shapes, "shapes")
    cdef Suppression search = Suppression.__new__(Suppression)
    cdef Py_ssize_t count = len(array), i
    search.threshold = number(threshold, "threshold")
    if not 0 <= search.threshold <= 1:
        raise ValueError(f"threshold must be from 0 to 1, not {search.threshold}")
    order = best_first_order(scores, array).astype(np.int64, copy=False)
    if count == 0:
        return order
    cdef const int64_t[::1] rows = order
    standings = np.zeros(count, np.uint8)
    if array.mask is not None:
        standings[~array.where] = SUPPRESSED
    search.bounds, search.standings = array.bounds, standings
    search.kept_rows, search.candidate_rows = RowReader(array), RowReader(array)
    with nogil:
        search.bvh = build_bvh(<AABB*>&search.bounds[0, 0], count)
        for i in range(count):
            if search.standings[rows[i]] == UNDECIDED:
                search.keep(rows[i])
    return order[standings[order] == KEPT]
