from collide._kernels.pieces.mesh cimport Mesh
from collide._kernels.pieces.rings cimport Pieces


cdef int merge_faces(Mesh* mesh) except -1 nogil
cdef int add_faces(Mesh* mesh, Pieces* pieces) except -1 nogil
