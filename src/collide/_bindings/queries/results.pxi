# What contact, raycast and sweep return. Each result also unpacks as a tuple of its fields.

cimport cython
cimport numpy as cnp

from collide._engine.base.vec cimport Vec, same
from collide._engine.cast.raycast cimport Hit
from collide._engine.contact.manifold cimport Manifold

import numpy as np


cdef struct HitColumns:
    double* reached
    double* point
    double* normal
    long long* index


cdef inline void store_hit(const HitColumns* columns, Py_ssize_t row,
                           const Hit* hit) noexcept nogil:
    columns.reached[row], columns.index[row] = hit.reached, hit.index
    columns.point[2 * row], columns.point[2 * row + 1] = hit.point.x, hit.point.y
    columns.normal[2 * row], columns.normal[2 * row + 1] = hit.normal.x, hit.normal.y


cdef inline tuple pair(Vec v):
    return v.x + 0.0, v.y + 0.0


cdef class Result:
    _fields = ()

    def __iter__(self):
        return iter([getattr(self, name) for name in self._fields])

    def __getitem__(self, key):
        if not isinstance(key, (int, slice, np.integer)):
            raise TypeError(f"a {type(self).__name__} is indexed as a tuple of its fields: "
                            "pick rows from a field, as in hits.normal[hits.hit]")
        return tuple(self).__getitem__(key)

    def __reduce__(self):
        return type(self), tuple(self)

    def __repr__(self):
        fields = ", ".join([f"{name}={getattr(self, name)!r}" for name in self._fields])
        return f"{type(self).__name__}({fields})"


cdef bint refuse_truth(Result result) except -1:
    """`if hits:` is right for one pair, and for arrays would always pass."""
    raise ValueError(f"{type(result).__name__} is neither true nor false: use .hit.any()")


cdef object compare(Result result, object other):
    return tuple(result) == tuple(other) if type(other) is type(result) else NotImplemented


@cython.final
cdef class Contact(Result):
    """Moving b by `normal * depth` leaves the shapes just touching. `points` has one or two."""

    cdef Manifold fields

    _fields = ("normal", "depth", "points")

    def __init__(self, normal, depth, points):
        read_pair(normal, "normal", &self.fields.normal)
        read_pair(points[0], "points", &self.fields.first)
        read_pair(points[-1], "points", &self.fields.second)
        self.fields.depth = number(depth, "depth")

    def __eq__(self, other):
        return compare(self, other)

    def __hash__(self):
        return hash(tuple(self))

    @property
    def normal(self):
        return pair(self.fields.normal)

    @property
    def depth(self):
        return self.fields.depth

    @property
    def points(self):
        if same(self.fields.first, self.fields.second):
            return (pair(self.fields.first),)
        return pair(self.fields.first), pair(self.fields.second)


cdef class Cast(Result):
    cdef Hit fields

    def __init__(self, reached, point, normal, index):
        read_pair(point, "point", &self.fields.point)
        read_pair(normal, "normal", &self.fields.normal)
        self.fields.reached, self.fields.index = reached, index

    def __eq__(self, other):
        return compare(self, other)

    def __hash__(self):
        return hash(tuple(self))

    @property
    def point(self):
        return pair(self.fields.point)

    @property
    def normal(self):
        return pair(self.fields.normal)

    @property
    def index(self):
        return self.fields.index


@cython.final
cdef class RayHit(Cast):
    """Where a ray first meets its target."""

    _fields = ("distance", "point", "normal", "index")

    def __init__(self, distance, point, normal, index):
        Cast.__init__(self, distance, point, normal, index)

    @property
    def distance(self):
        return self.fields.reached


@cython.final
cdef class SweepHit(Cast):
    """Where a moving shape first meets its target. `normal` points at the mover."""

    _fields = ("fraction", "point", "normal", "index")

    def __init__(self, fraction, point, normal, index):
        Cast.__init__(self, fraction, point, normal, index)

    @property
    def fraction(self):
        return self.fields.reached


@cython.final
cdef class Contacts(Result):
    """Contacts as arrays. `points` is (..., 2, 2), and repeats a single point.

    Where `hit` is False, the normal and depth are zero and the points are NaN.
    """

    cdef readonly cnp.ndarray hit
    cdef readonly cnp.ndarray normal
    cdef readonly cnp.ndarray depth
    cdef readonly cnp.ndarray points

    _fields = ("normal", "depth", "points")

    def __init__(self, normal, depth, points, hit):
        self.normal, self.depth, self.points, self.hit = normal, depth, points, hit

    def __bool__(self):
        return refuse_truth(self)

    def __reduce__(self):
        return Contacts, (*self, self.hit)


cdef class Casts(Result):
    cdef cnp.ndarray reached
    cdef readonly cnp.ndarray point
    cdef readonly cnp.ndarray normal
    cdef readonly cnp.ndarray index

    def __init__(self, reached, point, normal, index):
        self.reached, self.point, self.normal, self.index = reached, point, normal, index

    def __bool__(self):
        return refuse_truth(self)

    @property
    def hit(self):
        return self.index >= 0


@cython.final
cdef class RayHits(Casts):
    """Ray hits as arrays. A miss has distance inf, index -1, a NaN point and a zero normal."""

    _fields = RayHit._fields

    @property
    def distance(self):
        return self.reached


@cython.final
cdef class SweepHits(Casts):
    """Sweep hits as arrays. A miss has fraction 1, index -1, a NaN point and a zero normal."""

    _fields = SweepHit._fields

    @property
    def fraction(self):
        return self.reached


cdef object single_cast(type kind, const Hit* hit):
    """A RayHit or a SweepHit; None for a miss."""
    if hit.index < 0:
        return None
    cdef Cast cast = RayHit.__new__(RayHit) if kind is RayHit else <Cast>SweepHit.__new__(SweepHit)
    cast.fields = hit[0]
    return cast


cdef enum:
    ROWS_IN_ONE_BLOCK = 2048  # about 100 kB of hits


cdef Casts new_casts(type kind, const Extent* extent, HitColumns* columns):
    """RayHits or SweepHits, still to be filled in through `columns`."""
    cdef Casts casts = kind.__new__(kind)
    casts.reached = new_array(extent, cnp.NPY_DOUBLE, 0)
    cdef Py_ssize_t size = extent_size(extent)
    if size < ROWS_IN_ONE_BLOCK:
        casts.point = new_array(extent, cnp.NPY_DOUBLE, 1)
        casts.normal = new_array(extent, cnp.NPY_DOUBLE, 1)
        casts.index = new_array(extent, cnp.NPY_INT64, 0)
    else:
        # glibc keeps freed memory up to twice its largest block. Separate arrays would go back to
        # the system after every call, and faulting them in again is a third of a ray's time.
        block, shape = np.empty(5 * size), extent_tuple(extent)
        casts.point, casts.normal = block[:4 * size].reshape((2, *shape, 2))
        casts.index = block[4 * size:].view(np.int64).reshape(shape)
    columns.reached = <double*>cnp.PyArray_DATA(casts.reached)
    columns.point = <double*>cnp.PyArray_DATA(casts.point)
    columns.normal = <double*>cnp.PyArray_DATA(casts.normal)
    columns.index = <long long*>cnp.PyArray_DATA(casts.index)
    return casts
