# Shapes in the C interface. A primitive is its numbers, from which each call makes a Geom on the
# stack. Any other shape is a handle: the address of a Python shape's Geom, or of a placed one.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.aabb cimport AABB, is_empty
from collide._engine.base.memory cimport allocate
from collide._engine.base.rotation cimport Pose, pose_at
from collide._engine.shape.build cimport exact_box, is_valid, place_geom, release, set_primitive
from collide._engine.shape.fields cimport (
    Fields, axis_of, field_count, fields_are_valid, fields_of, pose_is_valid, posed_fields,
    rect_as_obb,
)
from collide._engine.shape.geom cimport Geom, clear, shape_primitive
from collide._engine.shape.kind cimport (
    CAPSULE, CIRCLE, COMPOUND, ORIENTED_BOX, POINT, RECT, SEGMENT,
)
from collide.capi.header cimport (
    COLLIDE_HANDLE, COLLIDE_OBB, CollideBounds, CollidePose, CollideShape,
)

# The engine's kind for each CollideKind that is a primitive.
cdef int[6] PRIMITIVE_KINDS = [POINT, CIRCLE, RECT, ORIENTED_BOX, SEGMENT, CAPSULE]


cdef inline int public_kind(int kind) noexcept nogil:
    cdef int number
    for number in range(COLLIDE_HANDLE):
        if PRIMITIVE_KINDS[number] == kind:
            return number
    return COLLIDE_HANDLE


cdef int refuse_primitive(int kind, Fields fields) except -1 with gil:
    return refuse_fields(kind, fields)


cdef int refuse_public_kind(int64_t kind) except -1 with gil:
    raise ValueError(f"a shape's kind must be a CollideKind, not {kind}")


cdef inline Fields fields_as(int kind, const CollideShape* shape) noexcept nogil:
    """Those that the kind has. A program need not set the others."""
    cdef int count = field_count(kind)
    return fields_of(shape.fields[0], shape.fields[1], shape.fields[2] if count > 2 else 0,
                     shape.fields[3] if count > 3 else 0, shape.fields[4] if count > 4 else 0)


cdef inline int read_public_primitive(const CollideShape* shape, Fields* fields) except -1 nogil:
    """Returns the engine's kind."""
    if not 0 <= shape.kind < COLLIDE_HANDLE:
        refuse_public_kind(shape.kind)
    cdef int kind = PRIMITIVE_KINDS[shape.kind]
    fields[0] = fields_as(kind, shape)
    if not fields_are_valid(kind, fields[0]):
        refuse_primitive(kind, fields[0])
    return kind


cdef inline const Geom* open_shape(const CollideShape* shape, Geom* spare) except NULL nogil:
    """Its geometry. A primitive's is made in `spare`, which is unset."""
    cdef Fields fields
    clear(spare)
    if shape.kind == COLLIDE_HANDLE:
        return <const Geom*>shape.handle
    cdef int kind = read_public_primitive(shape, &fields)
    shape_primitive(spare, kind, fields, axis_of(kind, fields))
    return spare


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


cdef int place_handle(const CollideShape* shape, const Pose* pose,
                      CollideShape* out) except -1 nogil:
    cdef Geom* placed = <Geom*>allocate(1, sizeof(Geom))
    clear(placed)
    try:
        place_geom(placed, <const Geom*>shape.handle, pose)
        if not is_valid(placed):
            refuse_placed(placed)
        # The placed Geom stands alone. Only Python knows how a compound's parts were nested.
        describe_shape(placed, shape.origin if placed.kind == COMPOUND else NULL, out)
        placed = NULL
    finally:
        free_placed(placed)
    return 0


cdef inline int place_primitive(const CollideShape* shape, const Pose* pose,
                                CollideShape* out) except -1 nogil:
    """Only its fields are wanted, so this saves making two Geoms."""
    cdef Fields f
    cdef Geom invalid
    cdef int kind = read_public_primitive(shape, &f)
    cdef int64_t placed_as = shape.kind
    if kind == RECT and pose.angle != 0:
        kind, placed_as, f = ORIENTED_BOX, COLLIDE_OBB, rect_as_obb(f)
    f = posed_fields(kind, f, pose[0])
    if not fields_are_valid(kind, f):
        clear(&invalid)
        set_primitive(&invalid, kind, f)
        refuse_placed(&invalid)
    memcpy(out.fields, f.values, sizeof(out.fields))
    out.kind, out.handle, out.origin = placed_as, NULL, NULL
    return 0


cdef inline void free_placed(Geom* placed) noexcept nogil:
    if placed != NULL:
        release(placed)
        free(placed)


cdef api int c_place(const CollideShape* shape, const CollidePose* at,
                     CollideShape* out) except -1 nogil:
    adopt_thread()
    if not pose_is_valid(at.x, at.y, at.angle):
        refuse_pose(at)
    cdef Pose pose = pose_at(at.x, at.y, at.angle)
    if shape.kind == COLLIDE_HANDLE:
        return place_handle(shape, &pose, out)
    return place_primitive(shape, &pose, out)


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
