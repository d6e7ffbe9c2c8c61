"""Many rays at one target. They get the same answers as one at a time, in less time.

Rays come a block at a time, and each one's hit starts as `no_hit(limit)`. A negative limit marks
a ray that is absent.
"""

from collide._geom.vec cimport EPSILON, greater, largest, point_box, same
from collide._index.cells cimport can_march
from collide._index.fan cimport FAN_SIZE, bearing_of, rays_toward, sort_fan
from collide._index.search cimport squared_gap, still_probe
from collide._index.tree cimport NO_ITEM
from collide._index.wave cimport Find, Wave, join_wave, start_wave
from collide._kernels.geom cimport COMPOUND, Geom, prefetch_geom
from collide._kernels.items cimport Ranked, cells_of, has_many_parts, next_ranked, start_ranked
from collide._kernels.raycast cimport (
    Hit, Ray, cast_at_part, cast_ray, finish_ray, ray_probe, search_limit,
)
from collide._loops.chosen cimport loops


cdef int beams_from_one_origin(const Ray* rays, const Hit* hits, int count) noexcept nogil:
    """How many rays share the first one's origin; 0 if that one is absent."""
    cdef int i
    for i in range(count):
        if hits[i].reached < 0 or not same(rays[i].origin, rays[0].origin):
            return i
    return count


cdef inline double squared_limit(const Scan* scan, double limit) noexcept nogil:
    limit += 64 * EPSILON * largest(scan.fan.origin)
    return limit * limit


cdef void update_reach(Scan* scan) noexcept nogil:
    cdef double reach = 0
    cdef int i
    for i in range(scan.fan.count):
        reach = greater(reach, search_limit(scan.hits + i))
    scan.squared_reach = squared_limit(scan, reach)


cdef void start_scan(Scan* scan, const Ray* rays, Hit* hits, int count) noexcept nogil:
    cdef int i
    scan.rays, scan.hits, scan.shown = rays, hits, 0
    scan.fan.origin, scan.fan.count = rays[0].origin, count
    for i in range(count):
        scan.fan.bearings[i] = bearing_of(rays[i].direction)
    sort_fan(&scan.fan)
    update_reach(scan)


cdef int show_to_scan(Scan* scan, const Geom* g, long long index) except -1 nogil:
    """Returns False once there are so many shapes that single rays are the better way."""
    cdef unsigned char beams[FAN_SIZE + 1]
    cdef double squared = squared_gap(point_box(scan.fan.origin), g.box)
    cdef int beam, i
    for i in range(rays_toward(&scan.fan, g.box, beams)):
        beam = beams[i]
        if squared <= squared_limit(scan, search_limit(scan.hits + beam)):
            cast_ray(g, scan.rays + beam, index, scan.hits + beam)
    scan.shown += 1
    if scan.shown % 32 == 0:
        update_reach(scan)
    return scan.shown < 2 * scan.fan.count + 16


cdef int scan_parts(const Geom* scene, const Ray* rays, Hit* hits, int count) except -1 nogil:
    """Returns whether it finished."""
    cdef Ranked parts
    cdef Scan scan
    cdef int part
    start_scan(&scan, rays, hits, count)
    start_ranked(&parts, scene, still_probe(point_box(scan.fan.origin)))
    while (part := next_ranked(&parts, scan.squared_reach)) != NO_ITEM:
        if not show_to_scan(&scan, scene.parts + part, scene.parts[part].number):
            return False
    return True


cdef int cast_wave(const Geom* scene, Wave* wave, const Ray* rays, Hit* hits) except -1 nogil:
    cdef const Geom* part
    cdef Find find
    cdef int found, i
    while (found := loops.next_finds(wave)):
        for i in range(found):
            prefetch_geom(scene.parts + wave.finds[i].item)
        for i in range(found):
            find, part = wave.finds[i], scene.parts + wave.finds[i].item
            if find.rank <= wave.limits[find.probe]:
                cast_at_part(part, rays + find.probe, part.number, hits + find.probe)
                wave.limits[find.probe] = search_limit(hits + find.probe)
    return 0


cdef inline int cast_or_join(const Geom* target, Wave* wave, const Ray* rays, Hit* hits,
                             int i) except -1 nogil:
    if hits[i].reached < 0:
        return 0
    if has_many_parts(target):
        wave.cells, wave.probes[i] = cells_of(target), ray_probe(rays + i)
        if can_march(wave.cells, wave.probes[i].box):
            join_wave(wave, i, search_limit(hits + i))
            return 0
    return cast_ray(target, rays + i, -1, hits + i)


cdef int raycast_many(const Geom* target, const Ray* rays, int count, Hit* hits) except -1 nogil:
    cdef Wave wave
    cdef int start = 0, run, i
    start_wave(&wave, NULL)
    while start < count:
        run = max(beams_from_one_origin(rays + start, hits + start, count - start), 1)
        if not (run >= FEW_BEAMS and target.kind == COMPOUND
                and scan_parts(target, rays + start, hits + start, run)):
            for i in range(start, start + run):
                cast_or_join(target, &wave, rays, hits, i)
        start += run
    cast_wave(target, &wave, rays, hits)
    for i in range(count):
        finish_ray(rays + i, hits + i)
    return 0
