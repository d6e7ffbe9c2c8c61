# Gives a compound that is made of discs alone the index of `index/disc_strips.pxd`.

from libc.stdlib cimport free

from collide._engine.base.memory cimport allocate, allocate_zeros
from collide._engine.base.platform cimport load_pointer
from collide._engine.index.disc_strips cimport Disc, DiscStrips, build_disc_strips
from collide._engine.shape.geom cimport Caches, Geom, caches_of, publish
from collide._engine.shape.items cimport has_few_items
from collide._engine.shape.kind cimport is_disc_kind


cdef inline int index_discs(const Geom* compound) except -1 nogil:
    """Publishes the compound's strips, which have no `starts` if some part is not a disc."""
    cdef Caches* caches = caches_of(compound)
    cdef int i
    for i in range(compound.count):
        if not is_disc_kind(compound.parts[i].kind):
            publish(&caches.disc_strips, allocate_zeros(1, sizeof(DiscStrips)))
            return 0
    cdef Disc* discs = <Disc*>allocate(compound.count, sizeof(Disc))
    try:
        for i in range(compound.count):
            discs[i] = Disc(compound.parts[i].fields.position, compound.parts[i].radius)
        publish(&caches.disc_strips, build_disc_strips(discs, compound.count, compound.box))
    finally:
        free(discs)
    return 0


cdef inline const DiscStrips* built_disc_strips(const Geom* g) noexcept nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    return <DiscStrips*>load_pointer(&caches.disc_strips) if caches != NULL else NULL


cdef inline const DiscStrips* disc_strips_of(const Geom* g) noexcept nogil:
    """NULL until `index_discs`, and for any shape but a compound of discs."""
    cdef const DiscStrips* discs = built_disc_strips(g) if g.parts != NULL else NULL
    return discs if discs != NULL and discs.starts != NULL else NULL


cdef inline int expect_edges(const Geom* g) except -1 nogil:
    if g.parts != NULL and not has_few_items(g) and built_disc_strips(g) == NULL:
        index_discs(g)
    return 0
