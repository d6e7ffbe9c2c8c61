"""`World.slide`, for one character and for a crowd."""

import numpy as np

from benchmarks.harness import Entrant, Race, calls, row, within
from benchmarks.native import box2d
from collide import Capsule, Circle, OBBs, World

WALL = (-45, 1500, 10, 3000, 0)


def level(rng):
    """OBB rows: a long wall, and 10,000 upright boxes to its right."""
    centres, sizes = rng.uniform(0, 3000, (10_000, 2)), rng.uniform(4, 12, (10_000, 2))
    return np.r_[[WALL], np.c_[centres, sizes, np.zeros(10_000)]]


@row("slide: a capsule along a wall, among 10,000 boxes, one call", 2.2)
def along_a_wall():
    """Our time includes the call from Python and the list of hits."""
    boxes, capsule, start = level(np.random.default_rng(0)), (0, -3, 0, 3, 2), (-38, 1500)
    motions = [(-1.0, 0.75)] * 100 + [(-1.0, -0.75)] * 100
    world = World()
    world.add(OBBs(boxes), static=True)
    player = world.add(Capsule(*capsule), x=start[0], y=start[1])
    ours = calls(
        "world.slide(player, {0})",
        [(motion,) for motion in motions],
        lambda slides: [slide.position for slide in slides],
        world=world,
        player=player,
    )
    peer = box2d.slide_positions(boxes, capsule, start, motions)
    return Race(ours, {}, len(motions), within(0.05), native={box2d.NAME: peer})


@row("slide: 2,000 enemies as an array, beside a loop of single calls", 1 / 0.6)
def crowd():
    rng = np.random.default_rng(0)
    world = World()
    world.add(OBBs(level(rng)), static=True)
    x, y = rng.uniform(0, 3000, (2, 2000))
    ids, motions = world.add(Circle(0, 0, 4), x=x, y=y), rng.uniform(-2, 2, (2000, 2))
    world.slide(ids, (0, 0))
    there_and_back = [
        list(zip(ids.tolist(), (way * motions).tolist(), strict=True)) for way in (1, -1)
    ]

    def as_arrays():
        copy = world.copy()
        return [copy.slide(ids, way * motions) for way in (1, -1) * 3][-1].position

    def in_a_loop():
        copy = world.copy()
        for moves in there_and_back * 3:
            positions = [copy.slide(id_, motion).position for id_, motion in moves]
        return positions

    return Race(Entrant(as_arrays), {"a loop of single calls": in_a_loop}, 6 * len(ids))
