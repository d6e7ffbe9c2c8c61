"""Targets that move objects through a world."""

import copy
import math
import pickle

import numpy as np

from collide import World
from fuzz.case import expect
from fuzz.queries import PAST_A_LIMIT


def scene(draw, call, **options):
    """A world of a few objects, and their ids."""
    world = World()
    for _ in range(draw.randint(1, 6)):
        call(
            world.add,
            draw.shape(1),
            static=draw.chance(0.3),
            **(options if draw.chance(0.3) else {}),
        )
    return world, world.ids.tolist()


def slid(world, id, motion, call, max_push):
    """One slide, which may go no farther than its motion and its push-out allow."""
    start, bounds = world.pose(id)[:2], np.array(world.shape(id).bounds or (0, 0, 0, 0))
    largest = np.abs(np.nan_to_num(world.shape(world.ids).bounds)).max()  # rounding goes by this
    moved = call(world.slide, id, motion, max_push=max_push)
    size = max(bounds[2:] - bounds[:2])
    reach = math.hypot(*motion) + (size if max_push is None else max_push)
    slack = size / 100 + 1e-9 * (reach + largest)
    expect(math.dist(start, moved.position) <= reach + slack, "slide: it went too far")
    return moved


def slides(draw, call):
    world, ids = scene(draw, call)
    twin, movers = copy.copy(world), draw.sample(ids, draw.randint(1, len(ids)))
    motions = [draw.vector() for _ in movers]
    push = {"max_push": draw.choice([None, 0, math.inf, abs(draw.size())])}
    moved = call(world.slide, movers, motions, may_raise=PAST_A_LIMIT, **push)
    alone = [slid(twin, *move, call, **push) for move in zip(movers, motions, strict=True)]
    expect(np.isfinite(moved.position).all(), "slide: a position is not finite")
    is_same = moved.position.tolist() == [list(one.position) for one in alone]
    expect(
        is_same and moved.stuck.tolist() == [one.stuck for one in alone], "slide: an array differs"
    )


def walks(draw, call):
    world, ids = scene(draw, call, one_way=draw.choice([(0, 1), (0, -1), (3, 4)]))
    options = {
        "up": draw.choice([(0, 1), (0, -1), (1, 0), (-3, 4)]),
        "max_slope": draw.choice([0, 0.9, 1.5]),
        "step": draw.choice([0, abs(draw.size())]),
    }
    for _ in range(3):
        twin, motion, drop = pickle.loads(pickle.dumps(world)), draw.vector(), draw.chance(0.2)
        walk = call(world.walk, ids[0], motion, drop=drop, may_raise=PAST_A_LIMIT, **options)
        expect(np.isfinite([walk.position, walk.floor_normal]).all(), "walk: not finite")
        expect(walk.on_floor == (walk.floor is not None), "walk: on_floor and floor disagree")
        again = call(twin.walk, ids[0], motion, drop=drop, **options)
        expect(again.position == walk.position, "walk: a world's pickle differs")
        if len(ids) > 1:
            call(world.move, draw.choice(ids[1:]), *draw.pose(), may_raise=PAST_A_LIMIT)
