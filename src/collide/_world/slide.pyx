"""Moves an object as far as it can, and carries the rest of the motion along what it hits."""

from libc.math cimport fabs
from libc.stdlib cimport free, qsort
from libc.string cimport memcmp

from collide._geom.memory cimport Buffer, append, new_buffer
from collide._geom.rotation cimport Pose
from collide._geom.vec cimport (
    Box, Vec, advanced, dot, grown, largest, left_of, longer_side, times, vec,
)
from collide._index.shelf cimport Browse, browse_by_box
from collide._index.search cimport still_probe
from collide._index.tree cimport no_slab
from collide._kernels.build cimport copy_geom, finish_compound, place, release, reserve_parts
from collide._kernels.contact cimport contact_of_meeting
from collide._kernels.cutting cimport Piece, Pieces, next_piece, start_pieces
from collide._kernels.geom cimport Geom, clear, is_thin
from collide._kernels.manifold cimport Contact, tolerance_for
from collide._kernels.motion cimport motion_of
from collide._kernels.overlap cimport hits as geom_hits
from collide._kernels.overlap cimport meets, rule_of
from collide._kernels.raycast cimport Hit
from collide._world.find cimport Scope, find_impact, next_in_scope, start_in_scope
from collide._world.store cimport Entry, Store, entry_at


cdef enum:
    MAX_WALLS = 32  # in one slide; a finely cut curve meets many
    MAX_PUSHES = 4


cdef struct Slider:
    Scope scope
    const Geom* base
    Pose pose
    Geom placed


cdef int shift(Slider* slider, Vec direction, double amount) except -1 nogil:
    slider.pose.position = advanced(slider.pose.position, direction, amount)
    return place(&slider.placed, slider.base, &slider.pose)


cdef int is_overlapped(const Slider* slider) except -1 nogil:
    cdef const Entry* entry
    cdef Browse browse
    start_in_scope(&browse, &slider.scope)
    browse_by_box(&browse, slider.placed.box, no_slab())
    while (entry := next_in_scope(&browse, &slider.scope, 0)) != NULL:
        # Something with no width can be deep in a seam while it only touches.
        if geom_hits(&slider.placed, &entry.placed, rule_of(is_thin(&slider.placed), 0)):
            return True
    return False


cdef int list_pieces(const Scope* scope, Box near, Buffer* pieces) except -1 nogil:
    cdef const Entry* entry
    cdef Browse browse
    cdef Pieces cursor
    cdef Piece piece
    start_in_scope(&browse, scope)
    browse_by_box(&browse, near, no_slab())
    while (entry := next_in_scope(&browse, scope, 0)) != NULL:
        start_pieces(&cursor, &entry.placed, still_probe(near))
        while next_piece(&cursor, 0, &piece):
            (<const Geom**>append(pieces, 1, sizeof(Geom*)))[0] = piece.geom
    return 0


cdef int compare_pieces(const void* first, const void* second) noexcept nogil:
    return memcmp(&(<const Geom**>first)[0].box, &(<const Geom**>second)[0].box, sizeof(Box))


cdef int contact_within(const Slider* slider, Box near, Contact* contact) except -1 nogil:
    """The way out from all that is in a box, taken as one shape."""
    cdef Buffer pieces = new_buffer()
    cdef Geom walls
    cdef Py_ssize_t i
    clear(&walls)
    try:
        list_pieces(&slider.scope, near, &pieces)
        if pieces.count > 1:  # a copy of the world, indexed afresh, must break ties the same way
            qsort(pieces.items, pieces.count, sizeof(Geom*), compare_pieces)
        reserve_parts(&walls, pieces.count)
        for i in range(pieces.count):
            copy_geom(walls.parts + i, (<const Geom**>pieces.items)[i])
        finish_compound(&walls)
        contact.normal, contact.depth = vec(0, 1), 0
        return contact_of_meeting(&walls, &slider.placed, contact) if meets(
            &walls, &slider.placed) else 0
    finally:
        free(pieces.items)
        release(&walls)


cdef int set_free(Slider* slider) except -1 nogil:
    """Takes the shortest way out. It looks further until that way ends within what it has seen."""
    cdef Contact contact
    cdef double reach
    cdef int _push
    for _push in range(MAX_PUSHES):
        if not is_overlapped(slider):
            break
        reach = 0.25 * longer_side(slider.placed.box) + tolerance_for(
            slider.placed.box, slider.placed.box)
        while True:
            contact_within(slider, grown(slider.placed.box, reach), &contact)
            if not contact.depth > reach:
                break
            reach = 1.5 * contact.depth
        if contact.depth == 0:
            break
        shift(slider, contact.normal, contact.depth)
    return 0


cdef int follow_walls(Slider* slider, Vec motion, Buffer* hits) except -1 nogil:
    cdef Vec rest = motion, along
    cdef double share
    cdef Hit hit
    cdef int _wall
    for _wall in range(MAX_WALLS if largest(motion) > 0 else 0):
        find_impact(&slider.scope, &slider.placed, motion_of(rest, 0, vec(0, 0)), &hit)
        shift(slider, rest, hit.reached)
        if hit.index < 0:
            break
        (<Hit*>append(hits, 1, sizeof(Hit)))[0] = hit
        along = left_of(hit.normal)
        share = dot(rest, along) * (1 - hit.reached)
        # Going on against the motion that was asked for is what makes corners jitter.
        if fabs(share) <= 1e-9 * largest(motion) or (
                dot(along, motion) * (1 if share > 0 else -1) <= 1e-9 * largest(motion)):
            break
        rest = times(along, share)
    return 0


cdef int slide(const Store* store, int slot, Vec motion, Pose* pose, Buffer* hits) except -1 nogil:
    """Works out where the object ends up, and the walls that it meets. The store must be tidy."""
    cdef const Entry* entry = entry_at(store, slot)
    cdef Slider slider
    slider.scope.store, slider.scope.ignore = store, entry.id
    slider.scope.mask = entry.filter.mask if entry.filter.group else 0
    slider.scope.group, slider.base, slider.pose = entry.filter.group, &entry.base, entry.pose
    clear(&slider.placed)
    try:
        copy_geom(&slider.placed, &entry.placed)
        set_free(&slider)
        follow_walls(&slider, motion, hits)
        set_free(&slider)  # rounding along a slope can sink it by an ulp
        pose[0] = slider.pose
    finally:
        release(&slider.placed)
    return 0
