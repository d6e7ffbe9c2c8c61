# Where a broad phase puts the pairs whose boxes meet, and the columns that it finds them in.

from collide._engine.base.aabb cimport AABB


cdef enum:
    PAIR_BUFFER_SIZE = 1024
    SCAN_WIDTH = 16  # how many boxes the widest instruction set compares at once


cdef struct PairBuffer:
    int count
    int items[2][PAIR_BUFFER_SIZE + 2 * SCAN_WIDTH]  # a pair's item on each side
    const int* names[2]  # unless NULL, `items` holds places in these lists of items
    int (*flush)(PairBuffer*) except -1 nogil  # takes the pairs, and sets `count` to zero


cdef inline int add_pair(PairBuffer* pairs, int first, int second) except -1 nogil:
    pairs.items[0][pairs.count], pairs.items[1][pairs.count] = first, second
    pairs.count += 1
    return pairs.flush(pairs) if pairs.count >= PAIR_BUFFER_SIZE else 0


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


cdef inline void set_column_box(const Columns* columns, int at, AABB b) noexcept nogil:
    columns.min_x[at], columns.min_y[at] = <float>b.min_x, <float>b.min_y
    columns.max_x[at], columns.max_y[at] = <float>b.max_x, <float>b.max_y
