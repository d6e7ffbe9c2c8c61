from libc.math cimport INFINITY, NAN, fabs, frexp, ldexp, sqrt

from collide._geom.vec cimport Vec, dot, largest, lesser, point_box, sign, unit, vec
from collide._index.search cimport Probe, moving_probe
from collide._kernels.geom cimport Geom


cdef struct Ray:
    Vec origin
    Vec direction  # the user's, scaled without rounding, so that tests against it are exact
    double length  # of `direction`
    Vec forward  # of length one


cdef struct Hit:
    # Of a ray or a sweep.
    double reached  # a distance or a fraction; while searching, the limit
    Vec point
    Vec normal
    long long index  # -1 for a miss


cdef int cast_at_part(const Geom* g, const Ray* ray, long long index, Hit* hit) except -1 nogil
cdef int cast_ray(const Geom* target, const Ray* ray, long long index, Hit* hit) except -1 nogil
cdef int raycast(const Geom* target, const Ray* ray, double limit, Hit* hit) except -1 nogil


cdef inline bint is_direction(Vec v) noexcept nogil:
    return (fabs(v.x) < INFINITY) & (fabs(v.y) < INFINITY) & (largest(v) > 0)


cdef inline Ray ray_from(Vec origin, Vec direction) noexcept nogil:
    cdef Ray ray
    cdef int exponent
    if direction.x == 0 or direction.y == 0:  # so that distances along an axis need no rounding
        direction = vec(sign(direction.x), sign(direction.y))
    elif not 1e-3 < largest(direction) < 1e3:
        frexp(largest(direction), &exponent)
        direction = vec(ldexp(direction.x, -exponent), ldexp(direction.y, -exponent))
    ray.origin, ray.direction, ray.length = origin, direction, sqrt(dot(direction, direction))
    ray.forward = vec(direction.x / ray.length, direction.y / ray.length)
    return ray


cdef inline Probe ray_probe(const Ray* ray) noexcept nogil:
    return moving_probe(point_box(ray.origin), ray.forward)


cdef inline Hit no_hit(double reached) noexcept nogil:
    cdef Hit hit
    hit.reached, hit.point, hit.normal, hit.index = reached, vec(NAN, NAN), vec(0, 0), -1
    return hit


cdef inline bint beats(double reached, long long index, const Hit* best) noexcept nogil:
    """Ties go to the lowest index. Any hit beats a miss whose limit it is within."""
    return reached < best.reached or (
        reached == best.reached and <unsigned long long>index < <unsigned long long>best.index)


cdef inline double search_limit(const Hit* best) noexcept nogil:
    """A little beyond the best hit, so that the order of the search never changes the result."""
    return lesser(best.reached * (1 + 1e-6), 1e308)


cdef inline void finish_ray(const Ray* ray, Hit* hit) noexcept nogil:
    if hit.index < 0:
        hit[0] = no_hit(INFINITY)
    else:
        hit.point = vec(ray.origin.x + ray.forward.x * hit.reached,
                        ray.origin.y + ray.forward.y * hit.reached)
        if largest(hit.normal) > 0:
            hit.normal = unit(vec(hit.normal.x + 0.0, hit.normal.y + 0.0))
