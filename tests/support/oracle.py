"""The exact queries in rational arithmetic, by brute force, to judge the library against.

It takes only fields and vertices from a shape. Doubles are scaled to integers, which are quick,
and `Fraction` comes in where something is divided.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import gcd, lcm
from typing import NamedTuple

from collide import OBB, Circle, Point, Polygon, Polyline, Rect
from support.generators import fields_of, plain_parts


class Body(NamedTuple):
    """Everything within `radius` of the edges, and their even-odd fill if it is `filled`."""

    edges: list
    filled: bool
    radius: int


def intersects(a, b, *, touching=True, margin=0):
    for parts in product(plain_parts(a), plain_parts(b)):
        first, second, gap = exactly(*parts, margin)
        reach = first.radius + second.radius + gap
        squared = squared_gap(first, second)
        if touching:
            hit = squared <= reach**2
        else:
            hit = squared < reach**2 if reach else squared == 0 and interiors_meet(first, second)
        if hit:
            return True
    return False


def contains(a, b):
    """`a` is not a compound or a polyline. Nothing contains an empty shape."""
    parts = plain_parts(b)
    return bool(parts) and all(body_contains(*exactly(a, part)[:2]) for part in parts)


def chains_of(shape):
    if isinstance(shape, Rect):
        x, y, width, height = shape.x, shape.y, shape.width, shape.height
        return [[(x, y), (x + width, y), (x + width, y + height), (x, y + height)]]
    if isinstance(shape, OBB | Polygon | Polyline):
        return [ring.tolist() for ring in (shape.vertices, *getattr(shape, "holes", ()))]
    fields = fields_of(shape)
    return [[fields[:2], fields[:2] if isinstance(shape, Point | Circle) else fields[2:4]]]


def exactly(a, b, margin=0):
    """Both shapes and the margin, in one unit that makes every number an integer."""
    outlines = [(chains_of(shape), getattr(shape, "radius", 0)) for shape in (a, b)]
    numbers = [x for chains, _ in outlines for chain in chains for point in chain for x in point]
    numbers += [margin, outlines[0][1], outlines[1][1]]
    unit = max(x.as_integer_ratio()[1] for x in numbers)

    def whole(x):
        numerator, denominator = x.as_integer_ratio()
        return numerator * (unit // denominator)

    def body(shape, chains, radius):
        filled = isinstance(shape, Rect | OBB | Polygon)
        chains = [[(whole(x), whole(y)) for x, y in chain] for chain in chains]
        edges = [edge for chain in chains for edge in pairwise(chain + chain[:1] * filled)]
        return Body(edges, filled, whole(radius))

    return body(a, *outlines[0]), body(b, *outlines[1]), whole(margin)


def cross(origin, p, q):
    return (p[0] - origin[0]) * (q[1] - origin[1]) - (p[1] - origin[1]) * (q[0] - origin[0])


def dot(origin, p, q):
    return (p[0] - origin[0]) * (q[0] - origin[0]) + (p[1] - origin[1]) * (q[1] - origin[1])


def on_edge(point, p, q):
    return cross(point, p, q) == 0 and dot(point, p, q) <= 0


def edges_cross(p, q, r, s):
    return cross(p, q, r) * cross(p, q, s) < 0 and cross(r, s, p) * cross(r, s, q) < 0


def squared_to_edge(point, p, q):
    if dot(p, point, q) <= 0:
        return dot(p, point, point)
    if dot(q, point, p) <= 0:
        return dot(q, point, point)
    return Fraction(cross(p, q, point) ** 2, dot(p, q, q))


def squared_between_edges(p, q, r, s):
    if edges_cross(p, q, r, s):
        return 0
    return min(squared_to_edge(*ends) for ends in ((p, r, s), (q, r, s), (r, p, q), (s, p, q)))


def is_odd(edges, point):
    """Whether a ray to the right crosses an odd number of edges, apart from those on the point."""
    spanning = [(p, q) for p, q in edges if (p[1] > point[1]) != (q[1] > point[1])]
    return sum(cross(p, q, point) * (q[1] - p[1]) > 0 for p, q in spanning) % 2 == 1


def squared_gap(a, b):
    """Between the shapes without their radii."""
    for outer, inner in ((a, b), (b, a)):
        if outer.filled and any(is_odd(outer.edges, p) for p, _ in inner.edges):
            return 0
    return min(squared_between_edges(*e, *f) for e, f in product(a.edges, b.edges))


class Place(NamedTuple):
    """What a body looks like right around a point."""

    covered: bool
    on_border: bool  # between filled and unfilled
    in_fill: bool
    ways_out: int  # directions in which edges leave the point


def place_in(body, point):
    unit = lcm(point[0].denominator, point[1].denominator)
    x, y = int(point[0] * unit), int(point[1] * unit)
    edges = [
        ((p[0] * unit - x, p[1] * unit - y), (q[0] * unit - x, q[1] * unit - y))
        for p, q in body.edges
    ]
    tips = [tip for edge in edges if on_edge((0, 0), *edge) for tip in edge]
    ways = Counter((dx // gcd(dx, dy), dy // gcd(dx, dy)) for dx, dy in tips if dx or dy)
    on_border = body.filled and any(count % 2 for count in ways.values())
    in_fill = body.filled and not on_border and is_odd(edges, (0, 0))
    return Place(bool(tips) or in_fill, on_border, in_fill, len(ways))


def is_interior(body, point):
    place = place_in(body, point)
    if not place.covered or place.on_border:
        return False
    if body.filled:  # outside its fill it is a line, which ends where there is one way out
        return place.in_fill or place.ways_out != 1
    first, last = body.edges[0][0], body.edges[-1][1]
    return first == last or point not in (first, last)


def crossing(p, q, r, s):
    share = Fraction(cross(r, s, p), cross(r, s, p) - cross(r, s, q))
    return p[0] + share * (q[0] - p[0]), p[1] + share * (q[1] - p[1])


def stops_on(p, q, edges):
    """The points of the edge pq where any of the edges ends or crosses it, in order."""
    stops = {end for edge in edges for end in edge if on_edge(end, p, q)}
    return sorted(stops | {crossing(p, q, *edge) for edge in edges if edges_cross(p, q, *edge)})


def middle(p, q):
    return Fraction(p[0] + q[0], 2), Fraction(p[1] + q[1], 2)


def face_samples(edges):
    """A point in every bounded face: no edges cross within a slab between successive stops."""
    xs = {end[0] for edge in edges for end in edge}
    xs |= {crossing(*e, *f)[0] for e, f in combinations(edges, 2) if edges_cross(*e, *f)}
    for left, right in pairwise(sorted(xs)):
        x = Fraction(left + right, 2)
        spanning = [(p, q) for p, q in edges if (p[0] <= left) != (q[0] <= left)]
        ys = {p[1] + (x - p[0]) * (q[1] - p[1]) / (q[0] - p[0]) for p, q in spanning}
        yield from ((x, (low + high) / 2) for low, high in pairwise(sorted(ys)))


def samples(a, b):
    """A point in every vertex, edge and face of the arrangement of both outlines."""
    edges = b.edges + a.edges
    for edge in edges:
        stops = stops_on(*edge, edges)
        yield from stops
        yield from (middle(p, q) for p, q in pairwise(stops))
    if a.filled or b.filled:
        yield from face_samples(edges)


def interiors_meet(a, b):
    return any(is_interior(a, point) and is_interior(b, point) for point in samples(a, b))


def true_border(body):
    """The stretches of edges that have the fill on one side only."""
    stretches = [s for edge in body.edges for s in pairwise(stops_on(*edge, body.edges))]
    return [stretch for stretch in stretches if place_in(body, middle(*stretch)).on_border]


def body_contains(a, b):
    if not a.filled:  # convex, so it holds b if it holds the discs at b's vertices
        room = a.radius - b.radius
        ends = [end for edge in b.edges for end in edge]
        return room >= 0 and all(squared_to_edge(end, *a.edges[0]) <= room**2 for end in ends)
    if b.radius:
        return place_in(a, b.edges[0][0]).in_fill and all(
            squared_between_edges(*stretch, *b.edges[0]) >= b.radius**2
            for stretch in true_border(a)
        )
    return all(place_in(a, p).covered or not place_in(b, p).covered for p in samples(a, b))
