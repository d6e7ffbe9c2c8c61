"""`World`, beside physics engines whose shapes are all sensors.

The engines are spared two things that we do: they move their bodies themselves, with no call from
Python, and they have no callbacks, so they report no events.
"""

import ctypes
from collections import deque

import Box2D
import numpy as np
import pymunk

from benchmarks import scenes
from benchmarks.harness import Entrant, Figure, Race, best_times, require, row
from benchmarks.native import box2d, call, floats
from collide import Capsule, OBBs, Rects, World

DT = 1 / 60
FRAMES_A_LAP = 60
NO_TILES = np.empty((0, 4))


class Simulation:
    """Boxes that drift and spin among tiles. They turn back every lap, so the crowd stays dense.

    Objects are numbered with the boxes first, then the tiles.
    """

    frame = 0

    def play(self, frames):
        for _ in range(frames):
            self.step()
            self.frame += 1
            if self.frame % FRAMES_A_LAP == 0:
                self.turn_back()


class Ours(Simulation):
    def __init__(self, boxes, velocities, tiles):
        x, y, width, height, angle = boxes.T
        self.poses, self.strides = np.array([x, y, angle]), velocities.T.copy() * DT
        self.world = World()
        self.ids = self.world.add(OBBs(0, 0, width, height, 0), x=x, y=y, angle=angle)
        self.world.add(Rects(tiles), static=True)

    def step(self):
        self.poses += self.strides
        self.world.move(self.ids, *self.poses)
        self.world.step()

    def turn_back(self):
        self.strides *= -1

    def touching(self):
        return set(map(tuple, (self.world.pairs() - self.ids[0]).tolist()))


class Pymunk(Simulation):
    def __init__(self, boxes, velocities, tiles):
        self.space = pymunk.Space()
        self.bodies, self.movers = [], []
        for (x, y, width, height, angle), (vx, vy, spin) in zip(
            boxes.tolist(), velocities.tolist(), strict=True
        ):
            body = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
            body.position, body.angle = (x, y), angle
            body.velocity, body.angular_velocity = (vx, vy), spin
            self.bodies.append(body)
            self.movers.append(pymunk.Poly.create_box(body, (width, height)))
        walls = [
            pymunk.Poly.create_box_bb(self.space.static_body, pymunk.BB(x, y, x + w, y + h))
            for x, y, w, h in tiles.tolist()
        ]
        self.numbers = {shape: number for number, shape in enumerate(self.movers + walls)}
        for shape in self.numbers:
            shape.sensor = True
        self.space.add(*self.bodies, *self.numbers)
        # Leak the space: pymunk takes 20 seconds to free one of 100,000 bodies.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.space))

    def step(self):
        self.space.step(DT)

    def turn_back(self):
        for body in self.bodies:
            body.velocity, body.angular_velocity = -body.velocity, -body.angular_velocity

    def touching(self):
        return {
            (number, self.numbers[hit.shape])
            for number, shape in enumerate(self.movers)
            for hit in self.space.shape_query(shape)
            if number < self.numbers[hit.shape]
        }


class Box2d(Simulation):
    def __init__(self, boxes, velocities, tiles):
        self.world = Box2D.b2World(gravity=(0, 0), doSleep=False)
        self.world.continuousPhysics = False
        self.bodies = []
        for (x, y, width, height, angle), (vx, vy, spin) in zip(
            boxes.tolist(), velocities.tolist(), strict=True
        ):
            body = self.world.CreateDynamicBody(
                position=(x, y), angle=angle, linearVelocity=(vx, vy), angularVelocity=spin
            )
            self.attach(body, len(self.bodies), (width / 2, height / 2))
            self.bodies.append(body)
        ground = self.world.CreateStaticBody()
        for number, (x, y, w, h) in enumerate(tiles.tolist(), start=len(boxes)):
            self.attach(ground, number, (w / 2, h / 2, (x + w / 2, y + h / 2), 0))

    @staticmethod
    def attach(body, number, box):
        shape = Box2D.b2PolygonShape(box=box)
        shape.radius = 0
        body.CreateFixture(shape=shape, isSensor=True, userData=number)

    def step(self):
        self.world.Step(DT, 0, 0)

    def turn_back(self):
        for body in self.bodies:
            body.linearVelocity, body.angularVelocity = -body.linearVelocity, -body.angularVelocity

    def touching(self):
        self.world.Step(0, 0, 0)  # Box2D tests before it moves, so it is one step behind.
        return {
            tuple(sorted((contact.fixtureA.userData, contact.fixtureB.userData)))
            for contact in self.world.contacts
            if contact.touching
        }


class Box2d3(Simulation):
    """It does report events."""

    MOST_OVERLAPS = 32

    def __init__(self, boxes, velocities, tiles):
        x, y, width, height = tiles.T
        walls = scenes.corners(np.c_[x + width / 2, y + height / 2, width, height, 0 * x])
        self.count, self.loops = len(boxes), box2d.loops()
        movers = self.count, floats(boxes), floats(velocities)
        self.world = call(self.loops.make_simulation, *movers, len(walls), box2d.polygons(walls))

    def step(self):
        call(self.loops.step_simulation, self.world, DT)

    def turn_back(self):
        call(self.loops.turn_back, self.world)

    def touching(self):
        others = np.full((self.count, self.MOST_OVERLAPS), -1, np.intc)
        call(self.loops.list_overlaps, self.world, self.MOST_OVERLAPS, others)
        return {(i, j) for i, row in enumerate(others.tolist()) for j in row if i < j}


ENGINES = {"pymunk": Pymunk, "Box2D": Box2d}


def nearly_same_pairs(ours, theirs):
    """Box2D works in float32, so a few pairs that graze may fall the other way."""
    differing = len(ours ^ theirs)
    require(differing <= 1 + len(ours) / 1000, f"{differing} of {len(ours)} pairs differ")


def race(boxes, tiles, peers):
    velocities = np.random.default_rng(5).uniform(-3, 3, (len(boxes), 3))
    frames = min(max(50_000 // len(boxes), 1), FRAMES_A_LAP)

    def entrant(kind):
        simulation = kind(boxes, velocities, tiles)
        return Entrant(lambda: simulation.play(frames), read=lambda _: simulation.touching())

    engines = {name: entrant(ENGINES[name]) for name in peers}
    native = {box2d.NAME: entrant(Box2d3)} if "pymunk" in peers else {}
    return Race(entrant(Ours), engines, frames, nearly_same_pairs, native)


@row("World: move and step 10,000 boxes", 2, 10_000, ["pymunk"], python_target=6)
@row("World: move and step 10,000 boxes, against Box2D", None, 10_000, ["Box2D"])
@row("World: move and step 100 boxes", 3, 100, ENGINES)
@row("World: move and step 100,000 boxes", 3, 100_000, ENGINES)
def moving_crowd(n, peers):
    return race(scenes.crowd(scenes.obbs, n), NO_TILES, peers)


@row("World: move and step 100 boxes among 100,000 static tiles", 3)
def movers_among_tiles():
    tiles = scenes.tiles(100_000)
    return race(scenes.obbs(np.random.default_rng(1), 100, tiles[:, 0].max()), tiles, ENGINES)


@row("World: one move, then one query, among 10,000", 5)
def move_then_query():
    rng, boxes = np.random.default_rng(1), scenes.crowd(scenes.obbs, 10_000)
    at_rest = boxes, np.zeros((len(boxes), 3)), NO_TILES
    ours, theirs = Ours(*at_rest), Pymunk(*at_rest)
    world, space = ours.world, theirs.space

    # Out and back, so that every run starts from the same world and really moves things.
    chosen = np.tile(rng.choice(len(boxes), 500, replace=False), 2)
    places = boxes[chosen, :2]
    places[:500] += rng.uniform(-1, 1, (500, 2))
    our_moves = list(zip(ours.ids[chosen].tolist(), *places.T.tolist(), strict=True))
    their_moves = [
        (theirs.bodies[i], theirs.movers[i], tuple(place))
        for i, place in zip(chosen, places.tolist(), strict=True)
    ]

    def our_run():
        found = []
        for id_, x, y in our_moves:
            world.move(id_, x, y)
            found.append(world.query(world.shape(id_), ignore=id_))
        return found

    def their_run():
        found = []
        for body, shape, place in their_moves:
            body.position = place
            space.reindex_shapes_for_body(body)
            found.append(space.shape_query(shape))
        return found

    def our_numbers(found):
        return [(move, id_ - ours.ids[0]) for move, ids in enumerate(found) for id_ in ids]

    def their_numbers(found):
        return sorted(
            (move, theirs.numbers[hit.shape]) for move, hits in enumerate(found) for hit in hits
        )

    peer = Entrant(their_run, their_numbers)
    return Race(Entrant(our_run, our_numbers), {"pymunk": peer}, len(chosen))


@row("World: copy() and a tick of 16 players among 100,000 static tiles, in ticks", 2)
def rollback():
    """A server keeps the last eight states, so each tick also frees one."""
    tiles, rng = scenes.tiles(100_000), np.random.default_rng(1)
    motions = rng.uniform(-0.3, 0.3, (50, 16, 2))
    motions = [list(map(tuple, frame)) for frame in np.r_[motions, -motions].tolist()]
    x, y = rng.uniform(0, tiles[:, 0].max(), (2, 16))

    def game(saves):
        world, history = World(), deque(maxlen=8)
        world.add(Rects(tiles), static=True)
        players = world.add(Capsule(0, 0, 0, 0.4, 0.2), x=x, y=y).tolist()

        def play():
            for frame in motions:
                if saves:
                    history.append(world.copy())
                for player, motion in zip(players, frame, strict=True):
                    world.slide(player, motion)
                world.step()

        play()
        return play

    with_copy, alone = best_times([game(True), game(False)], 0.5)
    return Figure(with_copy / alone, "ticks")
