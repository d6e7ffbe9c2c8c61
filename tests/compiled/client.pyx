# The questions of `support/one_pair.py`, asked through `cimport collide`.

cimport collide as cc
from collide.capi.header cimport CollideInterface, collide_import
from libc.math cimport INFINITY

from collide import Contact, RayHit, SignedDistance, SweepHit


cdef tuple xy(cc.CollideVec v):
    return v.x, v.y


def overlaps(first, second, double x, double y, double size):
    cdef cc.Shape a = cc.from_python(first), b = cc.from_python(second)
    with nogil:
        closed = cc.intersects(a, b)
        inner = cc.intersects(a, b, touching=False)
        near = cc.intersects(a, b, touching=True, margin=size)
    return closed, inner, near


def holds(a, b, x, y, size):
    return cc.contains(cc.from_python(a), cc.from_python(b))


cdef contact_of(cc.Shape a, cc.Shape b):
    cdef cc.Contact found
    if cc.contact(a, b, &found):
        points = [xy(found.points[i]) for i in range(found.point_count)]
        return Contact(xy(found.normal), found.depth, points)


def measures(first, second, double x, double y, double size):
    cdef cc.Shape a = cc.from_python(first), b = cc.from_python(second)
    return cc.distance(a, b), cc.distance(a, b, max_distance=size), contact_of(a, b)


def depths(first, second, double x, double y, double size):
    cdef cc.Shape a = cc.from_python(first), b = cc.from_python(second)
    cdef cc.SignedDistance gap, near
    cc.signed_distance(a, b, &gap)
    cc.signed_distance(a, b, &near, max_distance=size)
    return (SignedDistance(gap.distance, xy(gap.normal)),
            SignedDistance(near.distance, xy(near.normal)), cc.overlap_area(a, b))


cdef ray_hit(bint is_hit, const cc.RayHit* hit):
    return RayHit(hit.distance, xy(hit.point), xy(hit.normal), hit.index) if is_hit else None


def rays(target, b, double x, double y, double size):
    cdef cc.Shape a = cc.from_python(target)
    cdef cc.RayHit hit
    return (ray_hit(cc.raycast(a, (x, y), (-x, 0.25), &hit), &hit),
            ray_hit(cc.raycast(a, (x, y), (-x, 0.25), &hit, size), &hit),
            ray_hit(cc.raycast(a, (x, y), (-x, 0.25), &hit, INFINITY, solid=False), &hit),
            ray_hit(cc.raycast(a, (x, y), (-x, 0.25), &hit, INFINITY, True, size), &hit))


cdef sweep_hit(bint is_hit, const cc.SweepHit* hit):
    return SweepHit(hit.fraction, xy(hit.point), xy(hit.normal), hit.index) if is_hit else None


def sweeps(first, second, double x, double y, double size):
    cdef cc.Shape a = cc.from_python(first), b = cc.from_python(second)
    cdef cc.SweepHit hit
    return (sweep_hit(cc.sweep(a, (x, y), b, &hit), &hit),
            sweep_hit(cc.sweep(a, (x, y), b, &hit, stop_at_penetration=False), &hit),
            sweep_hit(cc.sweep_turning(a, (x, y), b, size, (y, x), &hit), &hit),
            sweep_hit(cc.sweep_turning(a, (x, y), b, size, (y, x), &hit, False), &hit))


cdef bounds_of(cc.Shape shape):
    cdef cc.Bounds b
    return (b.min_x, b.min_y, b.max_x, b.max_y) if cc.bounds(shape, &b) else None


def places(first, second, double x, double y, double size):
    cdef cc.Shape a = cc.from_python(first), placed = cc.Point(0, 0), twice = cc.Point(0, 0)
    try:
        cc.at(a, x, y, size, &placed)
        cc.at(placed, y, x, 0, &twice)
        return (bounds_of(a), cc.to_python(placed), bounds_of(placed), cc.to_python(twice),
                cc.distance(placed, cc.from_python(second)))
    finally:
        cc.release(&placed)
        cc.release(&twice)


def primitives(a, b, double x, double y, double size):
    return (cc.to_python(cc.Point(x, y)),
            cc.to_python(cc.Circle(x, y, size)),
            cc.to_python(cc.Rect(x, y, size, -2)),
            cc.to_python(cc.OBB(x, y, 1, 2, size)),
            cc.to_python(cc.Segment(x, y, 1, size)),
            cc.to_python(cc.Capsule(1, 2, x, y, size)))


def circles_meet(double x, double radius, int kind):
    cdef cc.Shape moved = cc.Circle(x, 0, radius)
    moved.kind = kind
    with nogil:
        answer = cc.intersects(cc.Circle(0, 0, 1), moved)
    return answer


def version():
    cdef const CollideInterface* table = collide_import()
    return table.version
