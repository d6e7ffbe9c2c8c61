from collide._kernels.geom cimport Geom


cdef int read_form(int kind, object first, object second, Geom* spare,
                   const Geom** out) except -1
cdef object form_operand(int kind, object first, object second)
