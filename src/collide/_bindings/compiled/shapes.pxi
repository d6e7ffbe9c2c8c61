# Shapes in the C interface. A primitive is its numbers, from which each call makes a Geom on the
# stack. Any other shape is a handle: the address of a Python shape's Geom, or of a placed one.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.aabb cimport AABB, is_empty
from collide._engine.base.memory cimport allocate
from collide._engine.base.rotation cimport Pose, pose_at
from collide._engine.shape.build cimport exact_box, is_valid, place_geom, release
from collide._engine.shape.fields cimport (
    Fields, axis_of, fields_are_valid, fields_of, pose_is_valid,
)
from collide._engine.shape.geom cimport Geom, clear, shape_primitive
from collide._engine.shape.kind cimport (
    CAPSULE, CIRCLE, COMPOUND, ORIENTED_BOX, POINT, RECT, SEGMENT,
)
from collide.capi.header cimport (
    COLLIDE_CAPSULE, COLLIDE_CIRCLE, COLLIDE_HANDLE, COLLIDE_OBB, COLLIDE_POINT, COLLIDE_RECT,
    COLLIDE_SEGMENT, CollideBounds, CollidePose, CollideShape,
)


cdef inline int public_kind(int kind) noexcept nogil:
    if kind == POINT:
        return COLLIDE_POINT
    if kind == CIRCLE:
        return COLLIDE_CIRCLE
    if kind == RECT:
        return COLLIDE_RECT
    if kind == ORIENTED_BOX:
        return COLLIDE_OBB
    if kind == SEGMENT:
        return COLLIDE_SEGMENT
    return COLLIDE_CAPSULE if kind == CAPSULE else COLLIDE_HANDLE


cdef int refuse_primitive(int kind, Fields fields) except -1 with gil:
    return refuse_fields(kind, fields)


cdef int refuse_public_kind(int64_t kind) except -1 with gil:
    raise ValueError(f"a shape's kind must be a CollideKind, not {kind}")


cdef inline const Geom* primitive_geom(Geom* spare, int kind, Fields fields) except NULL nogil:
    if not fields_are_valid(kind, fields):
        refuse_primitive(kind, fields)
    shape_primitive(spare, kind, fields, axis_of(kind, fields))
    return spare


cdef const Geom* open_shape(const CollideShape* shape, Geom* spare) except NULL nogil:
    """Its geometry. A primitive's is made in `spare`, which is unset."""
    cdef const double* f = &shape.fields[0]
    clear(spare)
    if shape.kind == COLLIDE_HANDLE:
        return <const Geom*>shape.handle
    if shape.kind == COLLIDE_POINT:
        return primitive_geom(spare, POINT, fields_of(f[0], f[1], 0, 0, 0))
    if shape.kind == COLLIDE_CIRCLE:
        return primitive_geom(spare, CIRCLE, fields_of(f[0], f[1], f[2], 0, 0))
    if shape.kind == COLLIDE_RECT:
        return primitive_geom(spare, RECT, fields_of(f[0], f[1], f[2], f[3], 0))
    if shape.kind == COLLIDE_OBB:
        return primitive_geom(spare, ORIENTED_BOX, fields_of(f[0], f[1], f[2], f[3], f[4]))
    if shape.kind == COLLIDE_SEGMENT:
        return primitive_geom(spare, SEGMENT, fields_of(f[0], f[1], f[2], f[3], 0))
    if shape.kind != COLLIDE_CAPSULE:
        refuse_public_kind(shape.kind)
    return primitive_geom(spare, CAPSULE, fields_of(f[0], f[1], f[2], f[3], f[4]))


cdef inline void close_shape(Geom* spare) noexcept nogil:
    """A query may have given a primitive caches, such as the pieces of a flat box."""
    if spare.caches != NULL:
        release(spare)


cdef inline void describe_shape(const Geom* g, PyObject* origin, CollideShape* out) noexcept nogil:
    memcpy(out.fields, g.fields.values, sizeof(out.fields))
    out.kind, out.handle, out.origin = public_kind(g.kind), NULL, NULL
    if out.kind == COLLIDE_HANDLE:
        out.handle, out.origin = g, origin


cdef api int c_from_python(object value, CollideShape* shape) except -1:
    cdef Geom spare
    describe_shape(geom_of(value, "the shape", &spare), <PyObject*>value, shape)
    return 0


cdef api object c_to_python(const CollideShape* shape):
    cdef Geom spare
    cdef const Geom* g = open_shape(shape, &spare)
    if shape.kind != COLLIDE_HANDLE or shape.origin == NULL:
        return shape_from(g, None)
    cdef Shape origin = <Shape>shape.origin
    return origin if g == &origin.geom else shape_from(g, nesting_of(origin))


cdef api int c_check(const CollideShape* shape) except -1 nogil:
    cdef Geom spare
    adopt_thread()
    open_shape(shape, &spare)
    return 0


cdef int refuse_pose(const CollidePose* pose) except -1 with gil:
    cdef Pose unused
    return read_pose(pose.x, pose.y, pose.angle, &unused)


cdef int refuse_placed(const Geom* placed) except -1 with gil:
    return check_placed(placed)


cdef inline int place_checked(Geom* placed, const Geom* g, const CollidePose* at) except -1 nogil:
    if not pose_is_valid(at.x, at.y, at.angle):
        refuse_pose(at)
    cdef Pose pose = pose_at(at.x, at.y, at.angle)
    place_geom(placed, g, &pose)
    return 0 if is_valid(placed) else refuse_placed(placed)


cdef int place_handle(const CollideShape* shape, const CollidePose* pose,
                      CollideShape* out) except -1 nogil:
    cdef Geom* placed = <Geom*>allocate(1, sizeof(Geom))
    clear(placed)
    try:
        place_checked(placed, <const Geom*>shape.handle, pose)
        # The placed Geom stands alone. Only Python knows how a compound's parts were nested.
        describe_shape(placed, shape.origin if placed.kind == COMPOUND else NULL, out)
        placed = NULL
    finally:
        free_placed(placed)
    return 0


cdef inline void free_placed(Geom* placed) noexcept nogil:
    if placed != NULL:
        release(placed)
        free(placed)


cdef api int c_place(const CollideShape* shape, const CollidePose* pose,
                     CollideShape* out) except -1 nogil:
    cdef Geom spare, placed
    adopt_thread()
    if shape.kind == COLLIDE_HANDLE:
        return place_handle(shape, pose, out)
    clear(&placed)
    place_checked(&placed, open_shape(shape, &spare), pose)
    describe_shape(&placed, NULL, out)
    return 0


cdef api void c_release(CollideShape* placed) noexcept nogil:
    if placed.kind == COLLIDE_HANDLE:
        free_placed(<Geom*>placed.handle)
        placed.handle = NULL


cdef api int c_bounds(const CollideShape* shape, CollideBounds* out) except -1 nogil:
    cdef Geom spare
    cdef AABB b
    adopt_thread()
    exact_box(open_shape(shape, &spare), &b)
    out[0] = CollideBounds(b.min_x, b.min_y, b.max_x, b.max_y)
    return not is_empty(b)
