"""Exact, fast 2D collision queries, on single shapes and on NumPy arrays."""

from collide._array import ShapeArray
from collide._arrays import (
    Capsules,
    Circles,
    OBBs,
    Placed,
    Points,
    Polygons,
    Rects,
    Segments,
    Shapes,
)
from collide._core import contains, intersects
from collide._loops.chosen import instruction_set
from collide._shapes import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    Shape,
)
from collide.cocos import Intersection2D
from collide._casts import raycast, sweep
from collide._measure import closest_points, contact, distance
from collide._results import Contact, Contacts, RayHit, RayHits, SweepHit, SweepHits
from collide._pairs import pairs
from collide._world.arguments import ALL
from collide._world.records import Events, Nearest, Slide
from collide._world.world import World
