from collide._kernels.pieces.mesh cimport Mesh


cdef int flip_to_delaunay(Mesh* mesh) except -1 nogil
