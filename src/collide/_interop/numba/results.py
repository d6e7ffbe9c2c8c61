"""The results of queries. They are named tuples in compiled code, and our own classes in Python."""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.types.common import SimpleIteratorType
from numba.extending import (
    box,
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    register_model,
)

from collide._core import Contact, RayHit, SignedDistance, SweepHit

VEC = types.UniTuple(types.float64, 2)
TWO_VECS = types.UniTuple(VEC, 2)


class PointsType(types.IterableType):
    """The one or two points of a contact. A Numba tuple would have to have one length."""

    def __init__(self) -> None:
        super().__init__(name="collide.ContactPoints")

    @property
    def iterator_type(self) -> "PointsIteratorType":
        return PointsIteratorType("iter(collide.ContactPoints)", VEC)


class PointsIteratorType(SimpleIteratorType):
    pass


POINTS = PointsType()

# Each has the layout of its struct in collide.h.
BOUNDS = types.UniTuple(types.float64, 4)
CONTACT = types.NamedTuple([VEC, types.float64, POINTS], Contact)
SIGNED_DISTANCE = types.NamedTuple([types.float64, VEC], SignedDistance)
RAY_HIT = types.NamedTuple([types.float64, VEC, VEC, types.int64], RayHit)
SWEEP_HIT = types.NamedTuple([types.float64, VEC, VEC, types.int64], SweepHit)


@register_model(PointsType)
class PointsModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: PointsType) -> None:
        super().__init__(manager, numba_type, [("both", TWO_VECS), ("count", types.int64)])


@register_model(PointsIteratorType)
class PointsIteratorModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: PointsIteratorType) -> None:
        members = [("points", POINTS), ("taken", types.EphemeralPointer(types.int64))]
        super().__init__(manager, numba_type, members)


make_attribute_wrapper(PointsType, "both", "_both")
make_attribute_wrapper(PointsType, "count", "_count")


@overload(len, strict=False)
def count_points(points: Any) -> Callable[..., Any] | None:
    return (lambda points: points._count) if points is POINTS else None


@overload(operator.getitem, strict=False)
def index_points(points: Any, index: Any) -> Callable[..., Any] | None:
    def point_at(points: Any, index: Any) -> Any:
        if not -points._count <= index < points._count:
            raise IndexError("tuple index out of range")
        return points._both[index]

    return point_at if points is POINTS and isinstance(index, types.Integer) else None


@lower_builtin("getiter", PointsType)
def iterate_points(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.points = arguments[0]
    iterator.taken = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    return iterator._getvalue()


@lower_builtin("iternext", PointsIteratorType)
@iternext_impl(RefType.UNTRACKED)
def next_point(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], arguments[0])
    points = context.make_helper(builder, POINTS, iterator.points)
    taken = builder.load(iterator.taken)
    first, second = cgutils.unpack_tuple(builder, points.both)
    result.set_valid(builder.icmp_signed("<", taken, points.count))
    result.yield_(builder.select(cgutils.is_null(builder, taken), first, second))
    builder.store(builder.add(taken, taken.type(1)), iterator.taken)


@box(PointsType)
def box_points(numba_type: PointsType, value: Any, c: Any) -> Any:
    points = c.context.make_helper(c.builder, POINTS, value)
    first, _ = cgutils.unpack_tuple(c.builder, points.both)
    result = cgutils.alloca_once(c.builder, c.pyapi.pyobj)
    is_single = c.builder.icmp_signed("==", points.count, points.count.type(1))
    with c.builder.if_else(is_single) as (one, two):
        with one:
            alone = cgutils.pack_array(c.builder, [first])
            c.builder.store(c.box(types.UniTuple(VEC, 1), alone), result)
        with two:
            c.builder.store(c.box(TWO_VECS, points.both), result)
    return c.builder.load(result)


@overload(bool, strict=False, target="cpu")
def is_hit(result: Any) -> Callable[..., Any] | None:
    """For `if hit:`. The target puts this before Numba's own rule, which fails on None."""
    if isinstance(result, types.Optional) and result.type in (CONTACT, RAY_HIT, SWEEP_HIT):
        return lambda result: result is not None
    return None


@lower_builtin("static_getitem", types.Optional, types.Literal)
def index_result(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """For `hit[0]` and `shape.bounds[0]`, which Numba types but cannot lower by itself."""
    optional, index = signature.args
    if optional.type not in (BOUNDS, CONTACT, RAY_HIT, SWEEP_HIT):
        raise NotImplementedError  # Numba goes on to its next way
    result = context.cast(builder, arguments[0], optional, optional.type)
    get = context.get_function("static_getitem", signature.return_type(optional.type, index))
    return get(builder, [result, arguments[1]])
