"""What a parameter accepts in compiled code, and how it becomes an argument of a C function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global

from collide._core import Point
from collide._interop.numba.native import ADDRESS, INT
from collide._interop.numba.shapes import KIND, SHAPE, has_kind, make_primitive


@dataclass(frozen=True)
class Parameter:
    expected: str  # for the typing error
    accepts: Callable[[Any], bool]
    convert: Callable[[Any, Any, Any, Any], Any]  # of the context, a builder, a type and a value


def type_calls(python_callable: Any, signature_for: Callable[[Any, Any, Any], Any]) -> None:
    """Has Numba ask `signature_for(typing_context, positional, named)` about each call."""

    def generic(self: Any, positional: Any, named: Any) -> Any:
        return signature_for(self.context, positional, named)

    infer_global(python_callable)(type("Template", (AbstractTemplate,), {"generic": generic}))


def is_number(numba_type: Any) -> bool:
    return isinstance(numba_type, types.Integer | types.Float | types.Boolean)


def item_types(tuple_type: Any) -> list[Any]:
    return list(tuple_type)


def is_shape_or_pair(numba_type: Any) -> bool:
    if isinstance(numba_type, types.Array):
        return numba_type.ndim == 1 and is_number(numba_type.dtype)
    if isinstance(numba_type, types.BaseTuple):
        return len(numba_type) == 2 and all(map(is_number, item_types(numba_type)))
    return numba_type is SHAPE


def is_pair_or_none(numba_type: Any) -> bool:
    return numba_type is types.none or is_shape_or_pair(numba_type)


def to_double(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    return context.cast(builder, value, numba_type, types.float64)


def to_flag(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    return builder.zext(context.cast(builder, value, numba_type, types.boolean), INT)


def refuse_unless(context: Any, builder: Any, holds: Any, error: type, message: str) -> None:
    with cgutils.if_unlikely(builder, builder.not_(holds)):
        context.call_conv.return_user_exc(builder, error, (message,))


def coordinates(context: Any, builder: Any, numba_type: Any, value: Any) -> list[Any]:
    """The x and y of a Point, a tuple or an array."""
    if numba_type is SHAPE:
        shape = context.make_helper(builder, SHAPE, value)
        is_point = has_kind(builder, shape, KIND[Point])
        refuse_unless(context, builder, is_point, TypeError, "a point must be a Point or (x, y)")
        return list(cgutils.unpack_tuple(builder, shape.fields, 2))
    if isinstance(numba_type, types.BaseTuple):
        items = zip(item_types(numba_type), cgutils.unpack_tuple(builder, value), strict=True)
        return [to_double(context, builder, *item) for item in items]
    array = context.make_array(numba_type)(context, builder, value)
    is_pair = builder.icmp_signed("==", array.nitems, array.nitems.type(2))
    refuse_unless(context, builder, is_pair, ValueError, "a point must be a pair of numbers (x, y)")
    numbers = []
    for index in map(cgutils.intp_t, range(2)):
        item = cgutils.get_item_pointer(context, builder, numba_type, array, [index])
        number = context.unpack_value(builder, numba_type.dtype, item, align=1)
        numbers.append(to_double(context, builder, numba_type.dtype, number))
    return numbers


def to_vec(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    if numba_type is types.none:
        return ADDRESS(None)
    numbers = coordinates(context, builder, numba_type, value)
    return cgutils.alloca_once_value(builder, cgutils.pack_array(builder, numbers))


def to_shape(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    if numba_type is SHAPE:
        return cgutils.alloca_once_value(builder, value)
    numbers = coordinates(context, builder, numba_type, value)
    return make_primitive(context, builder, Point, numbers)._getpointer()


NUMBER = Parameter("one real number", is_number, to_double)
FLAG = Parameter("True or False", is_number, to_flag)
POINT = Parameter("one (x, y) point", is_shape_or_pair, to_vec)
POINT_OR_NONE = Parameter("one (x, y) point, or None", is_pair_or_none, to_vec)
ONE_SHAPE = Parameter("one shape or (x, y) point", is_shape_or_pair, to_shape)
