# Broadcasting, as NumPy does it, for the loops' own description of an operand.
#
# NumPy's iterator and Cython's typed memoryviews each cost more to set up than a whole query on
# fifty shapes, so the loops take plain pointers and strides.

cimport numpy as cnp
from cpython.pyport cimport PY_SSIZE_T_MAX

from collide._engine.base.constants cimport MAX_DIMS
from collide._simd.block cimport (
    COLUMNS, FIELDS, FLOAT_ROWS, NO_KIND, ROWS, SCATTERED, Layout, Source, Stream, stream_in_use,
    streams_in_use,
)


cdef struct Extent:
    # The shape of an array.
    int ndim
    cnp.npy_intp dims[MAX_DIMS + 2]  # with room for a result's trailing axes


cdef tuple extent_tuple(const Extent* extent):
    return tuple([extent.dims[axis] for axis in range(extent.ndim)])


cdef int widen(Extent* extent, const cnp.npy_intp* dims, int ndim) except -1:
    """Broadcasts `extent` with another shape."""
    cdef int added = max(ndim - extent.ndim, 0), axis
    cdef cnp.npy_intp mine, theirs
    if ndim > MAX_DIMS - 2:
        raise ValueError(f"an array has over the limit of {MAX_DIMS - 2} axes")
    for axis in range(1, ndim - added + 1):
        mine, theirs = extent.dims[extent.ndim - axis], dims[ndim - axis]
        if mine != theirs and mine != 1 and theirs != 1:
            raise ValueError(f"arrays of shape {extent_tuple(extent)} and "
                             f"{tuple([dims[i] for i in range(ndim)])} do not broadcast together")
    for axis in range(extent.ndim + added - 1, -1, -1):
        extent.dims[axis] = extent.dims[axis - added] if axis >= added else 1
    extent.ndim += added
    for axis in range(1, ndim + 1):
        if dims[ndim - axis] != 1:
            extent.dims[extent.ndim - axis] = dims[ndim - axis]
    return 0


cdef Py_ssize_t extent_size(const Extent* extent) except -1:
    cdef double rough = 1
    cdef size_t size = 1
    cdef int axis
    for axis in range(extent.ndim):
        rough *= extent.dims[axis]
        size *= extent.dims[axis]
    if rough > PY_SSIZE_T_MAX // 64:
        raise MemoryError(f"an array of shape {extent_tuple(extent)} is too large")
    return size


cdef cnp.ndarray new_array(const Extent* extent, int dtype, int pairs):
    """An unset array of that shape, followed by `pairs` axes of length two."""
    cdef cnp.npy_intp dims[MAX_DIMS + 2]
    cdef int axis
    for axis in range(extent.ndim + pairs):
        dims[axis] = extent.dims[axis] if axis < extent.ndim else 2
    return cnp.PyArray_EMPTY(extent.ndim + pairs, dims, dtype, 0)


cdef void set_stream(Source* source, int stream, cnp.ndarray array, int tail,
                     const Extent* extent) noexcept:
    """The array's last `tail` axes belong to one row. The others broadcast to `extent`."""
    cdef int missing = extent.ndim - (array.ndim - tail), axis
    source.streams[stream].data = <const char*>cnp.PyArray_DATA(array)
    source.streams[stream].item_size = cnp.PyArray_ITEMSIZE(array)
    for axis in range(extent.ndim):
        source.streams[stream].strides[axis] = (
            array.strides[axis - missing]
            if axis >= missing and array.shape[axis - missing] != 1 else 0)
    source.ndim = extent.ndim


cdef void spread_stream(Source* source, cnp.ndarray array, int width) noexcept:
    """Makes a stream for each item along the array's last axis, from the first one's."""
    cdef int stream, axis
    for stream in range(1, width):
        source.streams[stream].data = (
            source.streams[0].data + stream * array.strides[array.ndim - 1])
        source.streams[stream].item_size = source.streams[0].item_size
        for axis in range(source.ndim):
            source.streams[stream].strides[axis] = source.streams[0].strides[axis]


cdef bint can_merge_axes(Source* source, int outer, int inner, Py_ssize_t length) noexcept:
    """Whether a step along the outer axis equals `length` steps along the inner, in every stream.
    """
    cdef Py_ssize_t* strides
    cdef int turn
    for turn in range(streams_in_use(source)):
        strides = source.streams[stream_in_use(source, turn)].strides
        if strides[outer] != strides[inner] * length:
            return False
    return True


cdef Layout layout_of(const Source* source) noexcept:
    cdef const Stream* streams = &source.streams[0]
    cdef bint in_rows = True, in_columns = True
    cdef int size = streams[0].item_size, k
    if source.form != FIELDS or source.kind == NO_KIND or source.masked or source.ndim > 1:
        return SCATTERED
    for k in range(source.stream_count):
        in_columns &= streams[k].strides[0] == streams[k].item_size == 8
        in_rows &= (streams[k].strides[0] == size * source.stream_count
                    and streams[k].data == streams[0].data + size * k
                    and streams[k].item_size == size)
    if in_rows:
        return ROWS if size == 8 else FLOAT_ROWS
    return COLUMNS if in_columns else SCATTERED


cdef void finish_source(Source* source, const Extent* extent) noexcept:
    """Merges axes that follow on from each other in every stream, leaving at least one."""
    cdef int kept = 0, axis, turn
    cdef Py_ssize_t* strides
    for axis in range(extent.ndim):
        if extent.dims[axis] == 1:
            continue
        if kept and can_merge_axes(source, kept - 1, axis, extent.dims[axis]):
            source.shape[kept - 1] *= extent.dims[axis]
        else:
            source.shape[kept] = extent.dims[axis]
            kept += 1
        for turn in range(streams_in_use(source)):
            strides = source.streams[stream_in_use(source, turn)].strides
            strides[kept - 1] = strides[axis]
    if kept == 0:
        source.shape[0] = 1
        for turn in range(streams_in_use(source)):
            source.streams[stream_in_use(source, turn)].strides[0] = 0
    source.ndim = max(kept, 1)
    source.layout = layout_of(source)
