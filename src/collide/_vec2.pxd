cdef class Vec2:
    cdef public double x
    cdef public double y
