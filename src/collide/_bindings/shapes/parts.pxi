# What outlines and compounds are made of: their vertices as Python values, and their parts.

cimport numpy as cnp

from collide._engine.base.constants cimport MAX_COMPOUND_VERTICES, MAX_PARTS
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec
from collide._engine.shape.build cimport (
    copy_geom, finish_compound, part_at, reserve_parts, vertex_total,
)
from collide._engine.shape.geom cimport Geom, part_count, vertex_at
from collide._engine.shape.kind cimport COMPOUND


cdef cnp.ndarray frozen_array(const Geom* g, int start, int count):
    """Some of a shape's vertices."""
    cdef cnp.npy_intp[2] dims = [count, 2]
    cdef cnp.ndarray array = cnp.PyArray_EMPTY(2, dims, cnp.NPY_DOUBLE, 0)
    cdef Vec* points = <Vec*>cnp.PyArray_DATA(array)
    cdef int i
    for i in range(count):
        points[i] = vertex_at(g, start + i)
    cnp.PyArray_CLEARFLAGS(array, cnp.NPY_ARRAY_WRITEABLE)
    return array


cdef tuple point_tuples(const Geom* g, int start, int count):
    cdef Vec point
    cdef int i
    listed = []
    for i in range(start, start + count):
        check_interrupt(4)
        point = vertex_at(g, i)
        listed.append((point.x, point.y))
    return tuple(listed)


cdef list ring_spans(const Geom* g):
    """The first vertex and the vertex count of each ring."""
    if g.following == NULL:
        return [(0, g.count)]
    return [(g.following[i], i + 1 - g.following[i]) for i in range(g.count) if g.following[i] <= i]


# A compound's geometry is flat. If any part is itself a compound, `nesting` remembers how:
# (depth, parts counted at every depth, flat parts, layout). The layout has None for a plain
# part, and a nesting for a compound; it is None itself if all parts are plain.

cdef tuple nesting_of(Shape shape):
    return (<Compound>shape).nesting if isinstance(shape, Compound) else None


cdef tuple nesting_for(list parts):
    layout = [(nesting_of(part) or (1, (<Shape>part).geom.count, (<Shape>part).geom.count, None))
              if (<Shape>part).geom.kind == COMPOUND else None for part in parts]
    inner = [nesting for nesting in layout if nesting is not None]
    if not inner:
        return None
    depth = 1 + max([nesting[0] for nesting in inner])
    if depth > MAX_NESTING:
        raise ValueError(f"parts: compounds are nested over the limit of {MAX_NESTING} deep")
    return (depth, len(parts) + sum([nesting[1] for nesting in inner]),
            len(parts) + sum([nesting[2] - 1 for nesting in inner]), tuple(layout))


cdef int check_vertex_total(long long total) except -1:
    if total > MAX_COMPOUND_VERTICES:
        raise ValueError(f"parts: over the limit of {MAX_COMPOUND_VERTICES:,} vertices")
    return 0


cdef int check_size(list parts, tuple nesting) except -1:
    cdef long long total = 0
    if (nesting[1] if nesting else len(parts)) > MAX_PARTS:
        raise ValueError(f"parts: over the limit of {MAX_PARTS:,} parts")
    for part in parts:
        total += vertex_total(&(<Shape>part).geom)
        check_vertex_total(total)
    return 0


cdef int set_parts(Geom* compound, list parts, tuple nesting) except -1:
    cdef const Geom* g
    cdef int filled = 0, part_number, i
    check_size(parts, nesting)
    reserve_parts(compound, nesting[2] if nesting else len(parts))
    for part_number in range(len(parts)):
        g = &(<Shape>parts[part_number]).geom
        for i in range(part_count(g)):
            copy_geom(compound.parts + filled, part_at(g, i) if g.kind == COMPOUND else g)
            compound.parts[filled].number = part_number
            filled += 1
    finish_compound(compound)
    return 0
