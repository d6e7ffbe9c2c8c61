from collide._geom.vec cimport Vec


cdef struct Reach:
    # A distance given as a sum, such as two radii and a margin. `total` is the rounded sum.
    double terms[3]
    double total


cdef double exact_cross(Vec a, Vec b, Vec c, Vec d) noexcept nogil
cdef int exact_point_gap(Vec p, Vec q, const Reach* reach) noexcept nogil
cdef int exact_line_gap(Vec p, Vec a, Vec b, const Reach* reach) noexcept nogil
cdef int compare_crossings(Vec p, Vec q, Vec a, Vec b, Vec c, Vec d) noexcept nogil
