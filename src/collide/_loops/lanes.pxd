# Where an operand's rows are, and one block of them as columns.

from collide._geom.platform cimport CacheLine, prefetch
from collide._geom.rotation cimport Pose, pose_at
from collide._geom.vec cimport Box, Vec, box, vec
from collide._kernels.filters cimport Frame, obb_frame, rect_frame
from collide._kernels.geom cimport RECT, Fields, Geom, fields_of


cdef enum:
    MAX_DIMS = 32
    BLOCK = 128
    LANE = 136  # padded, so that columns do not compete for the same cache sets
    LANE_VERTICES = 16  # at most SMALL, or `feature_code` could not name them all
    GROUP = 4  # vertices that a loop takes at once
    MASK_STREAM = 5
    NO_KIND = -1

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
    SCATTERED
    ROWS  # the streams together are one C-contiguous float64 array
    FLOAT_ROWS  # or one of float32
    COLUMNS  # each stream is a contiguous float64 array


cdef struct Stream:
    const char* data
    int item_size  # of a number: 8, or 4 for float32
    Py_ssize_t strides[MAX_DIMS]


cdef struct Source:
    # An operand, broadcast to the shape of the result.
    Form form
    int kind  # of every row, or NO_KIND
    int vertex_count  # of every row if the rows fit in lanes, else 0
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


cdef struct Lanes:
    double field[5][LANE]
    double cosine[LANE]
    double sine[LANE]
    double radius[LANE]
    double winding[LANE]  # 0 where it is in doubt
    double bound[4][LANE]
    double x[LANE_VERTICES][LANE]
    double y[LANE_VERTICES][LANE]
    double pose[3][LANE]
    const char* ring[BLOCK]
    const Geom* listed[BLOCK]
    unsigned char absent[BLOCK]
    const Source* source
    int size
    bint any_absent
    # Columns beyond the fields are worked out when first wanted.
    bint has_axes
    bint has_bounds
    bint has_vertices
    bint has_windings
    # The last row that was made into a shape, and what it was made from.
    Geom row
    const char* row_ring
    double row_pose[3]
    # What the next block will read, as far as it is not yet fetched.
    const char* ahead
    const char* ahead_end
    CacheLine padding  # so that the next in an array is aligned too


cdef inline void fetch_ahead(Lanes* lanes, int size) noexcept nogil:
    """Long loops call it now and then, so that memory is read while they work and not after."""
    cdef int at
    if lanes.ahead < lanes.ahead_end:
        for at in range(0, size, 64):
            prefetch(lanes.ahead + at)
        lanes.ahead += size


cdef inline Fields fields_in(const Lanes* lanes, int i) noexcept nogil:
    """Fields beyond those of the kind are unset."""
    return fields_of(lanes.field[0][i], lanes.field[1][i], lanes.field[2][i], lanes.field[3][i],
                     lanes.field[4][i])


cdef inline Pose pose_in(const Lanes* lanes, int i) noexcept nogil:
    return pose_at(lanes.pose[0][i], lanes.pose[1][i], lanes.pose[2][i])


cdef inline Vec axis_in(const Lanes* lanes, int i) noexcept nogil:
    return vec(lanes.cosine[i], lanes.sine[i])


cdef inline Frame frame_in(const Lanes* lanes, int kind, int i) noexcept nogil:
    if kind == RECT:
        return rect_frame(fields_in(lanes, i))
    return obb_frame(fields_in(lanes, i), axis_in(lanes, i))


cdef inline Vec vertex_in(const Lanes* lanes, int vertex, int i) noexcept nogil:
    return vec(lanes.x[vertex][i], lanes.y[vertex][i])


cdef inline int after(const Lanes* lanes, int vertex) noexcept nogil:
    return vertex + 1 if vertex + 1 < lanes.source.vertex_count else 0


cdef inline int groups_in(const Lanes* lanes) noexcept nogil:
    return (lanes.source.vertex_count + GROUP - 1) // GROUP


cdef inline Box bounds_in(const Lanes* lanes, int i) noexcept nogil:
    return box(lanes.bound[0][i], lanes.bound[1][i], lanes.bound[2][i], lanes.bound[3][i])


cdef inline void set_vertex(Lanes* lanes, int vertex, int i, Vec v) noexcept nogil:
    lanes.x[vertex][i] = v.x
    lanes.y[vertex][i] = v.y


cdef inline void set_bounds(Lanes* lanes, int i, Box b) noexcept nogil:
    lanes.bound[0][i] = b.min_x
    lanes.bound[1][i] = b.min_y
    lanes.bound[2][i] = b.max_x
    lanes.bound[3][i] = b.max_y
