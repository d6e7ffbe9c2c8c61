cimport numpy as cnp

from collide._loops.lanes cimport MAX_DIMS, Source


cdef struct Extent:
    # The shape of an array.
    int ndim
    cnp.npy_intp dims[MAX_DIMS + 2]  # with room for a result's trailing axes


cdef int widen(Extent* extent, const cnp.npy_intp* dims, int ndim) except -1
cdef tuple extent_tuple(const Extent* extent)
cdef Py_ssize_t extent_size(const Extent* extent) except -1
cdef cnp.ndarray new_array(const Extent* extent, int dtype, int pairs)
cdef void set_stream(Source* source, int stream, cnp.ndarray array, int tail,
                     const Extent* extent) noexcept
cdef void spread_stream(Source* source, cnp.ndarray array, int width) noexcept
cdef void finish_source(Source* source, const Extent* extent) noexcept
