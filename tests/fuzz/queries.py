"""Targets that ask about valid shapes, and compare the answers that must agree."""

import copy
import math
import pickle

import numpy as np

import collide
from collide import Compound, Intersection2D, Polygon, Polyline, World
from fuzz.case import expect

PAST_A_LIMIT = ValueError  # a valid pose can still take a valid shape too far


def ray(draw):
    return draw.point(), draw.direction(), draw.choice([math.inf, math.inf, abs(draw.size())])


def sweep_options(draw):
    turn = draw.choice([0, 0, 0, 1e-9, -math.pi / 2, draw.uniform(-7, 7)])
    return {"turn": turn, "pivot": draw.point(), "stop_at_penetration": draw.chance(0.7)}


def rule(draw):
    return draw.choice([{}, {}, {"touching": False}, {"margin": abs(draw.size())}])


def one_pair(draw, call):
    a, b = draw.shape(), draw.shape()
    hit, inner = call(collide.intersects, a, b), call(collide.intersects, a, b, touching=False)
    near = call(collide.intersects, a, b, margin=abs(draw.size()))
    gap, touch = call(collide.distance, a, b), call(collide.contact, a, b)
    refusal = TypeError if isinstance(a, Compound | Polyline) else ()
    holds = call.attempt(collide.contains, a, b, may_raise=refusal)
    if a.bounds and b.bounds:
        expect(np.isfinite(call(collide.closest_points, a, b)).all(), "closest_points: not finite")
    if draw.is_exact:
        expect(hit == call(collide.intersects, b, a), "intersects depends on the order")
        expect(hit == (gap == 0), "distance and intersects disagree")
        expect(hit == (touch is not None), "contact and intersects disagree")
        expect(inner <= hit <= near, "a stricter rule hits more")
        expect(hit or not holds or not b.bounds, "contains without intersects")


def one_cast(draw, call):
    target, mover = draw.shape(), draw.shape(1)
    origin, direction, limit = ray(draw)
    hit = call(collide.raycast, target, origin, direction, limit)
    if draw.is_exact and call(collide.intersects, target, origin):
        expect(hit and hit.distance == 0, "a ray from inside does not hit at once")
    least = abs(draw.size())
    hit = call(
        collide.raycast,
        target,
        origin,
        direction,
        limit,
        solid=draw.chance(0.5),
        min_distance=least,
    )
    expect(not hit or least <= hit.distance <= limit, "raycast: a hit is out of its range")
    call(collide.sweep, mover, draw.vector(), target, **sweep_options(draw))


def pieces(draw, call):
    polygon = Polygon(draw.ring(), [draw.ring() for _ in range(draw.randrange(3))])
    most = draw.choice([None, 3, 4, 8])
    parts = call(polygon.convex_parts, most)
    expect(Compound(parts).bounds is not None, "convex_parts: none")
    sizes = [len(part.vertices) for part in parts if isinstance(part, Polygon)]
    expect(not most or max(sizes, default=0) <= most, "convex_parts: too many vertices")


def rebuilt(shape):
    """An equal shape that shares nothing."""
    if isinstance(shape, Compound):
        return Compound(list(map(rebuilt, shape.parts)))
    return eval(repr(shape), vars(collide)) if isinstance(shape, Polygon | Polyline) else shape


def poses(draw, call):
    """A large shape is placed without a copy, and must answer as the copy would."""
    parts = [draw.shape(1) for _ in range(20)]
    base = draw.choice([Polygon(draw.ring(40)), Polyline(draw.ring(40)), Compound(parts)])
    pose, other, aim = draw.pose(), draw.shape(1), ray(draw)
    plain = rebuilt(call(base.at, *pose, may_raise=PAST_A_LIMIT))
    near = call(other.at, *pose, may_raise=PAST_A_LIMIT)
    for query in (collide.intersects, collide.distance):
        is_same = call(query, base.at(*pose), near) == query(plain, near)
        expect(is_same or not draw.is_exact, f"{query.__name__}: a placed shape differs")
    is_same = call(collide.raycast, base.at(*pose), *aim) == collide.raycast(plain, *aim)
    expect(is_same or not draw.is_exact, "raycast: a placed shape differs")
    call(collide.overlap_area, base.at(*pose), near)  # from its base's pieces, so only to rounding


def rows_of(array, call):
    """An absent row is an empty Compound."""
    return call(list, array, may_raise=PAST_A_LIMIT)


def arrays(draw, call):
    count = draw.count()
    a, b = draw.array(count), draw.array(count) if draw.chance(0.6) else draw.shape()
    firsts = rows_of(a, call)
    seconds = rows_of(b, call) if isinstance(b, collide.ShapeArray) else [b] * count
    if draw.chance(0.5):
        a, b, firsts, seconds = b, a, seconds, firsts
    for query, options in ((collide.intersects, rule(draw)), (collide.distance, {})):
        found = call(query, a, b, **options).tolist()
        alone = [query(*pair, **options) for pair in zip(firsts, seconds, strict=True)]
        expect(found == alone or not draw.is_exact, f"{query.__name__}: an array differs")
    call.attempt(collide.contains, a, b)
    call(collide.closest_points, a, b)
    if count < 10:
        call(collide.contact, a, b)
        call(collide.sweep, a, draw.vector(), b, **sweep_options(draw))


def many_rays(draw, call):
    target = draw.shape() if draw.chance(0.5) else Compound(rows_of(draw.array(129), call))
    count, is_fan = draw.choice([1, 9, 200]), draw.chance(0.5)
    origins = [draw.point()] * count if is_fan else [draw.point() for _ in range(count)]
    directions = [draw.direction() for _ in range(count)]
    found = call(collide.raycast, target, origins, directions).distance.tolist()
    alone = [collide.raycast(target, *one) for one in zip(origins, directions, strict=True)]
    alone = [hit.distance if hit else math.inf for hit in alone]
    expect(found == alone or not draw.is_exact, "raycast: an array differs")


def all_pairs(draw, call):
    a, b, options = draw.array(draw.count()), draw.array(draw.count()), rule(draw)
    rows_of(a, call), rows_of(b, call)
    for other in (None, b):
        found = sorted(call(collide.pairs, a, other, **options).tolist())
        table = call(collide.intersects, a[:, None], a if other is None else b, **options)
        expected = np.argwhere(np.triu(table, 1) if other is None else table).tolist()
        expect(found == expected or not draw.is_exact, "pairs and intersects disagree")


def change_world(world, draw, call):
    ids = draw.sample(world.ids.tolist(), min(len(world), draw.choice([1, 1, 3, 200])))
    poses = np.reshape([draw.pose() for _ in ids], (-1, 3))
    added = draw.shape(1) if draw.chance(0.7) else draw.array(min(draw.count(), 33))
    changes = [(world.add, added, draw.choice([1, 1, 2]), collide.ALL, draw.chance(0.3))] * 2
    if ids:
        changes += [(world.move, ids, *poses.T), (world.move, ids[0], *draw.vector())]
        changes += [(world.remove, ids), (world.regroup, ids, 1, 3)]
        changes += [
            (world.reshape, ids[0], draw.shape(1)),
            (world.reshape, ids, draw.array(len(ids))),
        ]
        changes += [(world.slide, ids[0], draw.vector())] * 2
    call.attempt(*draw.choice(changes), may_raise=PAST_A_LIMIT)


def ask_world(world, draw, call):
    probe = draw.shape(1) if draw.chance(0.7) else draw.array(3)
    if isinstance(probe, collide.ShapeArray):
        rows_of(probe, call)
    origin, direction, limit = ray(draw)
    directions = draw.choice([direction, [draw.direction() for _ in range(40)]])
    call(world.step)
    call(world.query, probe, **rule(draw))
    call(world.nearest, probe, draw.choice([0, 1, 3, 100]), limit)
    passes = draw.choice([{}, {"solid": draw.chance(0.5), "min_distance": abs(draw.size())}])
    call(world.raycast, origin, directions, limit, **passes)
    call(world.raycast_all, origin, directions, limit)
    call(world.sweep, probe, draw.vector(), **sweep_options(draw))


def drawn_world(draw, call):
    world = World(**rule(draw))
    for _ in range(draw.randrange(12)):
        change_world(world, draw, call)
        if draw.chance(0.3):
            ask_world(world, draw, call)
    return world


def worlds(draw, call):
    world = drawn_world(draw, call)
    found = call(world.pairs).tolist()
    for twin in (call(copy.copy, world), call(pickle.loads, pickle.dumps(world))):
        expect(twin.pairs().tolist() == found or not draw.is_exact, "a world's copy differs")
    probe = draw.shape(1)
    expected = [id_ for id_ in world if collide.intersects(probe, world.shape(id_))]
    found = call(world.query, probe).tolist()
    expect(found == expected or not draw.is_exact, "query and intersects disagree")


def cocos_call(draw):
    """One of Cocos's functions, and valid arguments for it."""
    point, radius, ring = draw.point, lambda: draw.field("radius"), draw.ring

    def rect():
        return tuple(draw.fields(collide.Rect))

    def obb():
        return collide.OBB(*draw.fields(collide.OBB))

    signatures = {
        "rectRect": (rect, rect),
        "rectCircle": (rect, point, radius),
        "rectPolygon": (rect, ring),
        "polygonPolygon": (ring, ring),
        "lineLine": (point, point, point, point),
        "circleCircle": (point, radius, point, radius),
        "pointInPolygon": (point, ring),
        "polygonCircle": (ring, point, radius),
        "lineRect": (point, point, rect),
        "linePolygon": (point, point, ring),
        "pointLineDistance": (point, point, point, lambda: draw.chance(0.5)),
        "obbObb": (obb, obb),
        "obbRect": (obb, rect),
        "obbCircle": (obb, point, radius),
        "obbPolygon": (obb, ring),
    }
    name = draw.choice(list(signatures))
    return getattr(Intersection2D, name), *(make() for make in signatures[name])


def cocos(draw, call):
    call(*cocos_call(draw))
