"""Heap memory without the GIL. Running out is a MemoryError."""

from libc.stdint cimport int64_t
from libc.stdlib cimport calloc, malloc, realloc

from collide._geom.platform cimport add_atomically, prefer_huge_pages

cdef bint is_rationed = False
cdef int64_t ration = 0


def ration_allocations(count):
    """For tests: fails the allocation after the next `count`, or none for None.

    Returns what is left of the last ration, which is negative if it ran out.
    """
    global is_rationed, ration
    left, ration, is_rationed = ration, count or 0, count is not None
    return left


cdef inline bint may_allocate(size_t count, size_t size) noexcept nogil:
    return count < <size_t>-2 // size and not (is_rationed and add_atomically(&ration, -1) == -1)


cdef int out_of_memory(size_t count, size_t size) except -1 with gil:
    raise MemoryError(f"cannot allocate {int(count) * int(size):,} bytes")


cdef void* allocate(size_t count, size_t size) except NULL nogil:
    cdef void* block = malloc(count * size + 1) if may_allocate(count, size) else NULL
    if block == NULL:
        out_of_memory(count, size)
    if count * size >= 1 << 22:
        prefer_huge_pages(block, count * size)
    return block


cdef void* allocate_zeros(size_t count, size_t size) except NULL nogil:
    cdef void* block = calloc(count + 1, size) if may_allocate(count, size) else NULL
    if block == NULL:
        out_of_memory(count, size)
    return block


cdef int grow(Buffer* buffer, Py_ssize_t capacity, size_t size) except -1 nogil:
    """Makes room for at least `capacity` items. On failure the buffer is as it was."""
    capacity = max(capacity, 2 * buffer.capacity, 16)
    cdef void* block = (realloc(buffer.items, capacity * size) if may_allocate(capacity, size)
                        else NULL)
    if block == NULL:
        out_of_memory(capacity, size)
    buffer.items = block
    buffer.capacity = capacity
    return 0
