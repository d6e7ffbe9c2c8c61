"""Exact, fast 2D collision queries, on single shapes and on NumPy arrays."""

from importlib import import_module
from typing import TYPE_CHECKING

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

# These load on first use, to keep `import collide` quick.
_LAZY = {
    "Bodies": "collide.formats.loading",
    "Body": "collide.formats.body",
    "BodyFileError": "collide.formats.loading",
    "Fixture": "collide.formats.body",
    "as_shape": "collide._convert",
    "load_bodies": "collide.formats.loading",
    "save_bodies": "collide.formats.saving",
    "trace": "collide._tracing",
}

if TYPE_CHECKING:
    from collide import plot
    from collide._convert import as_shape
    from collide._tracing import trace
    from collide.formats.body import Body, Fixture
    from collide.formats.loading import Bodies, BodyFileError, load_bodies
    from collide.formats.saving import save_bodies
else:

    def __getattr__(name: str) -> object:
        if name == "plot":
            return import_module("collide.plot")
        if name not in _LAZY:
            raise AttributeError(f"module 'collide' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_LAZY[name]), name)
        return value
