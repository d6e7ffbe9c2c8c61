# Turns the sweep's slivers into a constrained Delaunay triangulation, by Lawson's flips (1977).
#
# A diagonal is flipped if the two angles that face it sum to more than a half turn. Each flip makes
# the smallest of the six angles larger, so the process ends. Boundary edges are never flipped.
# Compact triangles merge into compact pieces, whose bounding boxes prune well.

from libc.math cimport fabs
from libc.stdlib cimport free

from collide._engine.base.constants cimport EPSILON, FLIPS_PER_EDGE
from collide._engine.base.memory cimport allocate
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, cross, dot, minus
from collide._engine.decompose.mesh cimport (
    NONE, Mesh, half_end, half_start, is_diagonal, link, next_half, origin_of, previous_half,
)


cdef enum:
    NOT_QUEUED = -2


cdef struct FlipQueue:
    # Diagonals to test, as a list of pairs. Oldest first spreads the flips over the whole mesh.
    int* next
    int first
    int last


cdef inline int flip_to_delaunay(Mesh* mesh) except -1 nogil:
    cdef int pair_count = mesh.half_count // 2, pair, half
    cdef long long flips_left = <long long>FLIPS_PER_EDGE * pair_count
    cdef FlipQueue queue
    queue.next = <int*>allocate(pair_count, sizeof(int))
    queue.first = queue.last = NONE
    try:
        for pair in range(pair_count):
            check_interrupt(1)
            queue.next[pair] = NOT_QUEUED
            enqueue(&queue, mesh, 2 * pair)
        while queue.first != NONE and flips_left:
            check_interrupt(1)
            half = dequeue(&queue)
            if should_flip(mesh, half):
                flip(mesh, half)
                flips_left -= 1
                enqueue(&queue, mesh, next_half(mesh, half))
                enqueue(&queue, mesh, previous_half(mesh, half))
                enqueue(&queue, mesh, next_half(mesh, half ^ 1))
                enqueue(&queue, mesh, previous_half(mesh, half ^ 1))
    finally:
        free(queue.next)
    return 0


cdef inline void enqueue(FlipQueue* queue, const Mesh* mesh, int half) noexcept nogil:
    cdef int pair = half >> 1
    if queue.next[pair] != NOT_QUEUED or not is_diagonal(mesh, half):
        return
    if queue.first == NONE:
        queue.first = pair
    else:
        queue.next[queue.last] = pair
    queue.next[pair] = NONE
    queue.last = pair


cdef inline int dequeue(FlipQueue* queue) noexcept nogil:
    cdef int pair = queue.first
    queue.first = queue.next[pair]
    queue.next[pair] = NOT_QUEUED
    return 2 * pair


cdef inline double taxicab(Vec v) noexcept nogil:
    return fabs(v.x) + fabs(v.y)


cdef inline bint should_flip(const Mesh* mesh, int half) noexcept nogil:
    """Whether the two angles that face a diagonal surely sum to more than a half turn.

    Then their quadrilateral is strictly convex, so the flip is safe without exact arithmetic.
    """
    cdef Vec a = half_start(mesh, half), b = half_end(mesh, half)
    cdef Vec left = half_start(mesh, previous_half(mesh, half)), right = half_start(
        mesh, previous_half(mesh, half ^ 1))
    cdef Vec p = minus(a, left), q = minus(b, left), r = minus(b, right), s = minus(a, right)
    cdef double sine_of_sum = cross(p, q) * dot(r, s) + dot(p, q) * cross(r, s)
    return sine_of_sum < -16 * EPSILON * (taxicab(p) * taxicab(q)) * (taxicab(r) * taxicab(s))


cdef inline void flip(Mesh* mesh, int half) noexcept nogil:
    cdef int twin = half ^ 1
    cdef int to_left = next_half(mesh, half), from_left = previous_half(mesh, half)
    cdef int to_right = next_half(mesh, twin), from_right = previous_half(mesh, twin)
    mesh.halves[half].origin = origin_of(mesh, from_right)
    mesh.halves[twin].origin = origin_of(mesh, from_left)
    link_triangle(mesh, half, from_left, to_right)
    link_triangle(mesh, twin, from_right, to_left)


cdef inline void link_triangle(Mesh* mesh, int first, int second, int third) noexcept nogil:
    link(mesh, first, second)
    link(mesh, second, third)
    link(mesh, third, first)
