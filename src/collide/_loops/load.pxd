# Copies a block of rows into lanes, checking the values on the way.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from collide._geom.platform cimport prefetch
from collide._geom.rotation cimport Pose, posed
from collide._geom.vec cimport Vec, bits_of
from collide._kernels.geom cimport (
    CAPSULE, CIRCLE, OBB, POINT, POLYGON, RECT, SEGMENT, Fields, fields_are_valid, fields_of,
    in_range, pose_is_valid, posed_fields, rect_as_obb,
)
from collide._loops.lanes cimport (
    FIELDS, LISTED, MASK_STREAM, MAX_DIMS, NO_KIND, PLACED, RINGS, ROWS, SINGLE, Lanes, Source,
    fields_in, pose_in, set_vertex,
)


cdef inline double read_double(const char* address) noexcept nogil:
    cdef double value
    memcpy(&value, address, 8)  # arrays need not be aligned
    return value


cdef inline double read_number(const char* address, int size) noexcept nogil:
    cdef float value
    if size == 8:
        return read_double(address)
    memcpy(&value, address, 4)
    return value


cdef inline uint64_t fault_unless(bint valid) noexcept nogil:
    """Faults are or-ed together as bits: the one form of this that SSE2 vectorises too."""
    return bits_of(0.0 if valid else 1.0)


cdef inline double* column_for(Lanes* lanes, int stream) noexcept nogil:
    return &lanes.pose[stream][0] if lanes.source.form == PLACED else &lanes.field[stream][0]


cdef inline void copy_run(Lanes* lanes, const Py_ssize_t* index, int at, int count) noexcept nogil:
    """Copies the rows that follow `index` along the last axis."""
    cdef const Source* source = lanes.source
    cdef const char* data
    cdef double* column
    cdef Py_ssize_t step
    cdef int turn, stream, axis, i
    for turn in range(source.stream_count + source.masked):
        stream = turn if turn < source.stream_count else MASK_STREAM
        data, step = source.streams[stream].data, source.streams[stream].strides[source.ndim - 1]
        for axis in range(source.ndim):
            data += index[axis] * source.streams[stream].strides[axis]
        if stream == MASK_STREAM:
            for i in range(count):
                lanes.absent[at + i] = data[i * step] == 0
        elif source.form == RINGS:
            for i in range(count):
                lanes.ring[at + i] = data + i * step
        else:
            column = column_for(lanes, stream) + at
            if source.streams[stream].item_size == 4:
                for i in range(count):
                    column[i] = read_number(data + i * step, 4)
            elif step == 0:
                for i in range(count):
                    column[i] = read_double(data)
            elif step == 8:
                memcpy(column, data, count * 8)
                for i in range(0, count * 8, 64):
                    prefetch(data + 2 * count * 8 + i)
            else:
                for i in range(count):
                    column[i] = read_double(data + i * step)


cdef inline void unravel(const Source* source, Py_ssize_t row, Py_ssize_t* index) noexcept nogil:
    cdef int axis
    for axis in range(source.ndim - 1, 0, -1):
        index[axis] = row % source.shape[axis]
        row //= source.shape[axis]
    index[0] = row


cdef inline void copy_range(Lanes* lanes, Py_ssize_t start, int count) noexcept nogil:
    cdef const Source* source = lanes.source
    cdef Py_ssize_t index[MAX_DIMS]
    cdef int last = source.ndim - 1, at = 0, run, axis
    unravel(source, start, index)
    while at < count:
        run = <int>min(<Py_ssize_t>(count - at), source.shape[last] - index[last])
        copy_run(lanes, index, at, run)
        at += run
        index[last] += run
        for axis in range(last, 0, -1):
            if index[axis] == source.shape[axis]:
                index[axis] = 0
                index[axis - 1] += 1


cdef inline void transpose_rows(Lanes* lanes, const char* data, const int* rows,
                                int count) noexcept nogil:
    """Packed rows, four at a time, so that each store is a whole vector."""
    cdef const char* starts[4]
    cdef double values[4]
    cdef int width = lanes.source.stream_count, field, i, k
    for i in range(0, count, 4):
        for k in range(4):
            starts[k] = data + <Py_ssize_t>rows[min(i + k, count - 1)] * width * 8
        for field in range(5):
            if field < width:
                for k in range(4):
                    values[k] = read_double(starts[k] + 8 * field)
                memcpy(&lanes.field[field][i], values, sizeof(values))


cdef inline void copy_chosen(Lanes* lanes, const int* rows, int count) noexcept nogil:
    cdef const Source* source = lanes.source
    cdef Py_ssize_t index[MAX_DIMS]
    cdef Py_ssize_t step
    cdef const char* data
    cdef double* column
    cdef int stream, size, i
    if source.ndim > 1 or source.masked or source.form == RINGS:
        for i in range(count):
            unravel(source, rows[i], index)
            copy_run(lanes, index, i, 1)
        return
    if source.layout == ROWS:
        transpose_rows(lanes, source.streams[0].data, rows, count)
        return
    for stream in range(source.stream_count):
        data, step = source.streams[stream].data, source.streams[stream].strides[0]
        column, size = column_for(lanes, stream), source.streams[stream].item_size
        for i in range(count):
            column[i] = read_number(data + rows[i] * step, size)


cdef inline bint unpack_as(Lanes* lanes, const char* rows, int count, int kind,
                           int width) noexcept nogil:
    """With the kind and width as constants, this transposes by vector shuffles."""
    cdef uint64_t faults = 0
    cdef double values[5]
    cdef int i, k
    for i in range(0, count * width * 8, 64):
        prefetch(rows + count * width * 16 + i)
    for i in range(count):
        for k in range(5):
            values[k] = read_double(rows + (i * width + k) * 8) if k < width else 0
        for k in range(width):
            lanes.field[k][i] = values[k]
        faults |= fault_unless(fields_are_valid(
            kind, fields_of(values[0], values[1], values[2], values[3], values[4])))
    return faults == 0


cdef inline bint check_as(const Lanes* lanes, int kind) noexcept nogil:
    cdef uint64_t faults = 0
    cdef int i
    for i in range(lanes.size):
        faults |= fault_unless(fields_are_valid(kind, fields_in(lanes, i)))
    return faults == 0


cdef inline bint check_fields(const Lanes* lanes) noexcept nogil:
    cdef int kind = lanes.source.kind
    if kind == POINT:
        return check_as(lanes, POINT)
    if kind == CIRCLE:
        return check_as(lanes, CIRCLE)
    if kind == OBB:
        return check_as(lanes, OBB)
    if kind == CAPSULE:
        return check_as(lanes, CAPSULE)
    return kind == NO_KIND or check_as(lanes, RECT)


cdef inline bint unpack(Lanes* lanes, Py_ssize_t start, int count) noexcept nogil:
    cdef int kind = lanes.source.kind, i, k
    cdef const char* rows = lanes.source.streams[0].data + start * lanes.source.stream_count * 8
    if kind == POINT:
        return unpack_as(lanes, rows, count, POINT, 2)
    if kind == CIRCLE:
        return unpack_as(lanes, rows, count, CIRCLE, 3)
    if kind == RECT or kind == SEGMENT:
        return unpack_as(lanes, rows, count, RECT, 4)
    lanes.ahead, lanes.ahead_end = rows + count * 80, rows + count * 120
    for i in range(count):  # shuffles do not pay for rows of five
        prefetch(rows + (i + count) * 40)  # free if `fetch_ahead` is keeping up
        for k in range(5):
            lanes.field[k][i] = read_double(rows + (i * 5 + k) * 8)
    return check_fields(lanes)


cdef inline void blank_absent_rows(Lanes* lanes) noexcept nogil:
    """Padding may hold anything. Zeros are a valid shape, whose answers are then thrown away."""
    cdef int stream, i
    cdef double* column
    for i in range(lanes.size):
        lanes.any_absent |= lanes.absent[i]
    for stream in range(lanes.source.stream_count if lanes.source.form != RINGS else 0):
        column = column_for(lanes, stream)
        for i in range(lanes.size):
            column[i] = 0 if lanes.absent[i] else column[i]


cdef inline void transpose_rings(Lanes* lanes, Py_ssize_t vertex_stride,
                                 Py_ssize_t axis_stride) noexcept nogil:
    """Four rows at a time, all read before any is written, so that it can use shuffles."""
    cdef const char* rings[4]
    cdef double x[4]
    cdef double y[4]
    cdef int count = lanes.source.vertex_count, size = lanes.size, vertex, i, k
    for i in range(0, size, 4):
        for k in range(4):
            rings[k] = lanes.ring[min(i + k, size - 1)]
        for vertex in range(count):
            for k in range(4):
                x[k] = read_double(rings[k] + vertex * vertex_stride)
                y[k] = read_double(rings[k] + vertex * vertex_stride + axis_stride)
            memcpy(&lanes.x[vertex][i], x, sizeof(x))
            memcpy(&lanes.y[vertex][i], y, sizeof(y))


cdef inline bint read_rings(Lanes* lanes) noexcept nogil:
    cdef const Source* source = lanes.source
    cdef int count = source.vertex_count, size = lanes.size, vertex, i
    cdef Py_ssize_t span = size * count * sizeof(Vec)
    cdef uint64_t faults = 0
    if lanes.ring[size - 1] + count * sizeof(Vec) == lanes.ring[0] + span:
        lanes.ahead, lanes.ahead_end = lanes.ring[0] + span, lanes.ring[0] + 2 * span
    transpose_rings(lanes, source.vertex_stride, source.axis_stride)
    for i in range(size if lanes.any_absent else 0):
        for vertex in range(count if lanes.absent[i] else 0):
            lanes.x[vertex][i] = lanes.y[vertex][i] = 0
    for vertex in range(source.vertex_count):
        for i in range(lanes.size):
            faults |= fault_unless(in_range(lanes.x[vertex][i]) & in_range(lanes.y[vertex][i]))
    return faults == 0


cdef inline void set_fields(Lanes* lanes, int i, Fields f) noexcept nogil:
    lanes.field[0][i], lanes.field[1][i], lanes.field[2][i] = f.x, f.y, f.third
    lanes.field[3][i], lanes.field[4][i] = f.fourth, f.fifth


cdef inline void place_as(Lanes* lanes, int kind, Fields base) noexcept nogil:
    cdef int i
    for i in range(lanes.size):
        set_fields(lanes, i, posed_fields(kind, base, pose_in(lanes, i)))


cdef inline bint place_ring(Lanes* lanes) noexcept nogil:
    cdef uint64_t faults = 0
    cdef Pose pose
    cdef Vec corner
    cdef int vertex, i
    for i in range(lanes.size):
        pose = pose_in(lanes, i)
        lanes.cosine[i], lanes.sine[i] = pose.axis.x, pose.axis.y
    for vertex in range(lanes.source.vertex_count):
        corner = lanes.source.geom.ring[vertex]
        for i in range(lanes.size):
            pose.position.x, pose.position.y = lanes.pose[0][i], lanes.pose[1][i]
            pose.axis.x, pose.axis.y = lanes.cosine[i], lanes.sine[i]
            set_vertex(lanes, vertex, i, posed(corner, pose))
            faults |= fault_unless(in_range(lanes.x[vertex][i]) & in_range(lanes.y[vertex][i]))
    return faults == 0


cdef inline bint place_rows(Lanes* lanes) noexcept nogil:
    """A placed Rect is held as an OBB; `derive.pxd` mends the corners of those not turned."""
    cdef const Source* source = lanes.source
    cdef Fields base = source.geom.fields
    cdef uint64_t faults = 0
    cdef int i
    for i in range(lanes.size):
        faults |= fault_unless(pose_is_valid(lanes.pose[0][i], lanes.pose[1][i], lanes.pose[2][i]))
    if faults or source.vertex_count == 0:
        return faults == 0
    if source.kind == POLYGON:
        return place_ring(lanes)
    if source.kind == OBB:
        place_as(lanes, OBB, rect_as_obb(base) if source.geom.kind == RECT else base)
    elif source.kind <= CIRCLE:
        place_as(lanes, CIRCLE, base)
    else:
        place_as(lanes, CAPSULE, base)
    return check_fields(lanes)


cdef inline void repeat_single(Lanes* lanes) noexcept nogil:
    cdef const Source* source = lanes.source
    cdef int vertex, i
    if source.kind == POLYGON:
        for vertex in range(source.vertex_count):
            for i in range(lanes.size):
                set_vertex(lanes, vertex, i, source.geom.ring[vertex])
    elif source.vertex_count:
        for i in range(lanes.size):
            set_fields(lanes, i, source.geom.fields)


cdef inline bint load_rows(Lanes* lanes, Py_ssize_t start, const int* rows,
                           int count) noexcept nogil:
    """Loads `count` rows: those listed, or if `rows` is NULL those from `start` on.

    Returns False if a value is out of range.
    """
    cdef const Source* source = lanes.source
    cdef int i
    if source.form == SINGLE and count <= lanes.size:
        return True  # still there from the last block
    lanes.size, lanes.any_absent = count, False
    lanes.has_axes = lanes.has_bounds = lanes.has_windings = False
    lanes.has_vertices = source.kind == POLYGON
    if source.form == SINGLE:
        repeat_single(lanes)
        return True
    if rows != NULL:
        copy_chosen(lanes, rows, count)
    elif source.layout == ROWS:
        return unpack(lanes, start, count)
    else:
        copy_range(lanes, start, count)
    if source.masked:
        blank_absent_rows(lanes)
    if source.form == LISTED:
        for i in range(count):
            lanes.listed[i] = source.table[<Py_ssize_t>lanes.field[0][i]]
            prefetch(lanes.listed[i])
            prefetch(&lanes.listed[i].axis)
        return True
    if source.form == FIELDS:
        return check_fields(lanes)
    return read_rings(lanes) if source.form == RINGS else place_rows(lanes)
