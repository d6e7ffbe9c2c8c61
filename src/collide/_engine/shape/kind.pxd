# The kinds of shape, and the families that they fall into. Nothing depends on their order.

cdef enum Kind:
    POINT
    CIRCLE
    RECT
    ORIENTED_BOX  # `OBB` in Python
    SEGMENT
    CAPSULE
    POLYGON
    POLYLINE
    GRID
    COMPOUND


cdef inline bint is_disc_kind(int kind) noexcept nogil:
    """One vertex, and a radius that may be zero."""
    return kind == POINT or kind == CIRCLE


cdef inline bint is_box_kind(int kind) noexcept nogil:
    return kind == RECT or kind == ORIENTED_BOX


cdef inline bint is_line_kind(int kind) noexcept nogil:
    """Two vertices, and a radius that may be zero."""
    return kind == SEGMENT or kind == CAPSULE


cdef inline bint is_primitive(int kind) noexcept nogil:
    """A primitive is a few numbers, and owns no memory."""
    return is_disc_kind(kind) or is_box_kind(kind) or is_line_kind(kind)


cdef inline bint has_closed_form(int kind) noexcept nogil:
    """Whether `overlap/filters.pxd` can test it against any other such kind."""
    return is_disc_kind(kind) or is_box_kind(kind)


cdef inline int complexity(int kind) noexcept nogil:
    """A symmetric query puts the simpler shape first, which halves the cases to handle."""
    if kind == POINT:
        return 0
    if kind == CIRCLE:
        return 1
    if kind == RECT:
        return 2
    if kind == ORIENTED_BOX:
        return 3
    if kind == SEGMENT:
        return 4
    if kind == CAPSULE:
        return 5
    if kind == POLYGON:
        return 6
    if kind == POLYLINE:
        return 7
    if kind == GRID:
        return 8
    return 9
