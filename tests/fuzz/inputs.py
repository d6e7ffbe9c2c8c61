"""Targets that pass what may be wrong: it must be refused clearly, or else be fit for use."""

import copyreg
import io
import math
import pickle
import plistlib
from contextlib import suppress
from operator import attrgetter

import numpy as np
from support.body_files import MAKERS, TEXT_MAKERS, document, encoded
from support.generators import ARRAY_TYPES, PRIMITIVES

import collide
from collide import BodyFileError, Compound, Grid, Polygon, Polygons, Polyline, Shapes, World
from collide.cocos import UITransform
from fuzz.case import REFUSALS, Refused, expect
from fuzz.queries import ask_world, cocos_call, drawn_world, ray

IMMUTABLE_TYPE = 1 << 8  # a flag that only compiled types have
COMPILED_TYPES = [
    kind
    for name in collide.__all__
    if isinstance(kind := getattr(collide, name), type) and kind.__flags__ & IMMUTABLE_TYPE
]


def use(made, draw, call):
    if isinstance(made, World):
        ask_world(made, draw, call)
    elif isinstance(made, collide.ShapeArray):
        call.attempt(collide.distance, made, draw.shape(1))
        call.attempt(collide.pairs, made)
        call.attempt(Compound, made)
        as_numpy_does = (*REFUSALS, IndexError, OverflowError)
        call.attempt(made.__getitem__, draw.junk(), may_raise=as_numpy_does)
    elif isinstance(made, collide.Shape):
        expect(pickle.loads(pickle.dumps(made)) == made, "a shape differs after pickling")
        call(collide.contact, made, draw.shape(1))
        call(collide.raycast, made, *ray(draw))


def constructors(draw, call):
    kind, (x, y), radius = draw.choice(PRIMITIVES), draw.point(), draw.field("radius")
    rows = np.array([draw.fields(kind) for _ in range(3)])
    make, *arguments = draw.choice(
        [
            (kind, *draw.fields(kind)),
            (ARRAY_TYPES[kind], rows),
            (ARRAY_TYPES[kind], *rows.T),
            (lambda where: ARRAY_TYPES[kind](rows, where=where), [True, False, True]),
            (Polygon, draw.ring(), [draw.ring()]),
            (Polyline, np.array(draw.ring())),
            (Polygons, [draw.ring(4), draw.ring(4)]),
            (Compound, [draw.shape(1), draw.shape(1)]),
            (Shapes, [[draw.shape(1)], [draw.shape(1)]]),
            (Grid, [[1, 0], [1, 1]], (1, 2), x, y),
            (draw.grid().carve, draw.shape(1)),
            (Polygon.hull, draw.ring()),
            (Polygon.regular, x, y, radius, 5, draw.angle()),
            (Polygon.ellipse, x, y, *draw.vector(), 7),
            (Polygon.sector, x, y, radius, draw.angle(), abs(draw.angle()), None),
            (draw.shape().at, *draw.pose(), draw.choice([draw.size(), draw.vector()])),
            (draw.shape().at, *np.transpose([draw.pose(), draw.pose()])),
            (collide.as_shape, Polygon(draw.ring(), [draw.ring()]).__geo_interface__),
            (lambda *given: UITransform(*given).getBoundingBox(), *draw.vector(), (0, 1), (x, y)),
        ]
    )
    if draw.chance(0.7):
        arguments = draw.spoiled_arguments(arguments)
    use(call(make, *arguments, may_raise=REFUSALS), draw, call)


def arguments(draw, call):
    a, b = (draw.shape(1) if draw.chance(0.5) else draw.array(2) for _ in range(2))
    world, vectors = World(), np.array([draw.direction(), draw.direction()])
    world.add([draw.shape(1) for _ in range(3)])
    pair_query = draw.choice(
        [collide.contains, collide.distance, collide.closest_points, collide.contact]
    )
    function, *given = draw.choice(
        [
            (pair_query, a, b),
            (lambda *v: collide.scan(*v[:6], ignore=v[6]), a, *draw.pose(), [0, 1], 1.0, 0),
            (world.scan, *vectors, 0, [0, 1], 1.0),
            (draw.choice([collide.overlap_area, collide.iou]), a, b),
            (lambda *v: collide.signed_distance(*v[:2], max_distance=v[2]), a, b, 1.0),
            (collide.nearest, a, draw.array(3), 2, 1.0),
            (collide.nms, draw.array(3), [1, 2, 3], 0.5),
            (lambda *v: collide.intersects(a, b, margin=v[0], workers=v[1]), 0.5, 2),
            (lambda *v: collide.pairs(*v[:2], margin=v[2]), draw.array(3), None, 0.5),
            (collide.raycast, a, draw.point(), vectors, math.inf),
            (lambda *v: collide.sweep(*v[:3], turn=v[3], pivot=v[4]), a, vectors, b, 1, (0, 0)),
            (world.add, a, 1, 1, False, *draw.pose()),
            (world.move, [0, 2], *vectors, None),
            (world.move, 1, *draw.pose()),
            (world.remove, [0, 1]),
            (world.regroup, [0, 1], [1, 2], 3),
            (world.reshape, [0, 1], [draw.shape(1), draw.shape(1)]),
            (lambda *v: World(touching=v[0], margin=v[1]), True, 0.5),
            (
                lambda *v: collide.raycast(a, (0, 0), (1, 0), solid=v[0], min_distance=v[1]),
                False,
                1,
            ),
            (world.shape, [0, 1]),
            (world.pose, 2),
            (world.query, a, 1, 0),
            (world.raycast, draw.point(), vectors, 1.0, 1, [0, 1]),
            (world.raycast_all, *ray(draw), 1, 0),
            (world.sweep, a, draw.vector(), 1, 0),
            (world.nearest, draw.shape(1), 2, math.inf, 1, 0),
            (world.slide, 0, draw.vector()),
            (lambda *v: world.slide(*v[:3], max_push=v[3]), [0, 1], vectors, 1, 0.5),
            (
                lambda *v: world.walk(*v[:3], up=v[3], max_slope=v[4], step=v[5]),
                0,
                (1, 1),
                1,
                (0, 1),
                0.5,
                1,
            ),
            (lambda side: world.add(a, one_way=side), (0, 1)),
            *[cocos_call(draw)] * 4,
        ]
    )
    before = pickle.dumps(world)
    try:
        call(function, *draw.spoiled_arguments(given), may_raise=(*REFUSALS, KeyError))
    except Refused:
        expect(pickle.dumps(world) == before, "a call that raised changed the world")


class Forged:
    """Pickles as whatever it is given."""

    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


def pickles(draw, call):
    original = draw.choice([draw.shape, lambda: draw.array(3), lambda: drawn_world(draw, call)])()
    make, given, *state = original.__reduce__()
    if state:
        state = [draw.spoiled(state[0])]
    else:
        given = tuple(draw.spoiled_arguments(given))
    data = pickle.dumps(Forged(make, given, *state))
    if call.verbose:
        print(f"# pickled: {make!r}, {given!r}, {state!r}")
    use(call(pickle.loads, data, may_raise=REFUSALS), draw, call)


def blank_objects(draw, call):
    """A pickle can make an object without calling `__init__`."""
    with suppress(TypeError):
        blank = copyreg.__newobj__(draw.choice(COMPILED_TYPES))
        readers = [repr, len, list, hash, pickle.dumps, Compound, Shapes, World().add]
        for read in [*readers, *map(attrgetter, dir(blank))]:
            with suppress(*REFUSALS, AttributeError, pickle.PicklingError):
                read(blank)
        use(blank, draw, call)


def spoiled_file(draw):
    if draw.chance(0.3):
        return draw.spoiled_bytes(draw.choice(list(TEXT_MAKERS.values()))("hero").encode())
    root = document(draw.choice(list(MAKERS)))
    binary = {"fmt": plistlib.FMT_BINARY} if "metadata" in root and draw.chance(0.5) else {}
    if draw.chance(0.5):
        return draw.spoiled_bytes(encoded(root, **binary))
    try:
        return encoded(draw.spoiled(draw.spoiled(root) if draw.chance(0.3) else root), **binary)
    except (*REFUSALS, OverflowError):  # the format cannot hold that value
        raise Refused from None


def body_files(draw, call):
    data = spoiled_file(draw)
    if call.verbose:
        print(f"# file: {data!r}")
    bodies = call(collide.load_bodies, io.BytesIO(data), may_raise=BodyFileError)
    for name in bodies:
        body = call(bodies.__getitem__, name)
        call(body.problems)
        use(call(body.shape), draw, call)
        call.attempt(body.shape, *draw.spoiled_arguments([64, 32]), anchor=draw.point())


def sprites(draw, call):
    height, width, share = draw.randint(1, 12), draw.randint(1, 12), draw.random()
    alpha = [[255 * draw.chance(share) for _ in range(width)] for _ in range(height)]
    tolerance, min_area = draw.choice([0, 0.5, 1, 3, 1e9]), draw.choice([0, 0, 2])
    body = call(collide.trace, np.uint8(alpha), tolerance, min_area=min_area, may_raise=ValueError)
    use(call(body.shape), draw, call)
