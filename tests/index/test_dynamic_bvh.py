"""The dynamic BVH and its table of proxies, through a World of boxes, against brute force.

There are enough objects for several directories of the table and for several tiers.
"""

import numpy as np
import pytest

from collide import Rect, World


@pytest.mark.parametrize("count", [40, 9000])
def test_queries_follow_boxes_that_come_go_and_move(count):
    rng, world, side = np.random.default_rng(count), World(), 2 * int(count**0.5)
    places, groups = np.empty((0, 2)), np.empty(0, int)  # by id; NaN once it is removed
    snapshots = []

    def check(world, places, groups):
        low, mask = rng.integers(0, side, 2), int(rng.choice([1, 2, 7]))
        near = ((places >= low - 1) & (places <= low + 9)).all(axis=1) & (groups & mask != 0)
        assert world.query(Rect(*low, 9, 9), mask).tolist() == np.flatnonzero(near).tolist()

    for turn in range(300):
        many = int(count ** rng.random())
        if len(world) < count:
            new, group = rng.integers(0, side, (many, 2)), rng.choice([1, 1, 1, 2, 4], many)
            world.add(Rect(0, 0, 1, 1), group, static=turn % 3 == 0, x=new[:, 0], y=new[:, 1])
            places, groups = np.r_[places, new], np.r_[groups, group]
        ids = rng.permutation(world.ids)[: int(count ** rng.random()) // 2 + 1]
        if turn % 4 == 0:
            world.remove(ids)
            places[ids] = np.nan
        elif turn % 4 == 1:
            groups[ids] = rng.choice([1, 2, 4], len(ids))
            world.regroup(ids, groups[ids])
        else:
            places[ids] += rng.integers(-1, 2, (len(ids), 2)) * rng.choice([0.25, 9])
            world.move(ids, *places[ids].T)
        check(world, places, groups)
        if turn % 25 == 0:
            snapshots.append((world.copy(), places.copy(), groups.copy()))
    for snapshot in snapshots * 3:
        check(*snapshot)
