from collide._kernels.overlap cimport Rule
from collide._loops.rows cimport PairTest, Screen


cdef int read_rule(object touching, object margin, Rule* rule) except -1
cdef object hits_of(object a, object b, Rule rule, object workers)
cdef object test_rows(PairTest test, Screen screen, object a, object b, object workers)
