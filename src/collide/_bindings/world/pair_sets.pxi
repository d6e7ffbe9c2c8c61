# Sets of pairs of ids, as sorted (K, 2) arrays that never change once they are made.
#
# A step makes several of these, most of them short, so they are read through plain pointers:
# taking a typed memoryview costs more than merging a hundred pairs.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer

import numpy as np


cdef struct IdPair:
    int64_t low
    int64_t high


cdef cnp.ndarray new_pairs(cnp.npy_intp count):
    cdef cnp.npy_intp[2] dims = [count, 2]
    return cnp.PyArray_EMPTY(2, dims, cnp.NPY_INT64, 0)


cdef cnp.ndarray NO_PAIRS = new_pairs(0)


cdef inline IdPair* pairs_in(cnp.ndarray pairs) noexcept:
    return <IdPair*>cnp.PyArray_DATA(pairs)


cdef cnp.ndarray pairs_from(const void* rows, Py_ssize_t count):
    cdef cnp.ndarray pairs = new_pairs(count)
    if count:
        memcpy(pairs_in(pairs), rows, count * sizeof(IdPair))
    return pairs


cdef inline int64_t pair_order(const IdPair* a, const IdPair* b) noexcept:
    """Its sign orders them. It has no branch, since a merge would mispredict that."""
    return (a.low - b.low) + (a.low == b.low) * (a.high - b.high)


cdef tuple differences(cnp.ndarray first, cnp.ndarray second):
    """Two new arrays: the pairs that only the first has, and those that only the second has."""
    cdef const IdPair* a = pairs_in(first)
    cdef const IdPair* b = pairs_in(second)
    cdef Py_ssize_t a_count = first.shape[0], b_count = second.shape[0]
    cdef Py_ssize_t i = 0, j = 0, common = 0
    cdef IdPair* only_a = <IdPair*>allocate(a_count + b_count, sizeof(IdPair))
    cdef IdPair* only_b = only_a + a_count
    cdef int64_t order
    while i < a_count and j < b_count:  # every row is written, and a common one is written over
        order = pair_order(a + i, b + j)
        only_a[i - common], only_b[j - common] = a[i], b[j]
        i, j, common = i + (order <= 0), j + (order >= 0), common + (order == 0)
    memcpy(only_a + i - common, a + i, (a_count - i) * sizeof(IdPair))
    memcpy(only_b + j - common, b + j, (b_count - j) * sizeof(IdPair))
    try:
        return pairs_from(only_a, a_count - common), pairs_from(only_b, b_count - common)
    finally:
        free(only_a)


cdef inline cnp.ndarray pairs_without(cnp.ndarray pairs, cnp.ndarray others):
    return differences(pairs, others)[0]


cdef cnp.ndarray pairs_toggled(cnp.ndarray pairs, cnp.ndarray others):
    """The symmetric difference. It may be one of the two arrays itself."""
    if pairs.shape[0] == 0 or others.shape[0] == 0:
        return pairs if others.shape[0] == 0 else others
    cdef const IdPair* a = pairs_in(pairs)
    cdef const IdPair* b = pairs_in(others)
    cdef Py_ssize_t a_count = pairs.shape[0], b_count = others.shape[0], i = 0, j = 0, kept = 0
    cdef IdPair* merged = <IdPair*>allocate(a_count + b_count, sizeof(IdPair))
    cdef int64_t order
    while i < a_count or j < b_count:
        order = -1 if j == b_count else 1 if i == a_count else pair_order(a + i, b + j)
        merged[kept] = a[i] if order < 0 else b[j]
        i, j, kept = i + (order <= 0), j + (order >= 0), kept + (order != 0)
    try:
        return pairs_from(merged, kept)
    finally:
        free(merged)


cdef Py_ssize_t sort_distinct(int64_t* values, cnp.npy_intp count) except -1:
    """Sorts in place and drops repeats. Returns how many values are left."""
    cdef Py_ssize_t kept = min(count, 1), i
    if count > 1:
        cnp.PyArray_Sort(cnp.PyArray_SimpleNewFromData(1, &count, cnp.NPY_INT64, values), 0,
                         cnp.NPY_QUICKSORT)
    for i in range(1, count):
        values[kept] = values[i]
        kept += values[i] != values[kept - 1]
    return kept


cdef inline Py_ssize_t first_at_least(const int64_t* values, Py_ssize_t stride, Py_ssize_t count,
                                      int64_t wanted) noexcept:
    cdef Py_ssize_t low = 0, middle
    while low < count:
        middle = (low + count) // 2
        if values[middle * stride] < wanted:
            low = middle + 1
        else:
            count = middle
    return low


cdef inline bint is_among(const Buffer* ids, int64_t id) noexcept:
    cdef Py_ssize_t at = first_at_least(<int64_t*>ids.items, 1, ids.count, id)
    return at < ids.count and (<int64_t*>ids.items)[at] == id


@cython.final
@cython.internal
cdef class PairTable:
    """Many pairs, in which those of a few objects can be looked up."""

    cdef cnp.ndarray pairs
    cdef cnp.ndarray by_high  # rows of (high id, row of `pairs`), sorted; made on first use

    cdef cnp.ndarray high_order(self):
        with cython.critical_section(self):  # copies of a world share the table
            if self.by_high is not None:
                return self.by_high
        rows = np.argsort(self.pairs[:, 1])
        cdef cnp.ndarray made = np.stack([self.pairs[rows, 1], rows], 1, dtype=np.int64)
        with cython.critical_section(self):
            if self.by_high is None:
                self.by_high = made
            return self.by_high

    cdef cnp.ndarray involving(self, const Buffer* ids):
        """The pairs that have one of the ids."""
        cdef Py_ssize_t count = self.pairs.shape[0], i, at
        if count == 0:
            return NO_PAIRS
        cdef const IdPair* pairs = pairs_in(self.pairs)
        cdef const IdPair* by_high = pairs_in(self.high_order())
        cdef Buffer rows = new_buffer()
        cdef cnp.ndarray found
        cdef int64_t id
        try:
            for i in range(ids.count):
                id = (<int64_t*>ids.items)[i]
                at = first_at_least(&pairs.low, 2, count, id)
                while at < count and pairs[at].low == id:
                    (<int64_t*>append(&rows, 1, sizeof(int64_t)))[0], at = at, at + 1
                at = first_at_least(&by_high.low, 2, count, id)
                while at < count and by_high[at].low == id:
                    (<int64_t*>append(&rows, 1, sizeof(int64_t)))[0], at = by_high[at].high, at + 1
            found = new_pairs(sort_distinct(<int64_t*>rows.items, rows.count))
            for i in range(found.shape[0]):
                pairs_in(found)[i] = pairs[(<int64_t*>rows.items)[i]]
            return found
        finally:
            free(rows.items)


@cython.final
@cython.internal
cdef class PairSet:
    """A table of pairs, and a short list of those that have since been added or taken away.

    So a few pairs can change without the rest being copied.
    """

    cdef PairTable table
    cdef cnp.ndarray toggles

    cdef cnp.ndarray whole(self):
        return pairs_toggled(self.table.pairs, self.toggles)

    cdef cnp.ndarray involving(self, const Buffer* ids):
        """The pairs that have one of the ids, which must be sorted."""
        cdef const IdPair* toggles = pairs_in(self.toggles)
        cdef Buffer rows = new_buffer()
        cdef Py_ssize_t i
        try:
            for i in range(self.toggles.shape[0]):
                if is_among(ids, toggles[i].low) or is_among(ids, toggles[i].high):
                    (<IdPair*>append(&rows, 1, sizeof(IdPair)))[0] = toggles[i]
            return pairs_toggled(self.table.involving(ids), pairs_from(rows.items, rows.count))
        finally:
            free(rows.items)

    cdef PairSet toggled(self, cnp.ndarray changes):
        if changes.shape[0] == 0:
            return self
        cdef PairSet result = PairSet.__new__(PairSet)
        result.table, result.toggles = self.table, pairs_toggled(self.toggles, changes.copy())
        # Every step reads the whole list. By now, those steps have cost as much as a new table.
        cdef double listed = result.toggles.shape[0]
        if listed * listed > 8.0 * changes.shape[0] * (self.table.pairs.shape[0] + 256):
            return pair_set_of(result.whole())
        return result


cdef PairSet pair_set_of(cnp.ndarray pairs):
    cdef PairSet result = PairSet.__new__(PairSet)
    result.table, result.toggles = PairTable.__new__(PairTable), NO_PAIRS
    result.table.pairs = pairs
    return result
