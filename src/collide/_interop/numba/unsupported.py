"""Gives the rest of the library typing errors that say what compiled code can use instead."""

from collections.abc import Sequence
from typing import Any

from numba.core.errors import TypingError
from numba.extending import typeof_impl

import collide
from collide._interop.numba.parameters import type_calls


@typeof_impl.register(collide.ShapeArray)
@typeof_impl.register(collide.World)
def refuse_argument(value: object, context: Any) -> None:
    # Numba quotes a ValueError in the typing error that it raises.
    raise ValueError(
        f"collide: {type(value).__name__} is not supported in compiled code. Pass a Compound, or "
        "pass an array of numbers and make a shape of each row"
    )


def refuse_call(member: Any, advice: str) -> None:
    def refuse(typing_context: Any, positional: Any, named: Any) -> None:
        raise TypingError(f"collide: {member.__name__} is not supported in compiled code. {advice}")

    type_calls(member, refuse)


def refuse_all_but(supported: Sequence[Any]) -> None:
    advice = f"These are: {', '.join(member.__name__ for member in supported)}."
    for name, member in vars(collide).items():
        if name in collide.__all__ and callable(member) and member not in supported:
            is_shape = isinstance(member, type) and issubclass(member, collide.Shape)
            refuse_call(member, "Make it in Python, and pass it in." if is_shape else advice)
