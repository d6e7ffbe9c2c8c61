"""What each peer offers for a query on a pair of kinds."""

from functools import partial

import numpy as np
import pygame
import pygame.geometry
import pymunk
import shapely

from benchmarks import numba_loops
from benchmarks.harness import Entrant, calls
from benchmarks.matrix.kinds import CAPSULE, CIRCLE, OBB, POINT, RECT, SOLID

MARGIN = 0.25

# {0} and {1} are shapely geometries and {2} the sum of the radii that they lack.
SHAPELY = {
    "intersects": "shapely.intersects({0}, {1})",
    "interiors": "shapely.relate_pattern({0}, {1}, 'T********')",
    "margin": f"shapely.dwithin({{0}}, {{1}}, {MARGIN})",
    "contains": "shapely.covers({0}, {1})",
    "distance": "shapely.distance({0}, {1})",
    "closest_points": "shapely.shortest_line({0}, {1})",
}
SHAPELY_ROUND = {
    "intersects": "shapely.dwithin({0}, {1}, {2})",
    "margin": f"shapely.dwithin({{0}}, {{1}}, {{2}} + {MARGIN})",
    "distance": "shapely.distance({0}, {1}) - {2}",
}
SHAPELY_ANSWERS = {"distance": partial(np.maximum, 0), "closest_points": shapely.length}

PYGAME_SHAPES = {POINT: tuple, RECT: pygame.FRect, CIRCLE: pygame.geometry.Circle}
PYGAME = {
    ("intersects", RECT, POINT): "{0}.collidepoint({1})",
    ("intersects", POINT, RECT): "{1}.collidepoint({0})",
    ("intersects", RECT, RECT): "{0}.colliderect({1})",
    ("intersects", CIRCLE, POINT): "{0}.collidepoint({1})",
    ("intersects", POINT, CIRCLE): "{1}.collidepoint({0})",
    ("intersects", CIRCLE, RECT): "{0}.colliderect({1})",
    ("intersects", RECT, CIRCLE): "{1}.colliderect({0})",
    ("intersects", CIRCLE, CIRCLE): "{0}.collidecircle({1})",
    ("contains", RECT, POINT): "{0}.collidepoint({1})",
    ("contains", RECT, RECT): "{0}.contains({1})",
    ("contains", CIRCLE, POINT): "{0}.collidepoint({1})",
    ("contains", CIRCLE, RECT): "{0}.contains({1})",
    ("contains", CIRCLE, CIRCLE): "{0}.contains({1})",
}
NUMBA = {CIRCLE: numba_loops.circles_meet, RECT: numba_loops.rects_meet, OBB: numba_loops.obbs_meet}


def shapely_form(query, a, b):
    return (SHAPELY_ROUND if a.round or b.round else SHAPELY).get(query)


def shapely_arrays(query, a, b, a_rows, b_rows):
    form = shapely_form(query, a, b)
    if not form:
        return {}
    first, second, radii = a.core(a_rows), b.core(b_rows), a.radius(a_rows) + b.radius(b_rows)
    is_line = shapely.get_dimensions(first[0]) == 1
    # A prepared line's shortest_line overlooks that the line may lie inside a polygon.
    if len(first) < len(second) and not (query == "closest_points" and is_line):
        shapely.prepare(first)
    run = eval(f"lambda a, b, radii: {form.format('a', 'b', 'radii')}", {"shapely": shapely})
    read = SHAPELY_ANSWERS.get(query, np.asarray)
    return {"shapely, ready": Entrant(partial(run, first, second, radii), read, len(second))}


def shapely_calls(query, a, b, a_rows, b_rows):
    form = shapely_form(query, a, b)
    if not form:
        return {}
    radii = np.broadcast_to(a.radius(a_rows) + b.radius(b_rows), len(a_rows)).tolist()
    cases = list(zip(a.core(a_rows), b.core(b_rows), radii, strict=True))
    return {"shapely": calls(form, cases, SHAPELY_ANSWERS.get(query, list), shapely=shapely)}


def pygame_calls(query, a, b, a_rows, b_rows):
    if (query, a, b) not in PYGAME:
        return {}
    shapes = map(PYGAME_SHAPES[a], a_rows.tolist()), map(PYGAME_SHAPES[b], b_rows.tolist())
    return {"pygame-ce": calls(PYGAME[query, a, b], list(zip(*shapes, strict=True)))}


def numba_arrays(query, a, b, a_rows, b_rows):
    if query != "intersects" or a != b or a not in NUMBA:
        return {}
    return {"Numba": partial(NUMBA[a], np.broadcast_to(a_rows, b_rows.shape), b_rows)}


def pymunk_shapes(kind, rows):
    body = pymunk.Body(body_type=pymunk.Body.STATIC)
    if kind == CIRCLE:
        shapes = [pymunk.Circle(body, radius, (x, y)) for x, y, radius in rows.tolist()]
    elif kind == CAPSULE:
        shapes = [pymunk.Segment(body, row[:2], row[2:4], row[4]) for row in rows.tolist()]
    else:
        shapes = [pymunk.Poly(body, list(ring.exterior.coords)) for ring in kind.core(rows)]
    for shape in shapes:
        shape.cache_bb()
    return shapes


def pymunk_contact(a, b):
    try:
        return a.shapes_collide(b)
    except AssertionError:  # pymunk 7.4's way to report a miss.
        return None


def pymunk_calls(query, a, b, a_rows, b_rows):
    if query != "contact" or a not in SOLID or b not in SOLID:
        return {}
    cases = list(zip(pymunk_shapes(a, a_rows), pymunk_shapes(b, b_rows), strict=True))
    return {"pymunk": calls("contact({0}, {1})", cases, found, contact=pymunk_contact)}


def pymunk_rays(kind, rows, origins, motions):
    if kind not in SOLID:
        return {}
    ends = origins + motions
    cases = list(zip(pymunk_shapes(kind, rows), origins.tolist(), ends.tolist(), strict=True))
    return {"pymunk": calls("{0}.segment_query({1}, {2})", cases, found)}


def found(results):
    return [result is not None for result in results]
