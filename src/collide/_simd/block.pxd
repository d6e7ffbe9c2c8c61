# A Source says where an operand's rows are in memory. A Block holds up to BLOCK_ROWS of them as a
# structure of arrays (SoA): one column for each field, vertex coordinate and bound.

from collide._engine.base.aabb cimport AABB, box
from collide._engine.base.constants cimport MAX_DIMS
from collide._engine.base.platform cimport CacheLine, prefetch
from collide._engine.base.rotation cimport Pose, pose_at
from collide._engine.base.vec cimport Vec, vec
from collide._engine.overlap.filters cimport OBBFrame, obb_frame, rect_frame
from collide._engine.shape.fields cimport Fields, fields_of
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport RECT


cdef enum:
    BLOCK_ROWS = 128  # few enough that the columns in use stay in the first-level cache
    COLUMN_LENGTH = 136  # padded, so that columns do not compete for the same cache sets
    BLOCK_VERTICES = 16  # at most SMALL, or `feature_code` could not name them all
    GROUP = 4  # vertices that a loop takes at once
    MASK_STREAM = 5  # the stream of `where=`, after those of the five fields
    NO_KIND = -1

    # What a filter says of a row. MISS and HIT are also NumPy's False and True.
    MISS = 0
    HIT = 1
    UNSURE = 2


cdef enum Form:
    SINGLE  # one shape in every row
    FIELDS  # a stream for each field of a primitive, or for each of some plain numbers
    RINGS  # one stream, of each polygon's first vertex
    LISTED  # one stream, of places in a table of shapes
    PLACED  # one shape, and streams of x, y and angle


cdef enum Layout:
    SCATTERED  # any strides
    ROWS  # the streams together are one C-contiguous float64 array
    FLOAT_ROWS  # or one of float32
    COLUMNS  # each stream is a contiguous float64 array


cdef struct Stream:
    # One number for each row, as a strided array.
    const char* data
    int item_size  # of a number: 8, or 4 for float32
    Py_ssize_t strides[MAX_DIMS]


cdef struct Source:
    # An operand, broadcast to the shape of the result.
    Form form
    int kind  # of every row, or NO_KIND
    int vertex_count  # of every row if the rows fit in a block, else 0
    int stream_count
    bint masked
    Layout layout
    const Geom* geom
    const Geom** table
    int ring_size
    Py_ssize_t vertex_stride
    Py_ssize_t axis_stride
    int ndim
    Py_ssize_t shape[MAX_DIMS]
    Stream streams[6]


cdef struct Block:
    double field[5][COLUMN_LENGTH]
    double cosine[COLUMN_LENGTH]
    double sine[COLUMN_LENGTH]
    double radius[COLUMN_LENGTH]
    double winding[COLUMN_LENGTH]  # 1 or -1 where the ring is surely convex, else 0
    double bound[4][COLUMN_LENGTH]
    double x[BLOCK_VERTICES][COLUMN_LENGTH]
    double y[BLOCK_VERTICES][COLUMN_LENGTH]
    double pose[3][COLUMN_LENGTH]
    const char* ring[BLOCK_ROWS]
    const Geom* listed[BLOCK_ROWS]
    unsigned char absent[BLOCK_ROWS]
    const Source* source
    int size
    bint any_absent
    # Columns beyond the fields are worked out when first wanted.
    bint has_axes
    bint has_bounds
    bint has_vertices
    bint has_windings
    # The last row that was made into a shape, and what it was made from. A broadcast operand
    # repeats its rows, and the shape is then kept along with any index that was built on it.
    Geom row
    const char* row_ring
    double row_pose[3]
    # What the next block will read, as far as it is not yet fetched.
    const char* ahead
    const char* ahead_end
    CacheLine padding  # so that the next in an array is aligned too


cdef inline int streams_in_use(const Source* source) noexcept nogil:
    return source.stream_count + 1 if source.masked else source.stream_count


cdef inline int stream_in_use(const Source* source, int turn) noexcept nogil:
    """The streams of the fields come first, and then that of the mask."""
    return turn if turn < source.stream_count else MASK_STREAM


cdef inline void fetch_ahead(Block* block, int size) noexcept nogil:
    """Long loops call it now and then, so that memory is read while they work and not after."""
    cdef int at
    if block.ahead < block.ahead_end:
        for at in range(0, size, 64):
            prefetch(block.ahead + at)
        block.ahead += size


cdef inline Fields fields_in(const Block* block, int i) noexcept nogil:
    """Fields beyond those of the kind are unset."""
    return fields_of(block.field[0][i], block.field[1][i], block.field[2][i], block.field[3][i],
                     block.field[4][i])


cdef inline Pose pose_in(const Block* block, int i) noexcept nogil:
    return pose_at(block.pose[0][i], block.pose[1][i], block.pose[2][i])


cdef inline Vec axis_in(const Block* block, int i) noexcept nogil:
    return vec(block.cosine[i], block.sine[i])


cdef inline OBBFrame frame_in(const Block* block, int kind, int i) noexcept nogil:
    if kind == RECT:
        return rect_frame(fields_in(block, i))
    return obb_frame(fields_in(block, i), axis_in(block, i))


cdef inline Vec vertex_in(const Block* block, int vertex, int i) noexcept nogil:
    return vec(block.x[vertex][i], block.y[vertex][i])


cdef inline int next_vertex(const Block* block, int vertex) noexcept nogil:
    return vertex + 1 if vertex + 1 < block.source.vertex_count else 0


cdef inline int groups_in(const Block* block) noexcept nogil:
    return (block.source.vertex_count + GROUP - 1) // GROUP


cdef inline AABB bounds_in(const Block* block, int i) noexcept nogil:
    return box(block.bound[0][i], block.bound[1][i], block.bound[2][i], block.bound[3][i])


cdef inline void set_vertex(Block* block, int vertex, int i, Vec v) noexcept nogil:
    block.x[vertex][i] = v.x
    block.y[vertex][i] = v.y


cdef inline void set_bounds(Block* block, int i, AABB b) noexcept nogil:
    block.bound[0][i] = b.min_x
    block.bound[1][i] = b.min_y
    block.bound[2][i] = b.max_x
    block.bound[3][i] = b.max_y
