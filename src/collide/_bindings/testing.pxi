# Hooks that only the tests call.

from collide._engine.base.memory cimport swap_ration


def ration_allocations(count):
    """Fails the allocation after the next `count`, or none for None.

    Returns what is left of the last ration, which is negative if it ran out.
    """
    return swap_ration(count is not None, count or 0)
