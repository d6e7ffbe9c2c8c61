"""Opens what release 0.1.0 pickled.

A pickle names each class or function by its module. Ours all claim a public one, `collide` or
`collide.cocos`. Release 0.1.0 named the module that held the code, so those that have since gone
are kept as aliases of a module that has their names now.
"""

import sys

MOVED_SINCE_0_1 = {
    "collide": "_arrays _array _casts _convert _measure _pairs _results _shapes _tracing "
    "_world _world.records _world.world",
    "collide._core": "_cocos _vec2",
}


def alias_old_modules() -> None:
    """`pickle` imports `collide` before any module in it, and then finds the alias."""
    for home, old_names in MOVED_SINCE_0_1.items():
        for name in old_names.split():
            sys.modules[f"collide.{name}"] = sys.modules[home]
