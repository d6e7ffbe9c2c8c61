# Declares what platform.h offers.

from libc.stdint cimport int64_t, uint64_t


cdef extern from "platform.h" nogil:
    const bint COLLIDE_CHECKS
    void require(bint condition, const char* promise)

    void* load_pointer(void* slot)
    bint publish_pointer(void* slot, void* value)
    int64_t add_atomically(int64_t* slot, int64_t amount)
    int64_t raise_count(int64_t* slot)
    int64_t lower_count(int64_t* slot)
    int64_t load_count(int64_t* slot)
    int lowest_bit(uint64_t mask)
    void prefetch(const void* address)
    void prefer_huge_pages(void* block, size_t size)

    ctypedef struct CacheLine:
        pass
    ctypedef struct Quad:
        pass
    Quad quad_at(const double* block)
    Quad quad_of(double x)
    Quad quad_add(Quad a, Quad b)
    Quad quad_sub(Quad a, Quad b)
    Quad quad_mul(Quad a, Quad b)
    Quad quad_min(Quad a, Quad b)
    Quad quad_max(Quad a, Quad b)
    int quad_at_most(Quad a, Quad b)
    void store_quad(double* block, Quad q)

    int cpu_level()
