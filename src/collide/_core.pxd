from collide._kernels.overlap cimport Rule


cdef int read_rule(object touching, object margin, Rule* rule) except -1
cdef object hits_of(object a, object b, Rule rule, object workers)
