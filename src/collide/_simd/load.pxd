# Copies rows of the user's arrays into a block's columns, and checks the values on the way.
#
# Arrays of shapes are live views, so a value can go bad at any time, and every query has to check
# what it reads. Doing so during the copy costs no second pass over memory. The loops only learn
# that some row is bad; `ShapeArray.name_bad_row` then finds which. Contiguous rows have loops of
# their own, with the width as a constant. Any other strides go through `copy_run`.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from collide._engine.base.constants cimport MAX_DIMS
from collide._engine.base.platform cimport prefetch
from collide._engine.base.rotation cimport Pose, posed
from collide._engine.base.vec cimport Vec, bits_of
from collide._engine.shape.fields cimport (
    Fields, fields_are_valid, fields_of, in_range, pose_is_valid, posed_fields, rect_as_obb,
)
from collide._engine.shape.kind cimport (
    CAPSULE, CIRCLE, ORIENTED_BOX, POINT, POLYGON, RECT, SEGMENT, is_disc_kind,
)
from collide._simd.block cimport (
    FIELDS, LISTED, MASK_STREAM, NO_KIND, PLACED, RINGS, ROWS, SINGLE, Block, Source, fields_in,
    pose_in, set_vertex, stream_in_use, streams_in_use,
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


cdef inline double* column_for(Block* block, int stream) noexcept nogil:
    return &block.pose[stream][0] if block.source.form == PLACED else &block.field[stream][0]


cdef inline void copy_run(Block* block, const Py_ssize_t* index, int at, int count) noexcept nogil:
    """Copies the rows that follow `index` along the last axis."""
    cdef const Source* source = block.source
    cdef const char* data
    cdef double* column
    cdef Py_ssize_t step
    cdef int turn, stream, axis, i
    for turn in range(streams_in_use(source)):
        stream = stream_in_use(source, turn)
        data, step = source.streams[stream].data, source.streams[stream].strides[source.ndim - 1]
        for axis in range(source.ndim):
            data += index[axis] * source.streams[stream].strides[axis]
        if stream == MASK_STREAM:
            for i in range(count):
                block.absent[at + i] = data[i * step] == 0
        elif source.form == RINGS:
            for i in range(count):
                block.ring[at + i] = data + i * step
        else:
            column = column_for(block, stream) + at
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


cdef inline void copy_range(Block* block, Py_ssize_t start, int count) noexcept nogil:
    cdef const Source* source = block.source
    cdef Py_ssize_t index[MAX_DIMS]
    cdef int last = source.ndim - 1, at = 0, run, axis
    unravel(source, start, index)
    while at < count:
        run = <int>min(<Py_ssize_t>(count - at), source.shape[last] - index[last])
        copy_run(block, index, at, run)
        at += run
        index[last] += run
        for axis in range(last, 0, -1):
            if index[axis] == source.shape[axis]:
                index[axis] = 0
                index[axis - 1] += 1


cdef inline void transpose_rows(Block* block, const char* data, const int* rows,
                                int count) noexcept nogil:
    """Packed rows, four at a time, so that each store is a whole vector."""
    cdef const char* starts[4]
    cdef double values[4]
    cdef int width = block.source.stream_count, field, i, k
    for i in range(0, count, 4):
        for k in range(4):
            starts[k] = data + <Py_ssize_t>rows[min(i + k, count - 1)] * width * 8
        for field in range(5):
            if field < width:
                for k in range(4):
                    values[k] = read_double(starts[k] + 8 * field)
                memcpy(&block.field[field][i], values, sizeof(values))


cdef inline void copy_chosen(Block* block, const int* rows, int count) noexcept nogil:
    cdef const Source* source = block.source
    cdef Py_ssize_t index[MAX_DIMS]
    cdef Py_ssize_t step
    cdef const char* data
    cdef double* column
    cdef int stream, size, i
    if source.ndim > 1 or source.masked or source.form == RINGS:
        for i in range(count):
            unravel(source, rows[i], index)
            copy_run(block, index, i, 1)
        return
    if source.layout == ROWS:
        transpose_rows(block, source.streams[0].data, rows, count)
        return
    for stream in range(source.stream_count):
        data, step = source.streams[stream].data, source.streams[stream].strides[0]
        column, size = column_for(block, stream), source.streams[stream].item_size
        for i in range(count):
            column[i] = read_number(data + rows[i] * step, size)


cdef inline bint unpack_as(Block* block, const char* rows, int count, int kind,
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
            block.field[k][i] = values[k]
        faults |= fault_unless(fields_are_valid(
            kind, fields_of(values[0], values[1], values[2], values[3], values[4])))
    return faults == 0


cdef inline bint check_as(const Block* block, int kind) noexcept nogil:
    cdef uint64_t faults = 0
    cdef int i
    for i in range(block.size):
        faults |= fault_unless(fields_are_valid(kind, fields_in(block, i)))
    return faults == 0


cdef inline bint check_fields(const Block* block) noexcept nogil:
    cdef int kind = block.source.kind
    if kind == POINT:
        return check_as(block, POINT)
    if kind == CIRCLE:
        return check_as(block, CIRCLE)
    if kind == ORIENTED_BOX:
        return check_as(block, ORIENTED_BOX)
    if kind == CAPSULE:
        return check_as(block, CAPSULE)
    return kind == NO_KIND or check_as(block, RECT)


cdef inline bint unpack(Block* block, Py_ssize_t start, int count) noexcept nogil:
    cdef int kind = block.source.kind, i, k
    cdef const char* rows = block.source.streams[0].data + start * block.source.stream_count * 8
    if kind == POINT:
        return unpack_as(block, rows, count, POINT, 2)
    if kind == CIRCLE:
        return unpack_as(block, rows, count, CIRCLE, 3)
    if kind == RECT or kind == SEGMENT:
        return unpack_as(block, rows, count, RECT, 4)
    block.ahead = rows + 2 * count * sizeof(Fields)
    block.ahead_end = rows + 3 * count * sizeof(Fields)
    for i in range(count):  # shuffles do not pay for rows of five
        prefetch(rows + (i + count) * sizeof(Fields))  # free if `fetch_ahead` is keeping up
        for k in range(5):
            block.field[k][i] = read_double(rows + (i * 5 + k) * 8)
    return check_fields(block)


cdef inline void blank_absent_rows(Block* block) noexcept nogil:
    """Padding may hold anything. Zeros are a valid shape, whose answers are then thrown away."""
    cdef int stream, i
    cdef double* column
    for i in range(block.size):
        block.any_absent |= block.absent[i]
    if block.source.form == RINGS:
        return  # `read_rings` blanks those, once it has read them
    for stream in range(block.source.stream_count):
        column = column_for(block, stream)
        for i in range(block.size):
            column[i] = 0 if block.absent[i] else column[i]


cdef inline void transpose_rings(Block* block, Py_ssize_t vertex_stride,
                                 Py_ssize_t axis_stride) noexcept nogil:
    """Four rows at a time, all read before any is written, so that it can use shuffles."""
    cdef const char* rings[4]
    cdef double x[4]
    cdef double y[4]
    cdef int count = block.source.vertex_count, size = block.size, vertex, i, k
    for i in range(0, size, 4):
        for k in range(4):
            rings[k] = block.ring[min(i + k, size - 1)]
        for vertex in range(count):
            for k in range(4):
                x[k] = read_double(rings[k] + vertex * vertex_stride)
                y[k] = read_double(rings[k] + vertex * vertex_stride + axis_stride)
            memcpy(&block.x[vertex][i], x, sizeof(x))
            memcpy(&block.y[vertex][i], y, sizeof(y))


cdef inline bint read_rings(Block* block) noexcept nogil:
    cdef const Source* source = block.source
    cdef int count = source.vertex_count, size = block.size, vertex, i
    cdef Py_ssize_t span = size * count * sizeof(Vec)
    cdef uint64_t faults = 0
    if block.ring[size - 1] + count * sizeof(Vec) == block.ring[0] + span:
        block.ahead, block.ahead_end = block.ring[0] + span, block.ring[0] + 2 * span
    transpose_rings(block, source.vertex_stride, source.axis_stride)
    if block.any_absent:
        for i in range(size):
            if block.absent[i]:
                for vertex in range(count):
                    block.x[vertex][i] = block.y[vertex][i] = 0
    for vertex in range(source.vertex_count):
        for i in range(block.size):
            faults |= fault_unless(in_range(block.x[vertex][i]) & in_range(block.y[vertex][i]))
    return faults == 0


cdef inline void set_block_fields(Block* block, int i, Fields f) noexcept nogil:
    cdef int k
    for k in range(5):
        block.field[k][i] = f.values[k]


cdef inline void place_as(Block* block, int kind, Fields base) noexcept nogil:
    cdef int i
    for i in range(block.size):
        set_block_fields(block, i, posed_fields(kind, base, pose_in(block, i)))


cdef inline bint place_ring(Block* block) noexcept nogil:
    cdef uint64_t faults = 0
    cdef Pose pose
    cdef Vec corner
    cdef int vertex, i
    for i in range(block.size):
        pose = pose_in(block, i)
        block.cosine[i], block.sine[i] = pose.axis.x, pose.axis.y
    for vertex in range(block.source.vertex_count):
        corner = block.source.geom.ring[vertex]
        for i in range(block.size):
            pose.position.x, pose.position.y = block.pose[0][i], block.pose[1][i]
            pose.axis.x, pose.axis.y = block.cosine[i], block.sine[i]
            set_vertex(block, vertex, i, posed(corner, pose))
            faults |= fault_unless(in_range(block.x[vertex][i]) & in_range(block.y[vertex][i]))
    return faults == 0


cdef inline bint place_rows(Block* block) noexcept nogil:
    """A placed Rect is held as an OBB; `derive.pxd` corrects the corners of those not turned."""
    cdef const Source* source = block.source
    cdef Fields base = source.geom.fields
    cdef uint64_t faults = 0
    cdef int i
    for i in range(block.size):
        faults |= fault_unless(pose_is_valid(block.pose[0][i], block.pose[1][i], block.pose[2][i]))
    if faults or source.vertex_count == 0:
        return faults == 0
    if source.kind == POLYGON:
        return place_ring(block)
    if source.kind == ORIENTED_BOX:
        place_as(block, ORIENTED_BOX, rect_as_obb(base) if source.geom.kind == RECT else base)
    elif is_disc_kind(source.kind):
        place_as(block, CIRCLE, base)
    else:
        place_as(block, CAPSULE, base)
    return check_fields(block)


cdef inline void repeat_single(Block* block) noexcept nogil:
    cdef const Source* source = block.source
    cdef int vertex, i
    if source.kind == POLYGON:
        for vertex in range(source.vertex_count):
            for i in range(block.size):
                set_vertex(block, vertex, i, source.geom.ring[vertex])
    elif source.vertex_count:
        for i in range(block.size):
            set_block_fields(block, i, source.geom.fields)


cdef inline bint load_rows(Block* block, Py_ssize_t start, const int* rows,
                           int count) noexcept nogil:
    """Loads `count` rows: those listed, or if `rows` is NULL those from `start` on.

    Returns False if a value is out of range.
    """
    cdef const Source* source = block.source
    cdef int i
    if source.form == SINGLE and count <= block.size:
        return True  # still there from the last block
    block.size, block.any_absent = count, False
    block.has_axes = block.has_bounds = block.has_windings = False
    block.has_vertices = source.kind == POLYGON
    if source.form == SINGLE:
        repeat_single(block)
        return True
    if rows != NULL:
        copy_chosen(block, rows, count)
    elif source.layout == ROWS:
        return unpack(block, start, count)
    else:
        copy_range(block, start, count)
    if source.masked:
        blank_absent_rows(block)
    if source.form == LISTED:
        for i in range(count):
            block.listed[i] = source.table[<Py_ssize_t>block.field[0][i]]
            prefetch(block.listed[i])
            prefetch(&block.listed[i].axis)
        return True
    if source.form == FIELDS:
        return check_fields(block)
    return read_rings(block) if source.form == RINGS else place_rows(block)
