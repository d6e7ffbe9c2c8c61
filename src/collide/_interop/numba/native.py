"""Emits calls to the C interface, and turns its failures into exceptions."""

from collections.abc import Sequence
from typing import Any

from llvmlite import binding, ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic, register_jitable

from collide import _core

INT = ir.IntType(32)
BITS = ir.IntType(64)
DOUBLE = ir.DoubleType()
ADDRESS = cgutils.voidptr_t

# As in collide.h.
FAILED = -1
BAD_VALUE, BAD_KIND, NO_MEMORY = 1, 2, 3

# Compiled code names the functions and holds no address, so it can be cached.
for _name in _core.__pyx_capi__:
    binding.add_symbol(f"collide_{_name}", get_cython_function_address("collide._core", _name))


def call(builder: Any, name: str, arguments: Sequence[Any], returns: Any = INT) -> Any:
    """Calls a member of `CollideInterface`."""
    arguments = [
        builder.bitcast(value, ADDRESS) if isinstance(value.type, ir.PointerType) else value
        for value in arguments
    ]
    kind = ir.FunctionType(returns, [value.type for value in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"collide_c_{name}")
    return builder.call(function, arguments)


def checked_call(context: Any, builder: Any, name: str, arguments: Sequence[Any]) -> Any:
    """Returns whether the function answered yes. Inside a `try`, code runs on after a failure."""
    status = call(builder, name, arguments)
    with cgutils.if_unlikely(builder, builder.icmp_signed("==", status, INT(FAILED))):
        raiser = context.typing_context.resolve_value_type(raise_error)
        signature = raiser.get_call_type(context.typing_context, (), {})
        context.get_function(raiser, signature)(builder, [])
    return builder.icmp_signed(">", status, INT(0))


@register_jitable
def raise_error() -> None:
    status, message = take_error()
    if status == BAD_VALUE:
        raise ValueError(message)
    if status == BAD_KIND:
        raise TypeError(message)
    raise MemoryError(message)


def define_take_error(typing_context: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        text = cgutils.alloca_once(builder, ADDRESS)
        status = call(builder, "take_error", [text])
        with builder.if_then(builder.icmp_signed("==", status, INT(FAILED))):
            context.call_conv.return_exc(builder)  # Python's exception is still set
        message = ascii_string(context, builder, builder.load(text))
        return context.make_tuple(builder, signature.return_type, [status, message])

    return types.Tuple([types.int32, types.unicode_type])(), lower


take_error: Any = intrinsic(define_take_error)


def ascii_string(context: Any, builder: Any, text: Any) -> Any:
    """A Numba string that views a C one."""
    strlen = ir.FunctionType(cgutils.intp_t, [ADDRESS])
    empty = context.get_constant_generic(builder, types.unicode_type, "")
    string = context.make_helper(builder, types.unicode_type, empty)
    string.data = text
    string.length = builder.call(
        cgutils.get_or_insert_function(builder.module, strlen, "strlen"), [text]
    )
    return string._getvalue()
