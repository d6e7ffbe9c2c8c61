# Heap memory without the GIL. Running out is a MemoryError.

from libc.stdint cimport int64_t
from libc.stdlib cimport calloc, malloc, realloc
from libc.string cimport memcpy

from collide._engine.base.platform cimport add_atomically, prefer_huge_pages


cdef enum:
    CACHE_LINE = 64


cdef extern from * nogil:
    """
    static int is_rationed = 0;
    static int64_t ration = 0;
    """
    # Tests make one allocation fail on purpose, to show that every caller cleans up after it.
    bint is_rationed
    int64_t ration


cdef struct Buffer:
    # A growing array. Start one with `new_buffer`, and free `items` when done.
    void* items
    Py_ssize_t count
    Py_ssize_t capacity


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


cdef inline int64_t swap_ration(bint rationed, int64_t count) noexcept nogil:
    global is_rationed, ration
    cdef int64_t left = ration
    is_rationed, ration = rationed, count
    return left


cdef inline bint may_allocate(size_t count, size_t size) noexcept nogil:
    return count < <size_t>-2 // size and not (is_rationed and add_atomically(&ration, -1) == -1)


cdef inline int out_of_memory(size_t count, size_t size) except -1 with gil:
    raise MemoryError(f"cannot allocate {int(count) * int(size):,} bytes")


cdef inline void* allocate(size_t count, size_t size) except NULL nogil:
    cdef void* block = malloc(count * size + 1) if may_allocate(count, size) else NULL
    if block == NULL:
        out_of_memory(count, size)
    if count * size >= 1 << 22:
        prefer_huge_pages(block, count * size)
    return block


cdef inline void* allocate_zeros(size_t count, size_t size) except NULL nogil:
    cdef void* block = calloc(count + 1, size) if may_allocate(count, size) else NULL
    if block == NULL:
        out_of_memory(count, size)
    return block


cdef inline int grow(Buffer* buffer, Py_ssize_t capacity, size_t size) except -1 nogil:
    """Makes room for at least `capacity` items. On failure the buffer is as it was."""
    capacity = max(capacity, 2 * buffer.capacity, 16)
    cdef void* block = (realloc(buffer.items, capacity * size) if may_allocate(capacity, size)
                        else NULL)
    if block == NULL:
        out_of_memory(capacity, size)
    buffer.items = block
    buffer.capacity = capacity
    return 0


cdef inline int reserve(Buffer* buffer, Py_ssize_t count, size_t size) except -1 nogil:
    """Makes room for `count` items in all."""
    return grow(buffer, count, size) if count > buffer.capacity else 0


cdef inline int copy_buffer(Buffer* copy, const Buffer* buffer, size_t size) except -1 nogil:
    """Appends its items to the copy."""
    if buffer.count:
        memcpy(append(copy, buffer.count, size), buffer.items, buffer.count * size)
    return 0
