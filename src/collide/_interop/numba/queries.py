"""Types and lowers the constructors, the members of a shape and the queries."""

import inspect
import math
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import infer_getattr, lower_builtin, lower_getattr

from collide import _core
from collide._interop.numba.native import BITS, DOUBLE, checked_call
from collide._interop.numba.parameters import (
    FLAG,
    NUMBER,
    ONE_SHAPE,
    POINT,
    POINT_OR_NONE,
    Parameter,
    type_calls,
)
from collide._interop.numba.results import BOUNDS, CONTACT, RAY_HIT, SIGNED_DISTANCE, SWEEP_HIT
from collide._interop.numba.shapes import (
    FIELD_NAMES,
    PRIMITIVES,
    SHAPE,
    ShapeType,
    make_primitive,
    place,
)

Lowering = Callable[[Any, Any, list[Any]], Any]  # of the context, a builder and C's arguments

SUPPORTED: list[Any] = []

# A number up to this is valid in every field, so a constructor need not ask the C interface.
SURELY_VALID = 1e9


class Function:
    """A function as compiled code sees it. The parameters are in the order of the C function's."""

    def __init__(
        self, name: str, returns: Any, parameters: dict[str, Parameter], defaults: dict[str, Any]
    ) -> None:
        self.name, self.returns, self.parameters = name, returns, parameters
        empty, kind = inspect.Parameter.empty, inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.python_signature = inspect.Signature(
            [
                inspect.Parameter(each, kind, default=defaults.get(each, empty))
                for each in parameters
            ]
        )

    def signature_for(self, typing_context: Any, positional: Any, named: Any) -> Any:
        try:
            given = self.python_signature.bind(*positional, **named).arguments
        except TypeError as error:
            raise TypingError(
                f"collide: in compiled code the call is {self.name}{self.python_signature}: {error}"
            ) from None
        chosen = []
        for name, parameter in self.parameters.items():
            default = self.python_signature.parameters[name].default
            found = given.get(name, None) or typing_context.resolve_value_type(default)
            # Numba checks for None as it casts an optional value to the type that is chosen.
            found = types.unliteral(found.type if isinstance(found, types.Optional) else found)
            if not parameter.accepts(found):
                raise TypingError(
                    f"collide: in compiled code, {name} of {self.name} must be "
                    f"{parameter.expected}, not {found}"
                )
            chosen.append(found)
        return self.returns(*chosen).replace(pysig=self.python_signature)

    def converted(self, context: Any, builder: Any, numba_types: Any, values: Any) -> list[Any]:
        return [
            parameter.convert(context, builder, numba_type, value)
            for parameter, numba_type, value in zip(
                self.parameters.values(), numba_types, values, strict=True
            )
        ]


def define(python_callable: Any, function: Function, lower: Lowering) -> None:
    type_calls(python_callable, function.signature_for)

    @lower_builtin(python_callable, types.VarArg(types.Any))
    def lower_call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return lower(context, builder, function.converted(context, builder, signature.args, values))

    SUPPORTED.append(python_callable)


def is_surely_valid(builder: Any, name: str, field: Any) -> Any:
    """Read as unsigned integers, doubles of one sign are in order, with NaN last.

    The sign is the top bit. Comparing so is quick, and holds under Numba's `fastmath` too, which
    assumes that no double is NaN.
    """
    bits, limit = builder.bitcast(field, BITS), DOUBLE(SURELY_VALID).bitcast(BITS)
    if name != "radius":
        bits = builder.and_(bits, BITS(2**63 - 1))
    return builder.icmp_unsigned("<=", bits, limit)


def define_constructor(kind: type, names: tuple[str, ...]) -> None:
    def construct(context: Any, builder: Any, fields: list[Any]) -> Any:
        is_plain = cgutils.true_bit
        for name, field in zip(names, fields, strict=True):
            is_plain = builder.and_(is_plain, is_surely_valid(builder, name, field))
        shape = make_primitive(context, builder, kind, fields)._getvalue()
        with cgutils.if_unlikely(builder, builder.not_(is_plain)):
            checked_call(context, builder, "check", [cgutils.alloca_once_value(builder, shape)])
        return shape

    define(kind, Function(kind.__name__, SHAPE, dict.fromkeys(names, NUMBER), {}), construct)


def call_query(context: Any, builder: Any, name: str, returns: Any, arguments: list[Any]) -> Any:
    """A C function returns a yes or no, and writes any other result through its last argument."""
    if returns is types.boolean:
        return checked_call(context, builder, name, arguments)
    is_optional = isinstance(returns, types.Optional)
    written = returns.type if is_optional else returns
    result = cgutils.alloca_once(builder, context.get_value_type(written))
    is_found = checked_call(context, builder, name, [*arguments, result])
    if not is_optional:
        return builder.load(result)
    found = context.make_optional_value(builder, written, builder.load(result))
    return builder.select(is_found, found, context.make_optional_none(builder, written))


def define_query(name: str, returns: Any, **parameters: Parameter | tuple[Parameter, Any]) -> None:
    """A parameter that may be left out comes in a pair with its default."""
    function = Function(
        name,
        returns,
        {key: each[0] if isinstance(each, tuple) else each for key, each in parameters.items()},
        {key: each[1] for key, each in parameters.items() if isinstance(each, tuple)},
    )

    def lower(context: Any, builder: Any, arguments: list[Any]) -> Any:
        return call_query(context, builder, name, returns, arguments)

    define(getattr(_core, name), function, lower)


for _kind, _names in PRIMITIVES.items():
    define_constructor(_kind, _names)

PAIR = {"a": ONE_SHAPE, "b": ONE_SHAPE}
define_query("intersects", types.boolean, **PAIR, touching=(FLAG, True), margin=(NUMBER, 0))
define_query("contains", types.boolean, **PAIR)
define_query("distance", types.float64, **PAIR, max_distance=(NUMBER, math.inf))
define_query("signed_distance", SIGNED_DISTANCE, **PAIR, max_distance=(NUMBER, math.inf))
define_query("overlap_area", types.float64, **PAIR)
define_query("contact", types.Optional(CONTACT), **PAIR)
define_query(
    "raycast",
    types.Optional(RAY_HIT),
    target=ONE_SHAPE,
    origin=POINT,
    direction=POINT,
    max_distance=(NUMBER, math.inf),
    solid=(FLAG, True),
    min_distance=(NUMBER, 0),
)
define_query(
    "sweep",
    types.Optional(SWEEP_HIT),
    a=ONE_SHAPE,
    motion=POINT,
    b=ONE_SHAPE,
    turn=(NUMBER, 0),
    pivot=(POINT_OR_NONE, None),
    stop_at_penetration=(FLAG, True),
)

POSE = ("x", "y", "angle")
AT = Function("at", SHAPE, dict.fromkeys(POSE, NUMBER), dict.fromkeys(POSE, 0))


class AtTemplate(AbstractTemplate):
    key = "collide.at"

    def generic(self, positional: Any, named: Any) -> Any:
        return AT.signature_for(self.context, positional, named).replace(recvr=SHAPE)


@lower_builtin(AtTemplate.key, ShapeType, types.VarArg(types.Any))
def lower_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pose = AT.converted(context, builder, signature.args[1:], values[1:])
    return place(context, builder, values[0], pose)


@lower_getattr(ShapeType, "bounds")
def lower_bounds(context: Any, builder: Any, numba_type: ShapeType, value: Any) -> Any:
    shape = cgutils.alloca_once_value(builder, value)
    return call_query(context, builder, "bounds", types.Optional(BOUNDS), [shape])


@infer_getattr
class ShapeMembers(AttributeTemplate):
    key = SHAPE

    def generic_resolve(self, shape: ShapeType, name: str) -> Any:  # type: ignore[override]
        if name == "at":
            return types.BoundFunction(AtTemplate, shape)
        if name == "bounds":
            return types.Optional(BOUNDS)
        if name in FIELD_NAMES:
            return types.float64
        raise TypingError(
            f"collide: a shape's {name} is not supported in compiled code, "
            "where it has at, bounds and a primitive's fields"
        )
