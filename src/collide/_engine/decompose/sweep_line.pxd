# The status structure of a plane sweep: the edges that the line cuts, from the bottom up.
#
# Each edge has a slot. The slots form a circular list, for finding neighbours, and a treap (Seidel
# and Aragon, 1996), for finding a point in logarithmic time. The caller says where each edge goes,
# so edges are never compared with each other.

from libc.stdint cimport uint32_t

from collide._engine.base.predicates cimport orient
from collide._engine.base.vec cimport Vec
from collide._engine.decompose.mesh cimport NONE


cdef enum:
    # A slot with no edge. It is the treap's root, and in the list it is both below and above all.
    SENTINEL = 0


cdef struct Slot:
    Vec start
    Vec end
    int end_point
    int edge
    bint filled_above  # this and the next two are for `triangulate` only
    int boundary    # the half-edge on the filled side; NONE for a doubled edge
    int newest  # if filled above: the half-edge that leaves the newest point of that front
    int below
    int above
    int next_vacant
    int parent
    int child[2]  # lower, upper


cdef struct SweepLine:
    Slot* slots
    int used
    int vacant  # the first of a list of removed slots


cdef inline void clear_line(SweepLine* line) noexcept nogil:
    cdef Slot* sentinel = line.slots + SENTINEL
    sentinel.filled_above = False
    sentinel.below = sentinel.above = SENTINEL
    sentinel.parent = sentinel.child[0] = sentinel.child[1] = NONE
    line.used = 1
    line.vacant = NONE


cdef inline double side_of_slot(const Slot* slot, Vec p) noexcept nogil:
    """Positive above the slot's edge."""
    return orient(slot.start, slot.end, p)


cdef inline bint reaches(const Slot* slots, int slot, int point, Vec p) noexcept nogil:
    """Whether the edge ends at, or runs through, the point where the line is. p is its place."""
    return slot != SENTINEL and (slots[slot].end_point == point
                                 or side_of_slot(slots + slot, p) == 0)


cdef inline bint will_cross(const Slot* slots, int lower, int upper) noexcept nogil:
    """Whether two neighbours are in the other order by the time that one of them ends."""
    if lower == SENTINEL or upper == SENTINEL or slots[lower].end_point == slots[upper].end_point:
        return False
    if slots[lower].end_point < slots[upper].end_point:
        return side_of_slot(slots + upper, slots[lower].end) > 0
    return side_of_slot(slots + lower, slots[upper].end) < 0


cdef inline int slot_under(const SweepLine* line, Vec p) noexcept nogil:
    """The highest slot that passes strictly below p."""
    cdef int found = SENTINEL, at = line.slots[SENTINEL].child[1]
    cdef bint is_under
    while at != NONE:
        is_under = side_of_slot(line.slots + at, p) > 0
        found = at if is_under else found
        at = line.slots[at].child[is_under]
    return found


cdef inline uint32_t treap_priority(uint32_t slot) noexcept nogil:
    """A hash stands in for the treap's random numbers. The lowest, the sentinel's zero, is on top.
    """
    slot *= 0x9E3779B1U
    return (slot ^ (slot >> 15)) * 0x85EBCA6BU


cdef inline void set_child(Slot* slots, int parent, int side, int child) noexcept nogil:
    slots[parent].child[side] = child
    if child != NONE:
        slots[child].parent = parent


cdef inline void replace_child(Slot* slots, int old, int replacement) noexcept nogil:
    cdef int parent = slots[old].parent
    set_child(slots, parent, slots[parent].child[1] == old, replacement)


cdef inline void rotate_up(Slot* slots, int slot) noexcept nogil:
    cdef int parent = slots[slot].parent
    cdef int side = slots[parent].child[1] == slot
    replace_child(slots, parent, slot)
    set_child(slots, parent, side, slots[slot].child[1 - side])
    set_child(slots, slot, 1 - side, parent)


cdef inline int insert_above(SweepLine* line, int below) noexcept nogil:
    cdef Slot* slots = line.slots
    cdef int slot = line.vacant, above = slots[below].above
    if slot == NONE:
        slot = line.used
        line.used += 1
    else:
        line.vacant = slots[slot].next_vacant
    slots[slot].below = below
    slots[slot].above = above
    slots[below].above = slots[above].below = slot
    slots[slot].child[0] = slots[slot].child[1] = NONE
    if slots[below].child[1] == NONE:
        set_child(slots, below, 1, slot)
    else:
        set_child(slots, above, 0, slot)
    while treap_priority(slot) < treap_priority(slots[slot].parent):
        rotate_up(slots, slot)
    return slot


cdef inline void remove_line_slot(SweepLine* line, int slot) noexcept nogil:
    cdef Slot* slots = line.slots
    cdef int* child = slots[slot].child
    while child[0] != NONE and child[1] != NONE:
        rotate_up(slots, child[treap_priority(child[1]) < treap_priority(child[0])])
    replace_child(slots, slot, child[child[0] == NONE])
    slots[slots[slot].below].above = slots[slot].above
    slots[slots[slot].above].below = slots[slot].below
    slots[slot].next_vacant = line.vacant
    line.vacant = slot
