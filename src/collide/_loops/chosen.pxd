from collide._loops.interface cimport Loops


cdef Loops loops
