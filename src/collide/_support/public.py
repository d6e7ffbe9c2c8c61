"""Gives classes and functions their public names."""

from types import BuiltinFunctionType
from typing import Any, TypeVar

Named = TypeVar("Named")


def public(member: Named) -> Named:
    """Makes it call itself `collide.<name>`. Pickles record that, so they outlast a move."""
    member.__module__ = "collide"
    return member


def publish_functions(members: dict[str, Any]) -> None:
    """The same for the compiled functions that a module exports."""
    for name in members["__all__"]:
        if isinstance(members.get(name), BuiltinFunctionType):
            public(members[name])
