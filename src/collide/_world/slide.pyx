"""Moves an object as far as it can, and carries the rest of the motion along what it hits."""

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from collide._geom.memory cimport Buffer, append
from collide._geom.rotation cimport Pose
from collide._geom.vec cimport Vec, dot, largest, left_of, times, vec
from collide._kernels.build cimport copy_geom, release
from collide._kernels.geom cimport clear
from collide._kernels.motion cimport motion_of
from collide._kernels.raycast cimport Hit
from collide._world.find cimport find_impact
from collide._world.freeing cimport Slider, keep_off_lines, land, set_free, shift
from collide._world.store cimport Entry, Store, entry_at


cdef enum:
    MAX_WALLS = 32  # in one slide; a finely cut curve meets many


cdef int is_back_at_wall(Buffer* hits, const Hit* hit) except -1 nogil:
    """Whether it met this wall before the last one. It notes a wall that is new."""
    cdef const Hit* earlier = <Hit*>hits.items
    cdef Py_ssize_t i
    for i in range(hits.count):
        if earlier[i].index == hit.index and dot(earlier[i].normal, hit.normal) > 1 - 1e-12:
            return i < hits.count - 1
    (<Hit*>append(hits, 1, sizeof(Hit)))[0] = hit[0]
    return False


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
        land(slider, &hit)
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


cdef int slide(const Store* store, int slot, Vec motion, uint64_t mask, Pose* pose,
               Buffer* hits) except -1 nogil:
    """Works out where the object ends up, and the walls that it meets. The store must be tidy."""
    cdef const Entry* entry = entry_at(store, slot)
    cdef Slider slider
    slider.scope.store, slider.scope.ignore = store, entry.id
    slider.scope.mask = entry.filter.mask & mask if entry.filter.group else 0
    slider.scope.group, slider.base, slider.pose = entry.filter.group, &entry.base, entry.pose
    clear(&slider.placed)
    try:
        copy_geom(&slider.placed, &entry.placed)
        set_free(&slider)
        keep_off_lines(&slider)
        follow_walls(&slider, motion, hits)
        set_free(&slider)  # rounding along a slope can sink it by an ulp
        pose[0] = slider.pose
    finally:
        release(&slider.placed)
    return 0
