# The options of `intersects`, which every overlap query shares.

cdef struct Rule:
    # What counts as a hit.
    bint touching
    double margin


cdef inline Rule rule_of(bint touching, double margin) noexcept nogil:
    cdef Rule rule
    rule.touching, rule.margin = touching, margin
    return rule
