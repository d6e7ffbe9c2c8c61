# Which of a compound's parts have a radius. The measures pick their method by it.

from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport load_pointer
from collide._engine.shape.build cimport part_at
from collide._engine.shape.frames cimport unposed
from collide._engine.shape.geom cimport Geom, caches_of, publish
from collide._engine.shape.kind cimport COMPOUND, is_disc_kind


cdef struct RoundParts:
    int with_radius
    int discs  # circles and points


cdef inline const RoundParts* round_parts_of(const Geom* compound) except NULL nogil:
    compound = unposed(compound)
    cdef void* slot = &caches_of(compound).round_parts
    cdef RoundParts counts = RoundParts(0, 0)
    cdef RoundParts* kept
    cdef const Geom* part
    cdef int i
    if load_pointer(slot) == NULL:
        for i in range(compound.count):
            part = part_at(compound, i)
            counts.with_radius += part.radius > 0
            counts.discs += is_disc_kind(part.kind)
        kept = <RoundParts*>allocate(1, sizeof(RoundParts))
        kept[0] = counts
        publish(slot, kept)
    return <RoundParts*>load_pointer(slot)


cdef inline int has_round_part(const Geom* g) except -1 nogil:
    return round_parts_of(g).with_radius > 0 if g.kind == COMPOUND else g.radius > 0
