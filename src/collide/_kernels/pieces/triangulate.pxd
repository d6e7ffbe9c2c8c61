from collide._kernels.pieces.mesh cimport Mesh
from collide._kernels.pieces.rings cimport Pieces, Rings


cdef int triangulate(Rings rings, Mesh* mesh, Pieces* pieces) except -1 nogil
