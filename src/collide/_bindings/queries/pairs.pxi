# `pairs`: everything that meets, within one array of shapes or between two.

cimport cython
cimport numpy as cnp
from libc.stdlib cimport free

from collide._engine.base.constants cimport DEFAULT_MAX_PAIRS, MAX_PAIRS_ROWS, PAIRS_GRAIN
from collide._engine.base.memory cimport Buffer, allocate_zeros, new_buffer
from collide._engine.index.spatial_hash cimport fill_columns

from operator import index

import numpy as np


cdef enum Phase:
    BOUNDS
    FILL_COLUMNS
    SCAN
    SCENES


cdef int search_scenes(NarrowPhase* narrow, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    cdef BroadPhase broad
    cdef Py_ssize_t scene, queries
    try:
        open_broad(&broad, narrow.pairing)
        for scene in range(start, stop):
            start_scene(narrow, scene)
            find_bounds(&broad, narrow, 0, rows_in_scene(narrow.pairing))
            queries = choose_method(&broad, narrow.pairing)
            if queries:
                fill_columns(&broad.grid, 0, queries)
            scan_broad(&broad, narrow, 0, confirm_method(&broad, narrow))
        narrow.sink.flush(&narrow.sink)
    finally:
        close_broad(&broad)
    return 0


cdef inline Py_ssize_t rows_in_scene(const Pairing* pairing) noexcept nogil:
    return pairing.counts[0] + (pairing.sides - 1) * pairing.counts[1]


@cython.internal
cdef class PairSearch(Task):
    """Set `pairing`, call `search`, and read `chunks`."""

    cdef Pairing pairing
    cdef BroadPhase broad
    cdef Phase phase
    cdef Buffer* chunks  # each chunk's pairs, so that their order does not depend on the threads
    cdef Py_ssize_t chunk_count

    def __dealloc__(self):
        for i in range(self.chunk_count):
            free(self.chunks[i].items)
        free(self.chunks)

    cdef int run_chunk(self, NarrowPhase* narrow, Py_ssize_t start,
                       Py_ssize_t stop) except -1 nogil:
        if self.phase == BOUNDS:
            return find_bounds(&self.broad, narrow, start, stop)
        if self.phase == FILL_COLUMNS:
            fill_columns(&self.broad.grid, start, stop)
            return 0
        narrow.out = self.chunks + start // self.grain
        if self.phase == SCENES:
            return search_scenes(narrow, start, stop)
        scan_broad(&self.broad, narrow, start, stop)
        return narrow.sink.flush(&narrow.sink)

    cdef int work(self) except -1 nogil:
        cdef NarrowPhase* narrow = open_narrow(&self.pairing)
        cdef Py_ssize_t start, stop
        try:
            while self.claim(&start, &stop):
                self.run_chunk(narrow, start, stop)
        finally:
            close_narrow(narrow)
        return 0

    cdef int run_collecting(self, Phase phase, Py_ssize_t total, Py_ssize_t grain,
                            int workers) except -1:
        self.chunks = <Buffer*>allocate_zeros(total // grain + 1, sizeof(Buffer))
        self.phase, self.chunk_count = phase, total // grain + 1
        return self.run(total, grain, workers)

    cdef int search_one_scene(self, int workers) except -1:
        """Threads share each step but the sort."""
        cdef NarrowPhase* narrow = open_narrow(&self.pairing)
        cdef Py_ssize_t queries
        try:
            open_broad(&self.broad, &self.pairing)
            self.phase = BOUNDS
            self.run(rows_in_scene(&self.pairing), 2 * PAIRS_GRAIN, workers)
            with nogil:
                queries = choose_method(&self.broad, &self.pairing)
            self.phase = FILL_COLUMNS
            self.run(queries, 2 * PAIRS_GRAIN, workers)
            with nogil:
                queries = confirm_method(&self.broad, narrow)
            return self.run_collecting(SCAN, queries, PAIRS_GRAIN, workers)
        finally:
            close_broad(&self.broad)
            close_narrow(narrow)

    cdef int search(self, Py_ssize_t scenes, int workers) except -1:
        cdef Py_ssize_t rows = rows_in_scene(&self.pairing)
        if scenes == 1 and rows > PAIRS_GRAIN:
            return self.search_one_scene(workers)
        return self.run_collecting(SCENES, scenes, max(PAIRS_GRAIN // max(rows, 1), 1), workers)


cdef cnp.ndarray gathered(PairSearch search, bint with_scenes):
    """Rows of (i, j) or (scene, i, j). It frees each chunk as it goes."""
    cdef cnp.npy_intp[2] dims = [search.pairing.found, 2 + with_scenes]
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, dims, cnp.NPY_INT64, 0)
    cdef long long* out = <long long*>cnp.PyArray_DATA(result)
    cdef int[2] counts = search.pairing.counts
    cdef double scenes_a_row = 1.0 / max(counts[0], 1)  # dividing is slow
    cdef long long scene
    cdef Buffer* chunk
    cdef const int* rows
    cdef Py_ssize_t k, i
    for k in range(search.chunk_count):
        chunk = search.chunks + k
        rows = <int*>chunk.items
        if with_scenes:
            for i in range(chunk.count):
                scene = <long long>((rows[2 * i] + 0.5) * scenes_a_row)
                out[3 * i], out[3 * i + 1] = scene, rows[2 * i] - scene * counts[0]
                out[3 * i + 2] = rows[2 * i + 1] - scene * counts[1]
        else:
            for i in range(2 * chunk.count):
                out[i] = rows[i]
        out += chunk.count * dims[1]
        free(chunk.items)
        chunk[0] = new_buffer()
    return result


cdef ShapeArray pairs_operand(object value, str name, bint may_be_one):
    if isinstance(value, (list, tuple)):
        value = Shapes(value)
    elif isinstance(value, Shape) and may_be_one:
        value = Shapes([value])
    if not isinstance(value, ShapeArray):
        hint = ": wrap it in Points, Circles or the like" * isinstance(value, cnp.ndarray)
        raise TypeError(f"{name} must be an array or a list of shapes, "
                        f"not {type(value).__name__}{hint}")
    if (<ShapeArray>value).extent.ndim == 0:
        raise ValueError(f"{name} must have at least one axis")
    return value


cdef int bind_sides(PairSearch search, list arrays, Extent* scenes) except -1:
    cdef Pairing* pairing = &search.pairing
    cdef ShapeArray array
    cdef Extent extent
    cdef int side
    scenes.ndim = 0
    for array in arrays:
        widen(scenes, array.extent.dims, array.extent.ndim - 1)
    for side, array in enumerate(arrays):
        extent = scenes[0]
        extent.dims[extent.ndim] = array.extent.dims[array.extent.ndim - 1]
        extent.ndim += 1
        if max(extent_size(&extent), extent.dims[scenes.ndim]) > MAX_PAIRS_ROWS:
            raise ValueError(f"pairs takes up to {<int>MAX_PAIRS_ROWS:,} shapes in all its scenes")
        search.keep(array.bind(pairing.sources + side, &extent))
        pairing.counts[side] = pairing.counts[1] = extent.dims[scenes.ndim]
    pairing.sides = len(arrays)
    return 0


def pairs(a, b=None, *, touching=True, margin=0, workers=1, max_pairs=DEFAULT_MAX_PAIRS):
    """All that meet, as a (K, 2) array: i < j within `a`, or (i in a, j in b). Exact.

    Leading axes are independent scenes, and add a column each. More than `max_pairs` pairs is a
    MemoryError.
    """
    cdef PairSearch search = PairSearch.__new__(PairSearch)
    cdef Extent scenes
    cdef ShapeArray array
    arrays = ([pairs_operand(a, "a", False)] if b is None
              else [pairs_operand(a, "a", True), pairs_operand(b, "b", True)])
    read_rule(touching, margin, &search.pairing.rule)
    if index(max_pairs) < 0:
        raise ValueError(f"max_pairs must be 0 or more, not {max_pairs}")
    search.pairing.limit = min(max_pairs, 2**62)
    bind_sides(search, arrays, &scenes)
    try:
        search.search(extent_size(&scenes) if search.pairing.counts[0] or search.pairing.counts[1]
                      else 0, check_workers(workers))
    except BadRowError:
        for array in arrays:
            array.name_bad_row()
        raise
    result = gathered(search, scenes.ndim > 0)
    if scenes.ndim > 1:
        return np.column_stack([*np.unravel_index(result[:, 0], extent_tuple(&scenes)),
                                result[:, 1:]])
    return result
