"""Areas and coverings of shapes without a radius, in rational arithmetic and by brute force."""

from fractions import Fraction
from itertools import combinations, pairwise

from collide import OBB, Polygon, Rect
from support.generators import plain_parts
from support.oracle import Body, chains_of, crossing, edges_cross, is_odd, place_in, samples


def bodies_of(*shapes):
    """A list of parts for each shape, in one unit that makes every number an integer; the unit."""
    parts = [[(part, chains_of(part)) for part in plain_parts(shape)] for shape in shapes]
    points = [p for own in parts for _, chains in own for chain in chains for p in chain]
    unit = max([Fraction(x).denominator for p in points for x in p], default=1)

    def body(part, chains):
        filled = isinstance(part, Rect | OBB | Polygon)
        chains = [[tuple(int(Fraction(x) * unit) for x in p) for p in chain] for chain in chains]
        return Body(
            [e for chain in chains for e in pairwise(chain + chain[:1] * filled)], filled, 0
        )

    return [[body(*each) for each in own] for own in parts], unit


def common_area(*shapes):
    """The area in all of the shapes, as a sum of trapezoids within which no edges cross."""
    layers, unit = bodies_of(*shapes)
    layers = [[body for body in layer if body.filled] for layer in layers]
    edges = [edge for layer in layers for body in layer for edge in body.edges]
    xs = {p[0] for p, _ in edges}
    xs |= {crossing(*e, *f)[0] for e, f in combinations(edges, 2) if edges_cross(*e, *f)}
    total = Fraction(0)
    for left, right in pairwise(sorted(xs)):
        x = Fraction(left + right, 2)
        spanning = [(p, q) for p, q in edges if (p[0] <= left) != (q[0] <= left)]
        ys = {p[1] + (x - p[0]) * (q[1] - p[1]) / (q[0] - p[0]) for p, q in spanning}
        for low, high in pairwise(sorted(ys)):
            point = x, (low + high) / 2
            if all(any(is_odd(body.edges, point) for body in layer) for layer in layers):
                total += (right - left) * (high - low)
    return float(total / unit**2)


def union_contains(compound, shape):
    (parts, held), _ = bodies_of(compound, shape)
    union = Body([edge for part in parts for edge in part.edges], True, 0)
    return bool(parts and held) and all(
        any(place_in(part, point).covered for part in parts)
        for body in held
        for point in samples(union, body)
        if place_in(body, point).covered
    )
