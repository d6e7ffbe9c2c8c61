# Heap memory without the GIL. Running out is a MemoryError.

cdef enum:
    CACHE_LINE = 64


cdef struct Buffer:
    # A growing array. Start one with `new_buffer`, and free `items` when done.
    void* items
    Py_ssize_t count
    Py_ssize_t capacity


cdef void* allocate(size_t count, size_t size) except NULL nogil
cdef void* allocate_zeros(size_t count, size_t size) except NULL nogil
cdef int grow(Buffer* buffer, Py_ssize_t capacity, size_t size) except -1 nogil


cdef inline void* aligned(void* block) noexcept nogil:
    """The first cache line in a block. A vector that straddles two lines is twice as slow."""
    return <char*>block + (0 - <size_t>block) % CACHE_LINE


cdef inline Buffer new_buffer() noexcept nogil:
    cdef Buffer buffer
    buffer.items = NULL
    buffer.count = 0
    buffer.capacity = 0
    return buffer


cdef inline void* append(Buffer* buffer, Py_ssize_t count, size_t size) except NULL nogil:
    """Adds `count` unset items of `size` bytes, and returns the first. The others may move."""
    if buffer.count + count > buffer.capacity or buffer.items == NULL:
        grow(buffer, buffer.count + count, size)
    buffer.count += count
    return <char*>buffer.items + (buffer.count - count) * size
