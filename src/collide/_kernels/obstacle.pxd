from libc.stdlib cimport free

from collide._geom.memory cimport Buffer, append, new_buffer
from collide._geom.vec cimport Vec, right_of, unit
from collide._kernels.geom cimport Geom


cdef struct Side:
    Vec start
    Vec along
    Vec normal  # outward, of length one


cdef struct Obstacle:
    # The moves of a convex mover at which it meets a convex fixed shape: their Minkowski
    # difference. It is the convex ring of sides, counter-clockwise, grown by the radius.
    Side* sides
    int count
    double radius
    double tolerance
    bint has_normals


cdef struct Separation:
    double gap  # negative inside
    Vec normal  # the way out


cdef struct Room:
    # Memory for the sides of one obstacle at a time.
    Side few[32]
    Buffer more


cdef Obstacle obstacle_for(const Geom* fixed, const Geom* mover, Side* sides) noexcept nogil
cdef Obstacle bare_obstacle(const Geom* fixed, const Geom* mover, Side* sides) noexcept nogil
cdef void add_normals(Obstacle* obstacle) noexcept nogil
cdef Separation separation(const Obstacle* obstacle, Vec move) noexcept nogil


cdef inline Vec normal_of(const Obstacle* obstacle, int i) noexcept nogil:
    cdef const Side* side = obstacle.sides + i
    return side.normal if obstacle.has_normals else unit(right_of(side.along))


cdef inline int side_after(const Obstacle* obstacle, int i) noexcept nogil:
    return i + 1 if i + 1 < obstacle.count else 0


cdef inline void open_room(Room* room) noexcept nogil:
    room.more = new_buffer()


cdef inline void close_room(Room* room) noexcept nogil:
    if room.more.items != NULL:
        free(room.more.items)


cdef inline Side* sides_in(Room* room, const Geom* a, const Geom* b) except NULL nogil:
    if a.count + b.count <= 32:
        return room.few
    room.more.count = 0
    return <Side*>append(&room.more, a.count + b.count, sizeof(Side))
