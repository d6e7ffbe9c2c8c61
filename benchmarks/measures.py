"""`contact`, `distance` and `contains`."""

import numpy as np
import shapely

from benchmarks import pymunk_shapes, scenes
from benchmarks.harness import Entrant, Race, calls, mostly_within, row, within
from benchmarks.native import box2d
from collide import (
    OBB,
    Compound,
    OBBs,
    Polygon,
    Polygons,
    Rects,
    contact,
    contains,
    distance,
    intersects,
)

CALLS = 1000


def overlapping_boxes(n):
    """Only hits, because pymunk's `shapes_collide` raises on a miss."""
    a, b = scenes.couples(scenes.obbs, 3 * n)
    hits = np.flatnonzero(intersects(OBBs(a), OBBs(b)))[:n]
    return a[hits], b[hits]


def pymunk_contacts(a, b):
    """pymunk reports depths at its clipped points only, so it is the normals that are compared."""
    polygons = (pymunk_shapes.loose_polygons(scenes.corners(boxes[:CALLS])) for boxes in (a, b))
    return calls("{0}.shapes_collide({1})", list(zip(*polygons, strict=True)), read=normals)


def normals(contacts):
    return [tuple(each.normal) for each in contacts]


@row("contact: 30,000 overlapping OBB pairs", 2, python_target=100)
def contact_arrays():
    a, b = overlapping_boxes(30_000)
    ours = Entrant(lambda: contact(OBBs(a), OBBs(b)), read=lambda contacts: contacts.normal)
    in_c = box2d.polygon_normals(scenes.corners(a), scenes.corners(b))
    native = {box2d.NAME: Entrant(in_c, check=mostly_within(1e-3))}
    return Race(ours, {"pymunk": pymunk_contacts(a, b)}, len(a), within(1e-9), native)


@row("contact: one call, two boxes", 25)
def one_contact():
    a, b = overlapping_boxes(CALLS)
    cases = [(OBB(*p), OBB(*q)) for p, q in zip(a, b, strict=True)]
    ours = calls("contact({0}, {1})", cases, read=normals, contact=contact)
    return Race(ours, {"pymunk": pymunk_contacts(a, b)}, check=within(1e-9))


@row("distance: 30,000 octagon pairs", 2, python_target=10)
def octagon_distances():
    a, b = scenes.couples(scenes.octagons, 30_000)
    ready = shapely.polygons(a), shapely.polygons(b)
    return Race(
        lambda: distance(Polygons(a), Polygons(b)),
        {"shapely, ready": lambda: shapely.distance(*ready)},
        len(a),
        within(1e-9),
        {box2d.NAME: Entrant(box2d.distances(a, b), check=within(1e-3))},
    )


@row("contains: 100,000 OBBs in a 2,000-vertex road", 10)
def cars_on_road():
    rng, n = np.random.default_rng(1), 100_000
    outer, inner = scenes.ring_road(2000, radius=300, width=12)
    cars = scenes.obbs(rng, n, side=18)
    cars[:, :2] += scenes.circuit(rng.uniform(0, 2 * np.pi, n), radius=300) - 9
    road, prepared = Polygon(outer, [inner]), shapely.Polygon(outer, [inner])
    shapely.prepare(prepared)
    ready = shapely.polygons(scenes.corners(cars))
    return Race(
        lambda: contains(road, OBBs(cars)),
        {"shapely, prepared": lambda: shapely.covers(prepared, ready)},
        n,
    )


def contacts_in_level(copies):
    """Boxes against `copies` squared of one patch of 1,000 tiles, each box in a random copy.

    Every box meets the same tiles in a level of any size, so the depths can be compared.
    """
    rng, patch = np.random.default_rng(1), scenes.tiles(1000)
    side = patch[:, :2].max() + 1
    shifts = np.array([(x, y, 0, 0) for x in range(copies) for y in range(copies)]) * (side + 4)
    level = Compound(Rects((patch + shifts[:, None]).reshape(-1, 4)))
    boxes = scenes.obbs(rng, CALLS, side)
    boxes[:, 2:4] /= 3
    boxes[:, :2] += rng.choice(shifts, CALLS)[:, :2]
    return calls(
        "contact(level, {0})",
        [(OBB(*box),) for box in boxes],
        read=lambda contacts: [each.depth if each else -1 for each in contacts],
        contact=contact,
        level=level,
    )


@row("contact: a box against 100,000 tiles", 1 / 2)
def box_in_level():
    small = {"ourselves, 1,000 tiles": contacts_in_level(1)}
    return Race(contacts_in_level(10), small, check=within(1e-9), in_turns=False)
