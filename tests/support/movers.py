"""A mover of every kind."""

from collide import OBB, Capsule, Circle, Compound, Point, Polygon, Rect, Segment

# Each reaches 0.25 below and to the right of (0, 0), unless it has no extent that way.
MOVERS = {
    "box": Rect(-0.25, -0.25, 0.5, 0.5),
    "ball": Circle(0, 0, 0.25),
    "capsule": Capsule(0, -0.125, 0, 0.125, 0.125),
    "diamond": Polygon([(0, -0.25), (0.25, 0), (0, 0.25), (-0.25, 0)]),
    "tilted": OBB(0, 0, 0.5, 0.3, 0.4),
    "arch": Polygon([(-0.25, -0.25), (0, 0), (0.25, -0.25), (0.2, 0.25), (-0.2, 0.25)]),
    "cart": Compound([Circle(-0.125, -0.125, 0.125), Rect(0, -0.25, 0.25, 0.4)]),
    "stick": Segment(0, -0.25, 0, 0.25),
    "plank": Segment(-0.25, 0, 0.25, 0),
    "point": Point(0, 0),
}


def slop_of(shape):
    min_x, min_y, max_x, max_y = shape.bounds
    return min(max_x - min_x, max_y - min_y) / 1024
