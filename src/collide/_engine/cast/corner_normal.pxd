# The normal of an impact of corner on corner, where several are possible.
#
# At a seam, one of the sides that meet there is buried in the next tile, and a shape that slid
# along it would catch. Of the sides that are in the open, the one that hinders the motion least is
# taken, so that a box on a floor goes up a ramp.

from libc.math cimport INFINITY, fabs
from libc.stdlib cimport free

from collide._engine.base.memory cimport Buffer, allocate
from collide._engine.base.vec cimport Vec, advanced, dot, greater, left_of, minus
from collide._engine.contact.minkowski cimport (
    Minkowski, Scratch, Side, minkowski_difference, separation, sides_in,
)
from collide._engine.shape.geom cimport Geom


cdef struct PiecePair:
    # Two convex pieces that touch somewhere along a sweep.
    const Geom* mover
    const Geom* target


cdef enum:
    # In tolerances.
    NEAR = 4  # what is this close to the mover touches it
    STRIDE = 1024  # a side is tried this far along from the corner,
    LIFT = 16  # and this far above it


cdef struct Corner:
    Vec move
    Minkowski* differences
    Py_ssize_t count
    double tolerance


cdef inline int keep_touching(Buffer* meetings, Vec move, Scratch* scratch) except -1 nogil:
    """Returns how many sides the obstacles of those that are kept can have."""
    cdef PiecePair* items = <PiecePair*>meetings.items
    cdef Minkowski minkowski
    cdef Py_ssize_t kept = 0, i
    cdef int sides = 0
    for i in range(meetings.count):
        minkowski = minkowski_difference(items[i].target, items[i].mover,
                                         sides_in(scratch, items[i].mover, items[i].target))
        if separation(&minkowski, move).gap <= NEAR * minkowski.tolerance:
            sides += items[i].mover.count + items[i].target.count
            items[kept] = items[i]
            kept += 1
    meetings.count = kept
    return sides


cdef inline bint is_open(const Corner* corner, const Side* side, double way) noexcept nogil:
    """Whether the side goes on from the corner that way, in the open."""
    cdef Vec along = left_of(side.normal)
    cdef Vec trial = advanced(corner.move, along, way * STRIDE * corner.tolerance)
    cdef Py_ssize_t i
    if not 0 < dot(minus(trial, side.start), along) < dot(side.along, along):
        return False
    trial = advanced(trial, side.normal, LIFT * corner.tolerance)
    for i in range(corner.count):
        if separation(corner.differences + i, trial).gap < 0:
            return False
    return True


cdef inline void choose_side(const Corner* corner, Vec forward, Vec* normal) noexcept nogil:
    cdef double least = INFINITY, closing, height
    cdef const Side* side
    cdef Py_ssize_t i
    cdef int k
    for i in range(corner.count):
        for k in range(corner.differences[i].count):
            side = corner.differences[i].sides + k
            closing = -dot(side.normal, forward)
            height = dot(minus(corner.move, side.start), side.normal) - corner.differences[i].radius
            # Ties go by the normal, so that the order of the search does not show.
            if closing > 1e-9 and fabs(height) <= NEAR * corner.tolerance and (
                    closing < least or closing == least and (
                        side.normal.y > normal.y
                        or side.normal.y == normal.y and side.normal.x > normal.x)) and (
                    is_open(corner, side, 1) or is_open(corner, side, -1)):
                least, normal[0] = closing, side.normal


cdef inline int settle_normal(Buffer* meetings, Vec move, Vec forward, Scratch* scratch,
                              Vec* normal) except -1 nogil:
    """For the mover after that move. It leaves the normal as it is if no side will do."""
    cdef int side_count = keep_touching(meetings, move, scratch)
    cdef const PiecePair* items = <PiecePair*>meetings.items
    cdef Corner corner
    cdef Py_ssize_t i
    corner.move, corner.count, corner.tolerance = move, meetings.count, 0
    corner.differences = <Minkowski*>allocate(
        1, corner.count * sizeof(Minkowski) + (side_count + 1) * sizeof(Side))
    cdef Side* sides = <Side*>(corner.differences + corner.count)
    for i in range(corner.count):
        corner.differences[i] = minkowski_difference(items[i].target, items[i].mover, sides)
        corner.tolerance = greater(corner.tolerance, corner.differences[i].tolerance)
        sides += items[i].mover.count + items[i].target.count
    choose_side(&corner, forward, normal)
    free(corner.differences)
    return 0
