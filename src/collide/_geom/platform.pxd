from libc.stdint cimport int64_t


cdef extern from "platform.h" nogil:
    void* load_pointer(void* slot)
    bint publish_pointer(void* slot, void* value)
    int64_t add_atomically(int64_t* slot, int64_t amount)
    void prefetch(const void* address)
    void prefer_huge_pages(void* block, size_t size)
    int doubles_at_most(const double* lanes, double x)
    int doubles_at_least(const double* lanes, double x)
    int floats_at_most(const float* lanes, float x)
    int floats_at_least(const float* lanes, float x)
    bint cpu_has_avx2()
