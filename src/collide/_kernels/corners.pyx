"""The normal of an impact of corner on corner, where several are possible.

At a seam, one of the sides that meet there is buried in the next tile, and a shape that slid along
it would catch. Of the sides that are in the open, the one that hinders the motion least is taken,
so that a box on a floor goes up a ramp.
"""

from libc.math cimport INFINITY, fabs
from libc.stdlib cimport free

from collide._geom.memory cimport Buffer, allocate
from collide._geom.vec cimport Vec, advanced, dot, greater, left_of, minus
from collide._kernels.obstacle cimport Obstacle, Room, Side, obstacle_for, separation, sides_in


cdef enum:
    # In tolerances.
    NEAR = 4  # what is this close to the mover touches it
    STRIDE = 1024  # a side is tried this far along from the corner,
    LIFT = 16  # and this far above it


cdef struct Corner:
    Vec move
    Obstacle* obstacles
    Py_ssize_t count
    double tolerance


cdef int keep_touching(Buffer* meetings, Vec move, Room* room) except -1 nogil:
    """Returns how many sides the obstacles of those that are kept can have."""
    cdef Meeting* items = <Meeting*>meetings.items
    cdef Obstacle obstacle
    cdef Py_ssize_t kept = 0, i
    cdef int sides = 0
    for i in range(meetings.count):
        obstacle = obstacle_for(items[i].target, items[i].mover,
                                sides_in(room, items[i].mover, items[i].target))
        if separation(&obstacle, move).gap <= NEAR * obstacle.tolerance:
            sides += items[i].mover.count + items[i].target.count
            items[kept] = items[i]
            kept += 1
    meetings.count = kept
    return sides


cdef bint is_open(const Corner* corner, const Side* side, double way) noexcept nogil:
    """Whether the side goes on from the corner that way, in the open."""
    cdef Vec along = left_of(side.normal)
    cdef Vec trial = advanced(corner.move, along, way * STRIDE * corner.tolerance)
    cdef Py_ssize_t i
    if not 0 < dot(minus(trial, side.start), along) < dot(side.along, along):
        return False
    trial = advanced(trial, side.normal, LIFT * corner.tolerance)
    for i in range(corner.count):
        if separation(corner.obstacles + i, trial).gap < 0:
            return False
    return True


cdef void choose_side(const Corner* corner, Vec forward, Vec* normal) noexcept nogil:
    cdef double least = INFINITY, closing, height
    cdef const Side* side
    cdef Py_ssize_t i
    cdef int k
    for i in range(corner.count):
        for k in range(corner.obstacles[i].count):
            side = corner.obstacles[i].sides + k
            closing = -dot(side.normal, forward)
            height = dot(minus(corner.move, side.start), side.normal) - corner.obstacles[i].radius
            # Ties go by the normal, so that the order of the search does not show.
            if closing > 1e-9 and fabs(height) <= NEAR * corner.tolerance and (
                    closing < least or closing == least and (
                        side.normal.y > normal.y
                        or side.normal.y == normal.y and side.normal.x > normal.x)) and (
                    is_open(corner, side, 1) or is_open(corner, side, -1)):
                least, normal[0] = closing, side.normal


cdef int settle_normal(Buffer* meetings, Vec move, Vec forward, Room* room,
                       Vec* normal) except -1 nogil:
    """For the mover after that move. It leaves the normal as it is if no side will do."""
    cdef int side_count = keep_touching(meetings, move, room)
    cdef const Meeting* items = <Meeting*>meetings.items
    cdef Corner corner
    cdef Py_ssize_t i
    corner.move, corner.count, corner.tolerance = move, meetings.count, 0
    corner.obstacles = <Obstacle*>allocate(
        1, corner.count * sizeof(Obstacle) + (side_count + 1) * sizeof(Side))
    cdef Side* sides = <Side*>(corner.obstacles + corner.count)
    for i in range(corner.count):
        corner.obstacles[i] = obstacle_for(items[i].target, items[i].mover, sides)
        corner.tolerance = greater(corner.tolerance, corner.obstacles[i].tolerance)
        sides += items[i].mover.count + items[i].target.count
    choose_side(&corner, forward, normal)
    free(corner.obstacles)
    return 0
