# Many rays at one target. They get the same answers as one at a time, in less time.
#
# Rays come a block at a time, and each one's hit starts as `no_hit(limit)`. A negative limit marks
# a ray that is absent.

from collide._engine.base.aabb cimport point_box
from collide._engine.base.constants cimport INDEX_SLACK
from collide._engine.base.vec cimport greater, largest, same
from collide._engine.cast.raycast cimport (
    Hit, Ray, cast_at_part, cast_ray, finish_ray, ray_probe, search_limit,
)
from collide._engine.index.angular_bins cimport (
    MAX_BINNED_RAYS, AngularBins, bearing_of, rays_toward, sort_into_bins,
)
from collide._engine.index.best_first cimport squared_gap, still_probe
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.index.ray_grid cimport suits_ray_grid
from collide._engine.index.ray_packet cimport PacketCandidate, RayPacket, join_packet, start_packet
from collide._engine.shape.geom cimport Geom, prefetch_geom
from collide._engine.shape.items cimport (
    Ranked, has_many_parts, next_ranked, ray_grid_of, start_ranked,
)
from collide._engine.shape.kind cimport COMPOUND


cdef enum:
    FEW_BEAMS = 24


cdef struct BinnedRays:
    # Rays from one origin, which are shown one shape after another, nearest first.
    AngularBins bins
    const Ray* rays
    Hit* hits
    int shown
    double squared_reach  # no shape further than this can improve a hit


cdef int beams_from_one_origin(const Ray* rays, const Hit* hits, int count) noexcept nogil:
    """How many rays share the first one's origin; 0 if that one is absent."""
    cdef int i
    for i in range(count):
        if hits[i].reached < 0 or not same(rays[i].origin, rays[0].origin):
            return i
    return count


cdef inline double squared_limit(const BinnedRays* scan, double limit) noexcept nogil:
    limit += INDEX_SLACK * largest(scan.bins.origin)
    return limit * limit


cdef void update_reach(BinnedRays* scan) noexcept nogil:
    cdef double reach = 0
    cdef int i
    for i in range(scan.bins.count):
        reach = greater(reach, search_limit(scan.hits + i))
    scan.squared_reach = squared_limit(scan, reach)


cdef void start_scan(BinnedRays* scan, const Ray* rays, Hit* hits, int count) noexcept nogil:
    cdef int i
    scan.rays, scan.hits, scan.shown = rays, hits, 0
    scan.bins.origin, scan.bins.count = rays[0].origin, count
    for i in range(count):
        scan.bins.bearings[i] = bearing_of(rays[i].direction)
    sort_into_bins(&scan.bins)
    update_reach(scan)


cdef int show_to_scan(BinnedRays* scan, const Geom* g, long long index) except -1 nogil:
    """Returns False once there are so many shapes that single rays are the better way."""
    cdef unsigned char beams[MAX_BINNED_RAYS + 1]
    cdef double squared = squared_gap(point_box(scan.bins.origin), g.box)
    cdef int beam, i
    for i in range(rays_toward(&scan.bins, g.box, beams)):
        beam = beams[i]
        if squared <= squared_limit(scan, search_limit(scan.hits + beam)):
            cast_ray(g, scan.rays + beam, index, scan.hits + beam)
    scan.shown += 1
    if scan.shown % 32 == 0:
        update_reach(scan)
    return scan.shown < 2 * scan.bins.count + 16


cdef int scan_parts(const Geom* scene, const Ray* rays, Hit* hits, int count) except -1 nogil:
    """Returns whether it finished."""
    cdef Ranked parts
    cdef BinnedRays scan
    cdef int part
    start_scan(&scan, rays, hits, count)
    start_ranked(&parts, scene, still_probe(point_box(scan.bins.origin)))
    while (part := next_ranked(&parts, scan.squared_reach)) != NO_ITEM:
        if not show_to_scan(&scan, scene.parts + part, scene.parts[part].number):
            return False
    return True


cdef int cast_packet(const Geom* scene, RayPacket* packet, const Ray* rays,
                     Hit* hits) except -1 nogil:
    cdef const Geom* part
    cdef PacketCandidate find
    cdef int found, i
    while (found := loops.next_candidates(packet)):
        for i in range(found):
            prefetch_geom(scene.parts + packet.candidates[i].item)
        for i in range(found):
            find, part = packet.candidates[i], scene.parts + packet.candidates[i].item
            if find.rank <= packet.limits[find.probe]:
                cast_at_part(part, rays + find.probe, part.number, hits + find.probe)
                packet.limits[find.probe] = search_limit(hits + find.probe)
    return 0


cdef inline int cast_or_join(const Geom* target, RayPacket* packet, const Ray* rays, Hit* hits,
                             int i) except -1 nogil:
    if hits[i].reached < 0:
        return 0
    if has_many_parts(target):
        packet.grid, packet.probes[i] = ray_grid_of(target), ray_probe(rays + i)
        if suits_ray_grid(packet.grid, packet.probes[i].box):
            join_packet(packet, i, search_limit(hits + i))
            return 0
    return cast_ray(target, rays + i, -1, hits + i)


cdef int raycast_many(const Geom* target, const Ray* rays, int count, Hit* hits) except -1 nogil:
    cdef RayPacket packet
    cdef int start = 0, run, i
    start_packet(&packet, NULL)
    while start < count:
        run = max(beams_from_one_origin(rays + start, hits + start, count - start), 1)
        if not (run >= FEW_BEAMS and target.kind == COMPOUND
                and scan_parts(target, rays + start, hits + start, run)):
            for i in range(start, start + run):
                cast_or_join(target, &packet, rays, hits, i)
        start += run
    cast_packet(target, &packet, rays, hits)
    for i in range(count):
        finish_ray(rays + i, hits + i)
    return 0
