# Moves an object as far as it can, and carries the rest of the motion along what it hits.

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.rotation cimport Pose
from collide._engine.base.vec cimport Vec, dot, largest, left_of, times, vec
from collide._engine.cast.motion cimport motion_of
from collide._engine.cast.raycast cimport Hit
from collide._engine.move.depenetrate cimport Mover, depenetrate, keep_off_lines, land, shift
from collide._engine.shape.build cimport copy_geom, release
from collide._engine.shape.geom cimport clear
from collide._engine.world.queries cimport find_impact
from collide._engine.world.store cimport Entry, Store, entry_at


cdef enum:
    MAX_WALLS = 32  # in one slide; a finely cut curve meets many


cdef inline int is_back_at_wall(Buffer* hits, const Hit* hit) except -1 nogil:
    """Whether it met this wall before the last one. It notes a wall that is new."""
    cdef const Hit* earlier = <Hit*>hits.items
    cdef Py_ssize_t i
    for i in range(hits.count):
        if earlier[i].index == hit.index and dot(earlier[i].normal, hit.normal) > 1 - 1e-12:
            return i < hits.count - 1
    (<Hit*>append(hits, 1, sizeof(Hit)))[0] = hit[0]
    return False


cdef inline int follow_walls(Mover* mover, Vec motion, Buffer* hits) except -1 nogil:
    cdef Vec rest = motion, along
    cdef double share
    cdef Hit hit
    cdef int _wall
    for _wall in range(MAX_WALLS if largest(motion) > 0 else 0):
        find_impact(&mover.scope, &mover.placed, motion_of(rest, 0, vec(0, 0)), &hit)
        shift(mover, rest, hit.reached)
        if hit.index < 0:
            break
        land(mover, &hit)
        if is_back_at_wall(hits, &hit) and hit.reached < 1e-6:  # wedged
            break
        along = left_of(hit.normal)
        share = dot(rest, along) * (1 - hit.reached)
        # Going on against the motion that was asked for is what makes corners jitter.
        if fabs(share) <= 1e-9 * largest(motion) or (
                dot(along, motion) * (1 if share > 0 else -1) <= 1e-9 * largest(motion)):
            break
        rest = times(along, share)
    return 0


cdef inline int slide_mover(const Store* store, int slot, Vec motion, uint64_t mask, Pose* pose,
                            Buffer* hits) except -1 nogil:
    """Works out where the object ends up, and the walls that it meets. The store must be tidy."""
    cdef const Entry* entry = entry_at(store, slot)
    cdef Mover mover
    mover.scope.store, mover.scope.ignore = store, entry.id
    mover.scope.mask = entry.filter.mask & mask if entry.filter.group else 0
    mover.scope.group, mover.base, mover.pose = entry.filter.group, &entry.base, entry.pose
    clear(&mover.placed)
    try:
        copy_geom(&mover.placed, &entry.placed)
        depenetrate(&mover)
        keep_off_lines(&mover)
        follow_walls(&mover, motion, hits)
        depenetrate(&mover)  # rounding along a slope can sink it by an ulp
        pose[0] = mover.pose
    finally:
        release(&mover.placed)
    return 0
