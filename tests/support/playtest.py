"""Plays Tiled maps with random input, and has shapely judge each frame of `World.walk`.

The tests play a few thousand frames. For a million, run this from `tests/`:

    COLLIDE_REFERENCE=<folder> python -m support.playtest
"""

import argparse
import itertools
import math
import os
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from collide import Capsule, Compound, Rect, World, load_tiled

# Coordinates are Tiled's, with y down. A character's position is the middle of its sole.
HALF_WIDTH, HEIGHT, STEP = 10, 36, 8
BODIES = {
    "box": Rect(-HALF_WIDTH, -HEIGHT, 2 * HALF_WIDTH, HEIGHT),
    "capsule": Capsule(0, -HALF_WIDTH, 0, HALF_WIDTH - HEIGHT, HALF_WIDTH),
}
NOISE = 2 * HALF_WIDTH / 1024
STEEPEST_FLOOR = math.tan(math.radians(50))
PLANK = Rect(-48, 0, 96, 12)
PLATFORMS = 8
LIFE = 250  # frames, after which the character starts again somewhere else


def parts_of(shape):
    return list(shape.parts) if isinstance(shape, Compound) else [shape]


def knight(level):
    ground = [each for each in level["ground"].objects if each.properties.get("bodyType")]
    floating = [each.shape for each in ground if each.properties.get("floating") == "true"]
    return [each.shape for each in ground if each.shape not in floating], floating


def melon(level):
    objects = level["Collision"].objects
    platforms = [each.shape for each in objects if each.type == "platform"]
    return [each.shape for each in objects if each.type != "platform"], platforms


def layers(*names):
    return lambda level: ([level[name].shape() for name in names], [])


# For each map, what finds its solid shapes and its one-way shapes.
MAPS = {
    "knight/sandbox2.tmx": knight,
    "melon/map1.tmx": melon,
    "phaser/level.tmx": layers("Ground", "Lava", "Crates"),
    "flips/map.tmx": layers("walls", "props"),
}


def in_shapely(shapes):
    parts = [shapely.geometry.shape(part) for shape in shapes for part in parts_of(shape)]
    return shapely.union_all(shapely.make_valid(parts))


def floors_and_walls(solid):
    """The stretches of floor, each unbroken; and all the other edges, as one geometry."""
    floors, walls = [], []
    for part in shapely.get_parts(shapely.orient_polygons(solid)):
        is_line = part.geom_type == "LineString"
        for line in [part] if is_line else shapely.get_rings(part):
            points = shapely.get_coordinates(line)
            for edge in np.stack([points[:-1], points[1:]], axis=1):
                dx, dy = edge[1] - edge[0]
                is_floor = abs(dy) <= STEEPEST_FLOOR * (abs(dx) if is_line else dx)
                if is_floor:
                    floors.append(edge)
                if is_line or not is_floor:  # The other side of a line is a ceiling.
                    walls.append(edge)
    stretches = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(floors)))
    return stretches, shapely.MultiLineString(walls)


class Level:
    """A map in a frame, with moving platforms, both as a world and in shapely."""

    def __init__(self, folder, name, rng):
        tiled = load_tiled(Path(folder, name))
        self.width, self.height = width, height = tiled.size
        solids, one_ways = MAPS[name](tiled)
        solids += [Rect(x, -9, 9, height + 18) for x in (-9, width)]
        solids += [Rect(0, y, width, 9) for y in (-9, height)]
        self.world = World()
        self.world.add(solids, static=True)
        for shape in one_ways:
            self.world.add(shape, static=True, one_way=(0, -1))
        self.solid = in_shapely(solids)
        floors, self.walls = floors_and_walls(self.solid)
        self.floors = np.append(floors, floors_and_walls(in_shapely(one_ways))[0])
        self.one_way_corners = shapely.get_coordinates(in_shapely(one_ways))
        shapely.prepare([self.solid, self.walls])

        self.is_solid = np.arange(PLATFORMS) % 2 == 0
        sides = [(0, 0) if solid else (0, -1) for solid in self.is_solid]
        self.platforms = self.world.add(PLANK, one_way=sides)
        self.homes = np.array([(*self.free_place(rng), 0) for _ in self.platforms])
        swings = [(150, 0, 0), (0, 120, 0), (0, 120, 0), (150, 0, 0), (90, 70, 0), (90, 70, 0)]
        self.swings = np.array([*swings, (40, 0, 0.6), (0, 40, 0.6)])

    def platform_poses(self, frames):
        phases = frames[:, None] / (40 + 3 * np.arange(PLATFORMS))
        return self.homes + self.swings * np.sin(phases)[..., None]

    def free_place(self, rng, around=None):
        for tries in itertools.count():
            x, y = rng.uniform(0, self.width), rng.uniform(0, self.height)
            if around is not None and tries < 10:
                x, y = around[0] + rng.uniform(-99, 99), around[1] + rng.uniform(-150, 50)
            room = BODIES["box"].at(x, y)
            if 0 < x < self.width and 0 < y < self.height and not self.world.query(room).size:
                return x, y


@dataclass
class Recording:
    """A row for each frame."""

    poses: np.ndarray  # of the platforms
    start: np.ndarray
    end: np.ndarray
    motion: np.ndarray
    drop: np.ndarray
    floor_before: np.ndarray
    floor: np.ndarray
    stuck: np.ndarray


def play(level, body, frames, rng):
    world, rows = level.world, []
    poses = level.platform_poses(np.arange(frames) + rng.randrange(10_000))
    hero = world.add(BODIES[body], x=-1000)
    for frame, pose in enumerate(poses):
        world.move(level.platforms, *pose.T)
        if frame % LIFE == 0:
            position = level.free_place(rng, rng.choice([None, rng.choice(pose)]))
            world.move(hero, *position)
            floor, run, fall = -1, 0, 0
        if rng.random() < 0.04:
            speed = rng.choice([0, 0, 0.01, 1, 4, 4, rng.uniform(0, 9), rng.uniform(0, 9), 40])
            run = speed * rng.choice([-1, 1])
        fall = -rng.uniform(2, 14) if floor >= 0 and rng.random() < 0.02 else min(fall + 0.5, 20)
        drop = rng.random() < 0.005
        walk = world.walk(hero, (run, fall), up=(0, -1), step=STEP, drop=drop)
        floor_before, floor = floor, walk.floor if walk.on_floor else -1
        rows.append((position, walk.position, (run, fall), drop, floor_before, floor, walk.stuck))
        position, fall = walk.position, 0 if walk.on_floor or walk.on_ceiling else fall
    world.remove(hero)
    return Recording(poses, *map(np.array, zip(*rows, strict=True)))


def boxes(positions, left, top, right, bottom):
    x, y = positions.T
    return shapely.box(x + left, y + top, x + right, y + bottom)


def reaches(geometry, body, positions, depth):
    """Whether the body goes that deep into the geometry. A negative depth is a gap."""
    if body == "box":
        side = HALF_WIDTH - depth
        return shapely.intersects(geometry, boxes(positions, -side, depth - HEIGHT, side, -depth))
    ends = np.array([(0, -HALF_WIDTH), (0, HALF_WIDTH - HEIGHT)])
    spines = shapely.linestrings(positions[:, None] + ends)
    return shapely.dwithin(geometry, spines, HALF_WIDTH - depth)


def platform_outlines(poses):
    x, y, angle = poses.T[..., None]
    u, v = np.array(PLANK.vertices).T
    cos, sin = np.cos(angle), np.sin(angle)
    return shapely.polygons(np.stack([x + cos * u - sin * v, y + sin * u + cos * v], axis=-1))


def has_floor_all_the_way(level, body, start, run):
    """Whether the body stands on an unbroken floor that goes on to where it walks."""
    left, _, right, _ = shapely.bounds(level.floors).T
    x, y = start
    spans = (left < min(x, x + run)) & (max(x, x + run) < right)
    plumb_line = shapely.LineString([(x, y - NOISE), (x, y + HEIGHT / 2)])
    touches = reaches(level.floors, body, start[None], -NOISE)
    stands = touches & ~reaches(level.floors, body, start[None], 2 * NOISE)
    return (spans & stands & shapely.intersects(level.floors, plumb_line)).any()


def judge(level, body, film):
    """Returns which frames show each fault, and which show each thing that should happen."""
    (run, fall), moved = film.motion.T, film.end - film.start
    reach = abs(run) + abs(fall) + STEP + 10
    path = boxes(film.start, -HALF_WIDTH - reach, -HEIGHT - reach, HALF_WIDTH + reach, reach)
    near_platform, in_platform, under_platform = np.zeros((3, len(run)), bool)
    for number, is_solid in enumerate(level.is_solid):
        outlines = platform_outlines(film.poses[:, number])
        near_platform |= shapely.intersects(outlines, path)
        if is_solid:
            in_platform |= reaches(outlines, body, film.end, 2 * NOISE)
            under_platform |= reaches(outlines, body, film.end, NOISE / 2)

    stood, stands = film.floor_before >= 0, film.floor >= 0
    walks = stood & (fall > 0) & ~film.drop & ~near_platform
    rests = walks & (run == 0)
    left_floor = np.flatnonzero(walks & ~stands)
    hops = np.zeros_like(walks)
    hops[left_floor] = [
        has_floor_all_the_way(level, body, film.start[i], run[i]) for i in left_floor
    ]

    # On the ground, only a wall higher than a step is a reason to stop. In the air, any wall is.
    held_up = (np.sign(run) * (run - moved[:, 0]) > 3 * NOISE) & ~near_platform
    front = np.sign(run) * (HALF_WIDTH + STEP)
    ahead = boxes(film.end, 0, -HEIGHT - STEP, front, -STEP)
    side = HALF_WIDTH + NOISE
    places = film.start, film.start + film.motion, film.end
    bodies = [boxes(at, -side, -HEIGHT - NOISE, side, 0) for at in places]
    passed = shapely.convex_hull(shapely.geometrycollections(np.transpose(bodies)))
    has_reason = shapely.intersects(level.walls, np.where(walks & stands, ahead, passed))
    if body == "capsule":  # From wholly above, a round foot meets a one-way corner as it would any.
        for i in np.flatnonzero(held_up & ~has_reason & ~stood):
            below = level.one_way_corners[level.one_way_corners[:, 1] >= film.start[i, 1]]
            has_reason[i] = shapely.intersects_xy(passed[i], below).any()

    x, y = film.end.T
    faults = {
        "in a wall": reaches(level.solid, body, film.end, 2 * NOISE),
        "in a platform, and not stuck": in_platform & ~film.stuck,
        "outside the level": (x < 0) | (x > level.width) | (y < 0) | (y > level.height + NOISE),
        "creeping at rest": rests & (moved.any(axis=1) | ~stands),
        "hopping on a slope": hops,
        "stopped with a clear way": held_up & ~has_reason,
        "stuck with no platform on it": film.stuck & ~under_platform,
    }
    sights = {
        "frames": np.ones_like(walks),
        "at rest": rests,
        "up or down a slope or a step": walks & stands & (abs(moved[:, 1]) > NOISE),
        "off a ledge": walks & ~stands,
        "stopped by a wall": held_up,
        "on a moving platform": np.isin(film.floor, level.platforms),
        "crushed": film.stuck,
    }
    return faults, sights


def playtest(folder, name, body, frames, seed=0):
    """Returns the counts of the faults, and of what else was seen."""
    rng = random.Random(f"{name} {body} {seed}")
    level = Level(folder, name, rng)
    verdicts = judge(level, body, play(level, body, frames, rng))
    return [{what: int(seen.sum()) for what, seen in verdict.items()} for verdict in verdicts]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folder = Path(os.environ["COLLIDE_REFERENCE"], "maps", "tiled")
    games = [(name, body) for name in MAPS for body in BODIES]
    faults, sights, length = Counter(), Counter(), 12_500
    for number in range(math.ceil(options.frames / length)):
        counts = playtest(folder, *games[number % len(games)], length, (options.seed, number))
        faults.update(counts[0])
        sights.update(counts[1])
    for what, count in [*sights.items(), *faults.items()]:
        print(f"{count:>9,}  {what}")
    raise SystemExit(faults.total() > 0)


if __name__ == "__main__":
    main()
