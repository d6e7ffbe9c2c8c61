# One ray at a scene.

from libc.stdlib cimport qsort

from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport sign
from collide._engine.cast.ray_passes cimport (
    RayOptions, RayPasses, is_plain_cast, next_pass, pass_limit, pass_probe, raycast_with_options,
    show_to_pass, start_passes,
)
from collide._engine.cast.raycast cimport (
    Hit, Ray, cast_ray, finish_ray, just_beyond, no_hit, ray_probe, search_limit,
)
from collide._engine.scene.scene cimport (
    Candidate, Scene, SceneCursor, is_one_shape, next_in_scene, start_scene_search,
)


cdef inline int cast_at_candidates(SceneCursor* cursor, const Ray* ray, Hit* hit) except -1 nogil:
    """Improves `hit` with all that the cursor yields."""
    cdef Candidate found
    while next_in_scene(cursor, search_limit(hit), &found):
        cast_ray(found.shape, ray, found.index, hit)
    return 0


cdef inline int scene_raycast(const Scene* scene, const Ray* ray, double limit, RayOptions options,
                              Hit* hit) except -1 nogil:
    cdef SceneCursor cursor
    cdef RayPasses passes
    cdef Candidate found
    if is_plain_cast(options):
        hit[0] = no_hit(limit)
        start_scene_search(&cursor, scene, ray_probe(ray))
        cast_at_candidates(&cursor, ray, hit)
        finish_ray(ray, hit)
        return 0
    if is_one_shape(scene):
        return raycast_with_options(scene.shape, ray, limit, options, -1, hit)
    start_passes(&passes, ray, limit, options)
    while next_pass(&passes):
        start_scene_search(&cursor, scene, pass_probe(&passes))
        while next_in_scene(&cursor, pass_limit(&passes), &found):
            show_to_pass(&passes, found.shape, found.index)
    hit[0] = passes.hit
    return 0


cdef inline int compare_cast_hits(const void* first, const void* second) noexcept nogil:
    cdef const Hit* a = <const Hit*>first
    cdef const Hit* b = <const Hit*>second
    return sign(a.reached - b.reached) or sign(a.index - b.index)


cdef inline int find_all_on_ray(const Scene* scene, const Ray* ray, double limit,
                                RayOptions options, Buffer* hits) except -1 nogil:
    """Appends the first hit on each of a world's objects, nearest first."""
    cdef Py_ssize_t first = hits.count, kept = first + 1, i
    cdef SceneCursor cursor
    cdef Candidate found
    cdef Hit hit
    start_scene_search(&cursor, scene, ray_probe(ray))
    while next_in_scene(&cursor, just_beyond(limit), &found):
        if is_plain_cast(options):
            hit = no_hit(limit)
            cast_ray(found.shape, ray, found.index, &hit)
            finish_ray(ray, &hit)
        else:
            raycast_with_options(found.shape, ray, limit, options, found.index, &hit)
        if hit.index >= 0:
            (<Hit*>append(hits, 1, sizeof(Hit)))[0] = hit
        check_interrupt(1)
    cdef Hit* listed = <Hit*>hits.items
    if hits.count > kept:
        qsort(listed + first, hits.count - first, sizeof(Hit), compare_cast_hits)
        for i in range(first + 1, hits.count):  # an object in several cells was hit several times
            listed[kept] = listed[i]
            kept += listed[i].index != listed[kept - 1].index
        hits.count = kept
    return 0
