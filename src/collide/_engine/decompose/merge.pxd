# Merges triangles into convex pieces, by Hertel and Mehlhorn's method (1983).
#
# A diagonal is removed if the corners at both of its ends stay convex without it. A reflex vertex
# needs at most two diagonals, so this leaves at most four times the fewest pieces possible. The
# order of removal decides how near the fewest it comes: a diagonal that can serve a reflex vertex
# alone is tried last.

from libc.math cimport INFINITY
from libc.stdlib cimport free

from collide._engine.base.memory cimport allocate
from collide._engine.base.predicates cimport orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, cross, dot, lesser, minus, vec
from collide._engine.decompose.mesh cimport (
    NONE, Mesh, half_end, half_start, has_face, is_diagonal, link, next_half, previous_half,
)
from collide._engine.decompose.ordering cimport SortEntry, entry_of, sort_entries
from collide._engine.decompose.rings cimport Pieces, add_piece


cdef inline int merge_faces(Mesh* mesh) except -1 nogil:
    cdef int pair_count = mesh.half_count // 2, count, i
    cdef SortEntry* diagonals = <SortEntry*>allocate(2 * pair_count, sizeof(SortEntry))
    try:
        count = list_diagonals(mesh, diagonals)
        sort_entries(diagonals, diagonals + count, count, NULL)
        for i in range(count):
            check_interrupt(2)
            remove_if_needless(mesh, diagonals[i].item)
    finally:
        free(diagonals)
    return 0


cdef inline int list_diagonals(const Mesh* mesh, SortEntry* entries) except -1 nogil:
    """Keys them so that the least useful sort first, and among those the longest."""
    cdef int count = 0, half
    for half in range(0, mesh.half_count, 2):
        entries[half >> 1] = entry_of(vec(0, -squared_distance(half_start(mesh, half),
                                                               half_end(mesh, half))), half)
    for half in range(mesh.half_count):
        check_interrupt(1)
        if not has_face(mesh, half ^ 1):
            credit_diagonals(mesh, half, entries)
    for half in range(0, mesh.half_count, 2):
        entries[count] = entries[half >> 1]
        count += is_diagonal(mesh, half)
    return count


cdef inline double squared_distance(Vec a, Vec b) noexcept nogil:
    return dot(minus(a, b), minus(a, b))


cdef inline int next_spoke(const Mesh* mesh, int half) noexcept nogil:
    """The next half-edge counter-clockwise that leaves the same point."""
    return previous_half(mesh, half) ^ 1


cdef inline void credit_diagonals(const Mesh* mesh, int boundary,
                                  SortEntry* entries) noexcept nogil:
    """Credits each diagonal that is enough, alone, to divide the reflex corner a boundary edge
    leaves.
    """
    cdef int last = next_spoke(mesh, boundary), spoke = last
    while has_face(mesh, last):
        last = next_spoke(mesh, last)
    cdef Vec corner = half_start(mesh, boundary), along
    cdef Vec first_side = minus(half_end(mesh, boundary), corner)
    cdef Vec last_side = minus(half_end(mesh, last), corner)
    if cross(first_side, last_side) >= 0:
        return
    while spoke != last:
        along = minus(half_end(mesh, spoke), corner)
        entries[spoke >> 1].key.x += lesser(cross(first_side, along), cross(along, last_side)) >= 0
        spoke = next_spoke(mesh, spoke)


cdef inline bint start_needs(const Mesh* mesh, int half) noexcept nogil:
    """Whether the corner at a diagonal's tail would be reflex without it."""
    return orient(half_start(mesh, previous_half(mesh, half)), half_start(mesh, half),
                  half_end(mesh, next_half(mesh, half ^ 1))) < 0


cdef inline void remove_if_needless(Mesh* mesh, int half) noexcept nogil:
    if start_needs(mesh, half) or start_needs(mesh, half ^ 1):
        return
    link(mesh, previous_half(mesh, half), next_half(mesh, half ^ 1))
    link(mesh, previous_half(mesh, half ^ 1), next_half(mesh, half))
    mesh.halves[half].next = mesh.halves[half ^ 1].next = NONE


cdef inline int add_faces(Mesh* mesh, Pieces* pieces) except -1 nogil:
    """Moves every face out of the mesh."""
    cdef Vec* corners = <Vec*>allocate(mesh.half_count // 2, sizeof(Vec))
    cdef int half
    try:
        for half in range(mesh.half_count):
            check_interrupt(1)
            if has_face(mesh, half):
                add_within_cap(pieces, corners, take_face(mesh, half, corners))
    finally:
        free(corners)
    return 0


cdef inline int take_face(Mesh* mesh, int half, Vec* corners) noexcept nogil:
    """Lists a face's corners, without the straight ones, and returns their number."""
    cdef int count = 0, following
    while has_face(mesh, half):
        corners[count] = half_start(mesh, half)
        count += orient(half_start(mesh, previous_half(mesh, half)), half_start(mesh, half),
                        half_end(mesh, half)) != 0
        following = next_half(mesh, half)
        mesh.halves[half].next = NONE
        half = following
    return count


cdef inline int add_within_cap(Pieces* pieces, Vec* corners, int count) except -1 nogil:
    """Halves a convex piece until it fits, into the fewest parts. Overwrites the corners."""
    if pieces.max_vertices == 0 or count <= pieces.max_vertices:
        return add_piece(pieces, corners, count)
    # A cut shares out the piece's count - 2 triangles, of which a part holds max_vertices - 2.
    cdef long long parts = (count - 3) // (pieces.max_vertices - 2) + 1
    cdef int span = <int>((count - 2) * (parts // 2) // parts) + 1
    check_interrupt(count)
    rotate(corners, count, shortest_chord(corners, count, span))
    cdef Vec start = corners[0], end = corners[span]
    add_within_cap(pieces, corners, span + 1)
    corners[span - 1] = start
    corners[span] = end
    return add_within_cap(pieces, corners + span - 1, count - span + 1)


cdef inline int shortest_chord(const Vec* corners, int count, int span) noexcept nogil:
    """The corner that is nearest to the one `span` places after it."""
    cdef double least = INFINITY, gap
    cdef int best = 0, i
    for i in range(count):
        gap = squared_distance(corners[i], corners[(i + span) % count])
        if gap < least:
            least = gap
            best = i
    return best


cdef inline void rotate(Vec* corners, int count, int new_first) noexcept nogil:
    reverse(corners, new_first)
    reverse(corners + new_first, count - new_first)
    reverse(corners, count)


cdef inline void reverse(Vec* corners, int count) noexcept nogil:
    cdef int i
    for i in range(count // 2):
        corners[i], corners[count - 1 - i] = corners[count - 1 - i], corners[i]
