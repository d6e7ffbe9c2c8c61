# Where a broad phase puts the pairs whose boxes meet, and the scan that finds them.

from libc.string cimport memcpy

from collide._geom.platform cimport floats_at_least, floats_at_most
from collide._geom.vec cimport Box


cdef enum:
    SINK_SIZE = 1024
    SCAN_WIDTH = 8


cdef struct Sink:
    int count
    int items[2][SINK_SIZE + 2 * SCAN_WIDTH]  # a pair's item on each side
    const int* names[2]  # unless NULL, `items` holds places in these lists of items
    int (*flush)(Sink*) except -1 nogil  # takes the pairs, and sets `count` to zero


cdef inline int add_pair(Sink* sink, int first, int second) except -1 nogil:
    sink.items[0][sink.count], sink.items[1][sink.count] = first, second
    sink.count += 1
    return sink.flush(sink) if sink.count >= SINK_SIZE else 0


cdef struct Columns:
    # Boxes as floats, with SCAN_WIDTH spare at the end. Rounding keeps numbers in order, so boxes
    # that meet as doubles still meet as floats.
    float* min_x
    float* min_y
    float* max_x
    float* max_y
    int* item


cdef inline size_t columns_size(Py_ssize_t count) noexcept nogil:
    return 5 * 4 * (count + SCAN_WIDTH)


cdef inline Columns columns_at(void* memory, Py_ssize_t count) noexcept nogil:
    cdef Columns columns
    cdef Py_ssize_t stride = count + SCAN_WIDTH
    columns.min_x = <float*>memory
    columns.min_y, columns.max_x = columns.min_x + stride, columns.min_x + 2 * stride
    columns.max_y, columns.item = columns.min_x + 3 * stride, <int*>(columns.min_x + 4 * stride)
    return columns


cdef inline void set_column_box(const Columns* columns, int at, Box b) noexcept nogil:
    columns.min_x[at], columns.min_y[at] = <float>b.min_x, <float>b.min_y
    columns.max_x[at], columns.max_y[at] = <float>b.max_x, <float>b.max_y


cdef struct Seeker:
    # One box that looks for others.
    float min_x
    float min_y
    float max_x
    float max_y
    int place
    int side


cdef inline Seeker seeker_at(const Columns* columns, int at, int side) noexcept nogil:
    cdef Seeker seeker
    seeker.min_x, seeker.min_y = columns.min_x[at], columns.min_y[at]
    seeker.max_x, seeker.max_y = columns.max_x[at], columns.max_y[at]
    seeker.place, seeker.side = at, side
    return seeker


cdef inline int lanes_meeting(const Columns* columns, int at, Seeker seeker) noexcept nogil:
    return (floats_at_most(columns.min_x + at, seeker.max_x)
            & floats_at_least(columns.max_x + at, seeker.min_x)
            & floats_at_most(columns.min_y + at, seeker.max_y)
            & floats_at_least(columns.max_y + at, seeker.min_y))


cdef extern from * nogil:
    """
    static const int SET_LANES[16][4] = {
        {0}, {0}, {1}, {0, 1}, {2}, {0, 2}, {1, 2}, {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    """
    const int SET_LANES[16][4]


cdef inline int list_lanes(int* out, int start, int lanes) noexcept nogil:
    """Writes the places of the lanes in a mask, padded to four, and returns how many they are."""
    cdef int places[4]
    cdef int k
    for k in range(4):
        places[k] = start + SET_LANES[lanes][k]
    memcpy(out, places, sizeof(places))
    return (0x4332322132212110ULL >> 4 * lanes) & 15  # a table of each mask's number of bits


cdef inline int scan(const Columns* columns, int start, int stop, Seeker seeker,
                     Sink* sink) except -1 nogil:
    """Most ranges fit one step, and a step has no branch that depends on the boxes."""
    cdef int lanes, count, half, lane
    while True:
        lanes = lanes_meeting(columns, start, seeker) | lanes_meeting(
            columns, start + 4, seeker) << 4
        lanes &= (1 << min(stop - start, <int>SCAN_WIDTH)) - 1
        count = sink.count
        for lane in range(SCAN_WIDTH):
            sink.items[seeker.side][count + lane] = seeker.place
        for half in range(2):
            count += list_lanes(&sink.items[1 - seeker.side][count], start + 4 * half,
                                lanes >> 4 * half & 15)
        sink.count = count
        if sink.count >= SINK_SIZE:
            sink.flush(sink)
        start += SCAN_WIDTH
        if start >= stop:
            return 0
