from collide._geom.vec cimport boxes_meet, vec
from collide._kernels.filters cimport Estimate, circles_gap, is_sure
from collide._kernels.geom cimport CIRCLE, RECT, Geom


cdef struct Rule:
    # What counts as a hit.
    bint touching
    double margin


cdef int hits(const Geom* a, const Geom* b, Rule rule) except -1 nogil


cdef inline Rule rule_of(bint touching, double margin) noexcept nogil:
    cdef Rule rule
    rule.touching, rule.margin = touching, margin
    return rule


cdef inline int meets(const Geom* a, const Geom* b) except -1 nogil:
    """`hits` under the default rule, with the cheapest answers inline."""
    cdef Estimate gap
    if a.kind <= CIRCLE and b.kind <= CIRCLE:
        gap = circles_gap(vec(a.fields.x, a.fields.y), vec(b.fields.x, b.fields.y),
                          a.radius + b.radius)
        if is_sure(gap):
            return gap.gap < 0
    elif a.kind == RECT and b.kind == RECT:
        return boxes_meet(a.box, b.box)
    return hits(a, b, rule_of(True, 0))
