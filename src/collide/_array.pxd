cimport numpy as cnp

from collide._kernels.geom cimport Geom
from collide._loops.lanes cimport Form, Lanes, Source
from collide._shapes cimport Shape, ShapeRows
from collide._strides cimport Extent


cdef class ShapeArray(ShapeRows):
    cdef tuple columns  # arrays that broadcast together, but for their last `tail` axes
    cdef int tail
    cdef int width  # the length of the first of those axes
    cdef object mask
    cdef Extent extent
    cdef Py_ssize_t sizes[6]  # to notice a column that is resized later
    cdef int dtypes[5]  # or retyped
    cdef Form form
    cdef int kind

    cdef int check_new(self) except -1
    cdef int wrap(self, tuple columns, int tail, object where) except -1
    cdef int check_unchanged(self) except -1
    cdef void describe(self, Source* source) noexcept
    cdef int bind(self, Source* source, const Extent* extent) except -1
    cdef object field(self, int number)
    cdef Shape make_row(self, list values)
    cdef Shape row(self, tuple index)
    cdef ShapeArray rebuilt(self, tuple columns, object where)
    cdef ShapeArray mapped(self, object change)
    cdef int name_bad_row(self) except -1


cdef class RowReader:
    cdef ShapeArray array
    cdef Source source
    cdef void* memory
    cdef Lanes* lanes
    cdef Py_ssize_t size
    cdef Py_ssize_t block_start

    cdef const Geom* geom(self, Py_ssize_t row) except NULL


cdef int lane_vertex_count(int kind, int count, bint has_holes) noexcept
cdef void bind_single(Source* source, const Geom* g) noexcept
cdef cnp.ndarray shaped_column(object values, str name, int tail, int width)
