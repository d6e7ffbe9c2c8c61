"""A World against a model that keeps a dict of objects and answers by brute force."""

import copy
import math
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from support.cast_checks import any_heading, hit_at
from support.generators import (
    KINDS,
    PRIMITIVES,
    as_array,
    grid_points,
    grid_shape,
    pick,
    random_shape,
    seeded,
)

import collide
from collide import ALL, Compound, Shapes, World

GROUPS = (1, 1, 2, 3, 2**63, 0)
MASKS = (ALL, ALL, ALL, 1, 2, 2**63 + 1, 0)


@dataclass
class Thing:
    added: collide.Shape
    pose: tuple
    group: int
    mask: int
    static: bool

    @property
    def placed(self):
        return self.added.at(*self.pose)

    def agrees_with(self, other):
        return bool(self.group & other.mask and self.mask & other.group)


class Trial:
    """Each action does one thing to both the world and the model, and compares them."""

    def __init__(self, rng, batch, on_grid):
        self.rng, self.batch, self.on_grid = rng, batch, on_grid
        self.reach = 2 + 2 * math.isqrt(batch)
        self.world, self.things, self.stepped, self.last_id = World(), {}, set(), -1
        self.new_hits, self.standing_hits = set(), set()

    def new_shape(self, kind=None):
        kind = kind or pick(self.rng, KINDS)
        return grid_shape(self.rng, kind, 1) if self.on_grid else random_shape(self.rng, kind, 0.3)

    def new_pose(self):
        if self.on_grid:
            return *self.new_vector(), pick(self.rng, (0, 0, math.pi / 2))
        return *self.new_vector(), self.rng.uniform(-4, 4)

    def new_vector(self):
        if self.on_grid:
            return grid_points(self.rng, 1, self.reach)[0].tolist()
        return self.rng.uniform(-self.reach, self.reach, 2).tolist()

    def new_thing(self, kind=None):
        group, mask = pick(self.rng, GROUPS), pick(self.rng, MASKS)
        return Thing(self.new_shape(kind), self.new_pose(), group, mask, self.rng.random() < 0.3)

    def probe(self):
        return self.new_shape().at(*self.new_pose())

    def some_ids(self):
        count = pick(self.rng, (1, self.rng.integers(1, self.batch + 1)))
        return self.rng.permutation(list(self.things))[:count].tolist()

    def scope(self):
        """Options for a query, and the ids and shapes that it should see."""
        mask, ignore = pick(self.rng, MASKS), pick(self.rng, (None, self.some_ids()[0]))
        ids = [id for id, thing in self.things.items() if thing.group & mask and id != ignore]
        shapes = Shapes([self.things[id].placed for id in ids])
        return {"mask": mask, "ignore": ignore}, np.array(ids, int), shapes

    def note_added(self, ids, things):
        assert (np.diff([self.last_id, *ids]) > 0).all()
        self.things.update(zip(ids, things, strict=True))
        self.last_id = ids[-1]

    def set_pose(self, id, pose):
        if pose != self.things[id].pose:
            self.standing_hits = {pair for pair in self.standing_hits if id not in pair}
        self.things[id].pose = pose

    def add_one(self):
        new = self.new_thing()
        x, y, angle = new.pose
        id = self.world.add(new.added, new.group, new.mask, new.static, x=x, y=y, angle=angle)
        assert type(id) is int
        self.note_added([id], [new])

    def add_many(self):
        kind = pick(self.rng, (None, None, *PRIMITIVES))
        new = [self.new_thing(kind) for _ in range(self.rng.integers(1, self.batch + 1))]
        shapes, poses, *options = zip(*(vars(thing).values() for thing in new), strict=True)
        x, y, angle = np.transpose(poses)
        ids = self.world.add(as_array(shapes), *options, x=x, y=y, angle=angle)
        self.note_added(ids.tolist(), new)

    def move(self):
        ids, keeps_angle = self.some_ids(), self.rng.random() < 0.3
        for id in ids:
            old, new = self.things[id].pose, self.new_pose()
            if self.rng.random() < 0.5 and not self.on_grid:
                new = tuple(np.add(old, self.rng.normal(0, 0.1, 3)))
            self.set_pose(id, (*new[:2], old[2] if keeps_angle else new[2]))
        x, y, angle = np.squeeze(np.transpose([self.things[id].pose for id in ids]))
        self.world.move(ids if len(ids) > 1 else ids[0], x, y, None if keeps_angle else angle)

    def remove(self):
        ids = self.some_ids()
        self.world.remove(ids if len(ids) > 1 else ids[0])
        for id in ids:
            del self.things[id]
            assert id not in self.world

    def regroup(self):
        ids, field = self.some_ids(), pick(self.rng, ("group", "mask"))
        values = [pick(self.rng, GROUPS + MASKS) for _ in ids]
        self.world.regroup(ids, **{field: values})
        for id, value in zip(ids, values, strict=True):
            setattr(self.things[id], field, value)

    def fail(self):
        ids = self.some_ids()
        bad = np.r_[np.zeros(len(ids) - 1), math.nan]
        with pytest.raises(ValueError):
            self.world.move(ids, 0, bad)
        with pytest.raises(ValueError):
            self.world.add(collide.Circles(0, bad, 9))
        with pytest.raises(KeyError):
            self.world.remove([*ids, self.last_id + 1])

    def replace_with_a_copy(self):
        original = self.world
        duplicate = pick(
            self.rng, (World.copy, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w)))
        )
        self.world = duplicate(original)
        original.remove(original.ids)

    def look(self):
        assert list(self.world) == list(self.things) and len(self.world) == len(self.things)
        for id in self.some_ids():
            assert self.world.shape(id) == self.things[id].placed
            assert self.world.pose(id) == self.things[id].pose

    def touching(self):
        ids, things = list(self.things), list(self.things.values())
        shapes = Shapes([thing.placed for thing in things])
        met = np.argwhere(np.triu(collide.intersects(shapes[:, None], shapes), 1))
        near = {(ids[i], ids[j]) for i, j in met} | self.new_hits | self.standing_hits
        return {pair for pair in near if self.may_pair(*map(self.things.get, pair))}

    @staticmethod
    def may_pair(a, b):
        return a and b and a.agrees_with(b) and not (a.static and b.static)

    def pairs(self):
        assert rows_of(self.world.pairs()) == sorted(self.touching())

    def step(self):
        now, events = self.touching(), self.world.step()
        assert rows_of(events.began) == sorted(now - self.stepped)
        assert rows_of(events.ended) == sorted(self.stepped - now)
        self.stepped, self.new_hits, self.standing_hits = now, set(), self.standing_hits & now

    def query(self):
        options, ids, shapes = self.scope()
        rule = pick(self.rng, ({}, {"touching": False}, {"margin": 1.5}))
        probes = Shapes([self.probe() for _ in range(5)])
        hits = collide.intersects(probes[:, None], shapes, **rule)
        assert self.world.query(probes[0], **options, **rule).tolist() == ids[hits[0]].tolist()
        expected = [(row, ids[column]) for row, column in np.argwhere(hits)]
        assert rows_of(self.world.query(probes, **options, **rule)) == expected

    def raycast(self):
        options, ids, shapes = self.scope()
        way = pick(self.rng, ((1, 0), (0, -1), (1, 1), any_heading(self.rng)))
        ray = (self.new_vector(), way, pick(self.rng, (3, math.inf)))
        each = collide.raycast(shapes, *ray)
        order = np.argsort(each.distance, kind="stable")[: each.hit.sum()]
        expected = [collide.RayHit(*hit_at(each, row)[:3], ids[row]) for row in order]
        assert self.world.raycast_all(*ray, **options) == expected
        first = expected[0] if expected else None
        assert self.world.raycast(*ray, **options) == first
        assert hit_at(self.world.raycast([ray[0]], *ray[1:], **options), 0) == first
        rays, hits = self.world.raycast_all([ray[0]] * 2, *ray[1:], **options)
        assert rays.tolist() == [0] * len(expected) + [1] * len(expected)
        assert [hit_at(hits, row) for row in range(len(rays))] == expected * 2

    def sweep(self):
        options, ids, shapes = self.scope()
        mover, motion = self.probe(), self.new_vector()
        turning = pick(self.rng, ({}, {}, {"turn": 1.5, "pivot": self.new_vector()}))
        hit = self.world.sweep(mover, motion, **options, **turning)
        assert hit_at(self.world.sweep(mover, [motion], **options, **turning), 0) == hit
        expected = collide.sweep(mover, motion, Compound(shapes), **turning)
        assert (hit is None) == (expected is None)
        if hit is not None:
            assert (hit.fraction, hit.index) == (expected.fraction, ids[expected.index])
            assert hit.point == expected.point and hit.normal == expected.normal

    def nearest(self):
        options, ids, shapes = self.scope()
        probe, k, limit = self.probe(), pick(self.rng, (1, 3, 50)), pick(self.rng, (2, math.inf))
        gaps = collide.distance(probe, shapes)
        order = [row for row in np.argsort(gaps, kind="stable")[:k] if gaps[row] <= min(limit, 1e9)]
        found = self.world.nearest(probe, k, limit, **options)
        assert found.ids.tolist() == ids[order].tolist()
        assert found.distances.tolist() == gaps[order].tolist()
        padded, spare = self.world.nearest(Shapes([probe]), k, limit, **options), k - len(order)
        assert padded.ids.tolist() == [[*found.ids, *[-1] * spare]]
        assert padded.distances.tolist() == [[*found.distances, *[math.inf] * spare]]

    def slide(self):
        id, motion, twin = self.some_ids()[0], self.new_vector(), self.world.copy()
        slider, result = self.things[id], self.world.slide(id, motion)
        assert twin.slide(id, motion) == result
        self.set_pose(id, (*result.position, slider.pose[2]))
        hits = {(min(id, hit.index), max(id, hit.index)) for hit in result.hits}
        self.new_hits |= hits
        self.standing_hits |= hits
        walls = [
            t.placed for t in self.things.values() if t is not slider and t.agrees_with(slider)
        ]
        contact = collide.contact(Compound(walls), slider.placed)
        assert result.stuck or contact is None or contact.depth < 1e-12


def rows_of(pairs):
    assert pairs.shape[1:] == (2,)
    return [tuple(row) for row in pairs.tolist()]


CHANGES = [Trial.add_one, Trial.add_many, Trial.move, Trial.move, Trial.remove, Trial.regroup]
CHANGES += [Trial.slide, Trial.fail]
CHECKS = [
    Trial.look,
    Trial.pairs,
    Trial.step,
    Trial.query,
    Trial.raycast,
    Trial.sweep,
    Trial.nearest,
]


@pytest.mark.parametrize("on_grid", [False, True], ids=["anywhere", "on a grid"])
@pytest.mark.parametrize(("batch", "actions"), [(2, 2500), (15, 1500), (150, 400)])
def test_a_world_agrees_with_brute_force(batch, actions, on_grid):
    rng = seeded("world model", batch, on_grid)
    trial = Trial(rng, batch, on_grid)
    for _ in range(actions):
        if len(trial.things) <= batch:
            trial.add_many()
        elif len(trial.things) > 4 * batch + 10:
            trial.remove()
        elif rng.random() < 0.01:
            trial.replace_with_a_copy()
        else:
            pick(rng, CHANGES + CHECKS)(trial)
