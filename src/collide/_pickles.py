"""Keeps pickles valid when code moves.

A pickle names each class by its module. Ours all claim a public one, `collide` or `collide.cocos`.
Release 0.1.0 named private modules instead, and those names are kept as aliases.
"""

import sys

from collide import _core

MODULES_OF_0_1 = ["_shapes", "_arrays", "_results", "_vec2", "_world.world", "_world.records"]


def alias_old_modules() -> None:
    """`pickle` imports `collide` before any module in it, and then finds the alias."""
    for name in ["_world", *MODULES_OF_0_1]:
        sys.modules[f"collide.{name}"] = _core
