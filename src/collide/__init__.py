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
from collide._casts import raycast, sweep
from collide._core import contains, intersects
from collide._loops.chosen import instruction_set
from collide._measure import closest_points, contact, distance
from collide._pairs import pairs
from collide._results import Contact, Contacts, RayHit, RayHits, SweepHit, SweepHits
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

__version__ = "0.1.0"
__all__ = [
    "ALL",
    "OBB",
    "Bodies",
    "Body",
    "BodyFileError",
    "Capsule",
    "Capsules",
    "Circle",
    "Circles",
    "Compound",
    "Contact",
    "Contacts",
    "Events",
    "Fixture",
    "Intersection2D",
    "Nearest",
    "OBBs",
    "Placed",
    "Point",
    "Points",
    "Polygon",
    "Polygons",
    "Polyline",
    "RayHit",
    "RayHits",
    "Rect",
    "Rects",
    "Segment",
    "Segments",
    "Shape",
    "ShapeArray",
    "Shapes",
    "Slide",
    "SweepHit",
    "SweepHits",
    "World",
    "as_shape",
    "closest_points",
    "contact",
    "contains",
    "distance",
    "instruction_set",
    "intersects",
    "load_bodies",
    "pairs",
    "raycast",
    "save_bodies",
    "sweep",
    "trace",
]

# These load on first use, to keep `import collide` quick.
_LAZY = {
    "ALL": "collide._world.arguments",
    "Bodies": "collide.formats.loading",
    "Body": "collide.formats.body",
    "BodyFileError": "collide.formats.loading",
    "Events": "collide._world.records",
    "Fixture": "collide.formats.fixture",
    "Intersection2D": "collide.cocos",
    "Nearest": "collide._world.records",
    "Slide": "collide._world.records",
    "World": "collide._world.world",
    "as_shape": "collide._convert",
    "load_bodies": "collide.formats.loading",
    "save_bodies": "collide.formats.saving",
    "trace": "collide._tracing",
}

if TYPE_CHECKING:
    from collide import cocos as cocos
    from collide import plot as plot
    from collide._convert import as_shape
    from collide._tracing import trace
    from collide._world.arguments import ALL
    from collide._world.records import Events, Nearest, Slide
    from collide._world.world import World
    from collide.cocos import Intersection2D
    from collide.formats.body import Body
    from collide.formats.fixture import Fixture
    from collide.formats.loading import Bodies, BodyFileError, load_bodies
    from collide.formats.saving import save_bodies
else:

    def __getattr__(name: str) -> object:
        if name in ("cocos", "plot"):
            return import_module(f"collide.{name}")
        if name not in _LAZY:
            raise AttributeError(f"module 'collide' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_LAZY[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
