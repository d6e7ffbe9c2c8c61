# Blocks of memory with several owners, who may be on different threads.
#
# A block that is shared is never changed. An owner who wants to change it takes a copy first, which
# is known as copy on write.

from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport add_atomically, load_count, lower_count


cdef struct Shared:
    # The first member of such a block.
    int64_t owners
    void (*empty)(Shared*) noexcept nogil  # releases what the block holds, before it is freed


cdef inline void* new_shared(size_t size, void (*empty)(Shared*) noexcept nogil) except NULL nogil:
    """A block of zeros with one owner."""
    cdef Shared* block = <Shared*>memset(allocate(1, size), 0, size)
    block.owners, block.empty = 1, empty
    return block


cdef inline bint has_other_owners(const Shared* block) noexcept nogil:
    return load_count(<int64_t*>&block.owners) > 1


cdef inline void add_owner(Shared* block) noexcept nogil:
    if block != NULL:
        add_atomically(&block.owners, 1)


cdef inline void drop_owner(Shared* block) noexcept nogil:
    if block != NULL and lower_count(&block.owners) == 0:
        block.empty(block)
        free(block)
