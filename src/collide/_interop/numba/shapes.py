"""The Numba type of a shape, and how one crosses to and from Python.

All kinds have one type. So a function is compiled once for them all, a list may mix them, and
`at` may turn a `Rect` into an `OBB`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import (
    NativeValue,
    box,
    lower_getattr,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from collide._core import OBB, Capsule, Circle, Point, Rect, Segment, Shape
from collide._interop.numba.native import ADDRESS, DOUBLE, FAILED, INT, call, checked_call

# In the order of `CollideKind`, which ends with the kind of a handle.
PRIMITIVES: dict[type, tuple[str, ...]] = {
    Point: ("x", "y"),
    Circle: ("x", "y", "radius"),
    Rect: ("x", "y", "width", "height"),
    OBB: ("x", "y", "width", "height", "angle"),
    Segment: ("x1", "y1", "x2", "y2"),
    Capsule: ("x1", "y1", "x2", "y2", "radius"),
}
KIND = {primitive: number for number, primitive in enumerate(PRIMITIVES)}
HANDLE = len(PRIMITIVES)
FIELD_NAMES = {name for names in PRIMITIVES.values() for name in names}
FIELD_COUNT = 5


class ShapeType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="collide.Shape")


SHAPE = ShapeType()


@register_model(ShapeType)
class ShapeModel(models.StructModel):
    """A `CollideShape`, and then the counted references that keep its handle valid."""

    def __init__(self, manager: Any, numba_type: ShapeType) -> None:
        members = [
            ("kind", types.int64),
            ("fields", types.UniTuple(types.float64, FIELD_COUNT)),
            ("handle", types.voidptr),
            ("origin", types.voidptr),
            ("origin_owner", types.MemInfoPointer(types.voidptr)),
            ("placed_owner", types.MemInfoPointer(types.voidptr)),
        ]
        super().__init__(manager, numba_type, members)


@typeof_impl.register(Shape)
def typeof_shape(shape: Shape, context: Any) -> ShapeType:
    return SHAPE


def has_kind(builder: Any, shape: Any, kind: int) -> Any:
    return builder.icmp_signed("==", shape.kind, shape.kind.type(kind))


def make_primitive(context: Any, builder: Any, kind: type, fields: Sequence[Any]) -> Any:
    shape = context.make_helper(builder, SHAPE)
    shape.kind = context.get_constant(types.int64, KIND[kind])
    shape.fields = cgutils.pack_array(builder, [*fields, *[DOUBLE(0)] * FIELD_COUNT][:FIELD_COUNT])
    return shape


@unbox(ShapeType)
def unbox_shape(numba_type: ShapeType, value: Any, c: Any) -> NativeValue:
    shape = c.context.make_helper(c.builder, SHAPE)
    status = call(c.builder, "from_python", [value, shape._getpointer()])
    with c.builder.if_then(has_kind(c.builder, shape, HANDLE)):
        shape.origin_owner = c.pyapi.nrt_meminfo_new_from_pyobject(shape.handle, value)
    return NativeValue(shape._getvalue(), is_error=c.builder.icmp_signed("==", status, INT(FAILED)))


@box(ShapeType)
def box_shape(numba_type: ShapeType, value: Any, c: Any) -> Any:
    address = cgutils.alloca_once_value(c.builder, value)
    result = call(c.builder, "to_python", [address], returns=c.pyapi.pyobj)
    c.context.nrt.decref(c.builder, SHAPE, value)
    return result


# Numba never frees compiled code, so the shapes that it reads as globals must last as long.
_frozen: dict[int, Shape] = {}


@lower_constant(ShapeType)
def freeze_shape(context: Any, builder: Any, numba_type: ShapeType, value: Shape) -> Any:
    """A global. Any but a primitive is known by its address, so Numba will not cache its user."""
    if type(value) in PRIMITIVES:
        fields = [DOUBLE(getattr(value, name)) for name in PRIMITIVES[type(value)]]
        return make_primitive(context, builder, type(value), fields)._getvalue()
    _frozen[id(value)] = value
    shape = context.make_helper(builder, SHAPE)
    address = context.add_dynamic_addr(builder, id(value), info=type(value).__name__)
    # For what is a Shape already, this only reads its memory, and so needs no GIL.
    call(builder, "from_python", [address, shape._getpointer()])
    return shape._getvalue()


def place(context: Any, builder: Any, source: Any, pose: Sequence[Any]) -> Any:
    """`shape.at`, as a new reference."""
    shape = context.make_helper(builder, SHAPE, source)
    placed = context.make_helper(builder, SHAPE)
    numbers = cgutils.alloca_once_value(builder, cgutils.pack_array(builder, pose))
    checked_call(context, builder, "place", [shape._getpointer(), numbers, placed._getpointer()])
    with builder.if_then(has_kind(builder, placed, HANDLE)):
        size = context.get_constant(types.uintp, context.get_abi_sizeof(source.type))
        owner = context.nrt.meminfo_alloc_dtor(builder, size, destructor(builder.module))
        data = context.nrt.meminfo_data(builder, owner)
        builder.store(placed._getvalue(), builder.bitcast(data, source.type.as_pointer()))
        placed.placed_owner = owner
        with builder.if_then(cgutils.is_not_null(builder, placed.origin)):
            placed.origin_owner = shape.origin_owner
            context.nrt.incref(builder, types.MemInfoPointer(types.voidptr), shape.origin_owner)
    return placed._getvalue()


def destructor(module: Any) -> Any:
    """`release`, with the arguments that Numba's runtime gives."""
    kind = ir.FunctionType(ir.VoidType(), [ADDRESS, cgutils.intp_t, ADDRESS])
    function = cgutils.get_or_insert_function(module, kind, "collide_destroy_placed")
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        builder = ir.IRBuilder(function.append_basic_block())
        call(builder, "release", function.args[:1], returns=ir.VoidType())
        builder.ret_void()
    return function


def field_getter(name: str) -> Callable[..., Any]:
    def get(context: Any, builder: Any, numba_type: ShapeType, value: Any) -> Any:
        shape = context.make_helper(builder, SHAPE, value)
        field, is_found = DOUBLE(0), cgutils.false_bit
        for kind, names in PRIMITIVES.items():
            if name in names:
                matches = has_kind(builder, shape, KIND[kind])
                candidate = builder.extract_value(shape.fields, names.index(name))
                field = builder.select(matches, candidate, field)
                is_found = builder.or_(is_found, matches)
        with cgutils.if_unlikely(builder, builder.not_(is_found)):
            message = f"this kind of shape has no attribute {name!r} in compiled code"
            context.call_conv.return_user_exc(builder, AttributeError, (message,))
        return field

    return get


for _name in FIELD_NAMES:
    lower_getattr(ShapeType, _name)(field_getter(_name))
