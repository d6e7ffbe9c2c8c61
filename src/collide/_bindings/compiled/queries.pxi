# The queries of the C interface, and the table in which `capi/collide.h` finds them.
#
# Each checks its arguments, calls the kernel that Python's call on one pair does, and copies out
# the result. A bad value is handed to Python's own reader, so the errors are worded alike.
# The functions are also marked `api`, which is how Numba looks them up by name.

from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport fabs

from collide._engine.area.area cimport geom_overlap_area
from collide._engine.base.constants cimport MAX_TURN
from collide._engine.base.vec cimport Vec, same, vec
from collide._engine.cast.motion cimport Motion, motion_of
from collide._engine.cast.ray_passes cimport RayOptions
from collide._engine.cast.raycast cimport Hit, Ray, is_direction, ray_from
from collide._engine.cast.sweep cimport geom_sweep
from collide._engine.contact.contact cimport contact_of_meeting
from collide._engine.contact.manifold cimport Manifold
from collide._engine.distance.signed cimport SignedGap, geom_signed_distance, limited_distance
from collide._engine.index.disc_strips cimport DiscStrips
from collide._engine.overlap.contains cimport geom_contains
from collide._engine.overlap.filters cimport Estimate, circles_gap, is_sure
from collide._engine.overlap.intersects cimport geom_intersects, meets
from collide._engine.overlap.rule cimport Rule, rule_of
from collide._engine.shape.disc_index cimport disc_strips_of, expect_edges
from collide._engine.shape.fields cimport Fields, fields_are_valid, fields_of, in_range
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport CAPSULE, CIRCLE
from collide._simd.block cimport UNSURE
from collide.capi.header cimport (
    COLLIDE_CAPSULE, COLLIDE_CIRCLE, COLLIDE_HANDLE, COLLIDE_INTERFACE_VERSION, COLLIDE_POINT,
    COLLIDE_SEGMENT, CollideContact, CollideInterface, CollideRayHit, CollideShape,
    CollideSignedDistance, CollideSweepHit, CollideVec,
)


cdef struct OpenPair:
    const Geom* a
    const Geom* b
    Geom spare_a
    Geom spare_b


cdef inline int open_pair(OpenPair* pair, const CollideShape* a,
                          const CollideShape* b) except -1 nogil:
    adopt_thread()
    pair.a = open_shape(a, &pair.spare_a)
    pair.b = open_shape(b, &pair.spare_b)
    return 0


cdef inline void close_pair(OpenPair* pair) noexcept nogil:
    close_shape(&pair.spare_a)
    close_shape(&pair.spare_b)


cdef inline Vec engine_vec(const CollideVec* v) noexcept nogil:
    return vec(v.x, v.y)


cdef inline CollideVec public_vec(Vec v) noexcept nogil:
    """As in Python's results, a zero has no sign."""
    return CollideVec(v.x + 0.0, v.y + 0.0)


cdef int refuse_rule(bint touching, double margin) except -1 with gil:
    cdef Rule unused
    return read_rule(touching, margin, &unused)


cdef inline int filter_scene(const CollideShape* scene, const CollideShape* shape,
                             double margin) noexcept nogil:
    """Settles most tests of a compound of discs against a shape that is an edge and a radius.

    It is sure only of a clear gap or a clear overlap, for which `touching` makes no difference.
    """
    cdef const DiscStrips* discs = disc_strips_of(<const Geom*>scene.handle)
    cdef const double* f = &shape.fields[0]
    cdef Fields capsule
    if discs == NULL:
        return UNSURE
    if shape.kind == COLLIDE_SEGMENT or shape.kind == COLLIDE_CAPSULE:
        capsule = fields_of(f[0], f[1], f[2], f[3], f[4] if shape.kind == COLLIDE_CAPSULE else 0)
    elif shape.kind == COLLIDE_POINT or shape.kind == COLLIDE_CIRCLE:
        capsule = fields_of(f[0], f[1], f[0], f[1], f[2] if shape.kind == COLLIDE_CIRCLE else 0)
    else:
        return UNSURE
    if not fields_are_valid(CAPSULE, capsule):
        return UNSURE
    return loops.filter_discs(discs, capsule.line.start.x, capsule.line.start.y, capsule.line.end.x,
                              capsule.line.end.y, capsule.line.radius + margin)


cdef int any_kinds_intersect(const CollideShape* a, const CollideShape* b, bint touching,
                             double margin) except -1 nogil:
    cdef OpenPair pair
    cdef int answer = UNSURE
    if margin != 0 and not (touching and margin > 0 and in_range(margin)):
        adopt_thread()
        refuse_rule(touching, margin)
    if a.kind == COLLIDE_HANDLE:
        answer = filter_scene(a, b, margin)
    elif b.kind == COLLIDE_HANDLE:
        answer = filter_scene(b, a, margin)
    if answer != UNSURE:
        return answer
    open_pair(&pair, a, b)
    try:
        expect_edges(pair.a)
        expect_edges(pair.b)
        return geom_intersects(pair.a, pair.b, rule_of(touching, margin))
    finally:
        close_pair(&pair)


cdef api int c_intersects(const CollideShape* a, const CollideShape* b, int touching,
                          double margin) except -1 nogil:
    """The engine's filter settles two circles in less time than it takes to make their Geoms."""
    cdef Fields first = fields_as(CIRCLE, a), second = fields_as(CIRCLE, b)
    cdef Estimate gap
    if a.kind == COLLIDE_CIRCLE and b.kind == COLLIDE_CIRCLE and touching and margin == 0:
        gap = circles_gap(first.position, second.position,
                          first.circle.radius + second.circle.radius)
        if is_sure(gap) and fields_are_valid(CIRCLE, first) and fields_are_valid(CIRCLE, second):
            return gap.gap < 0
    return any_kinds_intersect(a, b, touching, margin)


cdef api int c_contains(const CollideShape* a, const CollideShape* b) except -1 nogil:
    cdef OpenPair pair
    open_pair(&pair, a, b)
    try:
        return geom_contains(pair.a, pair.b)
    finally:
        close_pair(&pair)


cdef int refuse_limit(double max_distance) except -1 with gil:
    checked_limit(max_distance)
    return 0


cdef api int c_distance(const CollideShape* a, const CollideShape* b, double max_distance,
                        double* out) except -1 nogil:
    cdef OpenPair pair
    open_pair(&pair, a, b)
    if not max_distance >= 0:
        refuse_limit(max_distance)
    try:
        out[0] = limited_distance(pair.a, pair.b, max_distance)
    finally:
        close_pair(&pair)
    return 0


cdef api int c_signed_distance(const CollideShape* a, const CollideShape* b, double max_distance,
                               CollideSignedDistance* out) except -1 nogil:
    cdef OpenPair pair
    cdef SignedGap gap
    open_pair(&pair, a, b)
    if not max_distance >= 0:
        refuse_limit(max_distance)
    try:
        geom_signed_distance(pair.a, pair.b, max_distance, &gap)
    finally:
        close_pair(&pair)
    out[0] = CollideSignedDistance(gap.distance, public_vec(gap.normal))
    return 0


cdef api int c_overlap_area(const CollideShape* a, const CollideShape* b,
                            double* out) except -1 nogil:
    cdef OpenPair pair
    open_pair(&pair, a, b)
    try:
        out[0] = geom_overlap_area(pair.a, pair.b)
    finally:
        close_pair(&pair)
    return 0


cdef api int c_contact(const CollideShape* a, const CollideShape* b,
                       CollideContact* out) except -1 nogil:
    cdef OpenPair pair
    cdef Manifold found
    open_pair(&pair, a, b)
    try:
        if not meets(pair.a, pair.b):
            return False
        contact_of_meeting(pair.a, pair.b, &found)
    finally:
        close_pair(&pair)
    out.normal, out.depth = public_vec(found.normal), found.depth
    out.points[0], out.points[1] = public_vec(found.first), public_vec(found.second)
    out.point_count = 1 if same(found.first, found.second) else 2
    return True


cdef int refuse_ray(Vec origin, Vec direction, double max_distance,
                    double min_distance) except -1 with gil:
    cdef Ray ray
    read_ray_options(True, min_distance)
    return read_ray((origin.x, origin.y), (direction.x, direction.y), max_distance, &ray,
                    &max_distance)


cdef api int c_raycast(const CollideShape* target, const CollideVec* origin,
                       const CollideVec* direction, double max_distance, int solid,
                       double min_distance, CollideRayHit* out) except -1 nogil:
    cdef Vec start = engine_vec(origin), way = engine_vec(direction)
    cdef Geom spare
    cdef Hit hit
    adopt_thread()
    if not (is_point(start) and is_direction(way) and max_distance >= 0
            and in_range(min_distance) and min_distance >= 0):
        refuse_ray(start, way, max_distance, min_distance)
    cdef RayOptions options = RayOptions(solid != 0, min_distance)
    cdef Ray ray = ray_from(start, way)
    cdef const Geom* g = open_shape(target, &spare)
    try:
        cast_one_ray(g, &ray, max_distance, options, &hit)
    finally:
        close_shape(&spare)
    out[0] = CollideRayHit(hit.reached, public_vec(hit.point), public_vec(hit.normal), hit.index)
    return hit.index >= 0


cdef int refuse_motion(Vec move, double turn, const CollideVec* pivot) except -1 with gil:
    cdef Motion unused
    return read_motion((move.x, move.y), turn, None if pivot == NULL else (pivot.x, pivot.y),
                       &unused)


cdef api int c_sweep(const CollideShape* a, const CollideVec* motion, const CollideShape* b,
                     double turn, const CollideVec* pivot, int stop_at_penetration,
                     CollideSweepHit* out) except -1 nogil:
    cdef Vec move = engine_vec(motion), centre = vec(0, 0) if pivot == NULL else engine_vec(pivot)
    cdef OpenPair pair
    cdef Hit hit
    open_pair(&pair, a, b)
    if not (is_point(move) and is_point(centre) and fabs(turn) <= MAX_TURN
            and (turn == 0 or pivot != NULL)):
        refuse_motion(move, turn, pivot)
    cdef Motion path = motion_of(move, turn, centre)
    path.stops_at_penetration = stop_at_penetration != 0
    try:
        geom_sweep(pair.a, path, pair.b, &hit)
    finally:
        close_pair(&pair)
    out[0] = CollideSweepHit(hit.reached, public_vec(hit.point), public_vec(hit.normal), hit.index)
    return hit.index >= 0


cdef CollideInterface c_functions = CollideInterface(
    version=COLLIDE_INTERFACE_VERSION,
    from_python=c_from_python,
    to_python=c_to_python,
    take_error=c_take_error,
    check=c_check,
    place=c_place,
    release=c_release,
    bounds=c_bounds,
    intersects=c_intersects,
    contains=c_contains,
    distance=c_distance,
    signed_distance=c_signed_distance,
    overlap_area=c_overlap_area,
    contact=c_contact,
    raycast=c_raycast,
    sweep=c_sweep,
)
c_interface = PyCapsule_New(&c_functions, b"collide._core.c_interface", NULL)
