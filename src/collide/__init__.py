"""Exact, fast 2D collision queries, on single shapes and on NumPy arrays."""

from importlib import import_module
from typing import TYPE_CHECKING

from collide import _pickles
from collide._core import (
    ALL,
    OBB,
    Capsule,
    Capsules,
    Circle,
    Circles,
    Compound,
    Contact,
    Contacts,
    Grid,
    OBBs,
    Placed,
    Point,
    Points,
    Polygon,
    Polygons,
    Polyline,
    RayHit,
    RayHits,
    Rect,
    Rects,
    Segment,
    Segments,
    Shape,
    ShapeArray,
    Shapes,
    SignedDistance,
    SignedDistances,
    SweepHit,
    SweepHits,
    World,
    closest_points,
    contact,
    contains,
    distance,
    instruction_set,
    intersects,
    iou,
    nearest,
    nms,
    overlap_area,
    pairs,
    raycast,
    scan,
    signed_distance,
    sweep,
)
from collide._records import Events, Nearest, Slide, Slides, Walk, Walks
from collide._support.headers import get_include
from collide._support.public import publish_functions

__version__ = "0.2.0"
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
    "Grid",
    "Intersection2D",
    "MapFileError",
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
    "SignedDistance",
    "SignedDistances",
    "Slide",
    "Slides",
    "SweepHit",
    "SweepHits",
    "TiledLayer",
    "TiledMap",
    "TiledObject",
    "Walk",
    "Walks",
    "World",
    "as_shape",
    "closest_points",
    "contact",
    "contains",
    "distance",
    "get_include",
    "instruction_set",
    "intersects",
    "iou",
    "load_bodies",
    "load_occupancy_map",
    "load_tiled",
    "nearest",
    "nms",
    "overlap_area",
    "pairs",
    "raycast",
    "save_bodies",
    "scan",
    "signed_distance",
    "sweep",
    "trace",
]

publish_functions(globals())
_pickles.alias_old_modules()

# These load on first use, to keep `import collide` quick.
_LAZY = {
    "Bodies": "collide.formats.loading",
    "Body": "collide.formats.body",
    "BodyFileError": "collide.formats.loading",
    "Fixture": "collide.formats.fixture",
    "Intersection2D": "collide.cocos",
    "MapFileError": "collide.formats.maps.files",
    "TiledLayer": "collide.formats.maps.layers",
    "TiledMap": "collide.formats.maps.layers",
    "TiledObject": "collide.formats.maps.layers",
    "as_shape": "collide._interop.convert",
    "load_bodies": "collide.formats.loading",
    "load_occupancy_map": "collide.formats.maps.occupancy",
    "load_tiled": "collide.formats.maps.tiled",
    "save_bodies": "collide.formats.saving",
    "trace": "collide.formats.tracing",
}

if TYPE_CHECKING:
    from collide import cocos as cocos
    from collide import plot as plot
    from collide._interop.convert import as_shape
    from collide.cocos import Intersection2D
    from collide.formats.body import Body
    from collide.formats.fixture import Fixture
    from collide.formats.loading import Bodies, BodyFileError, load_bodies
    from collide.formats.maps.files import MapFileError
    from collide.formats.maps.layers import TiledLayer, TiledMap, TiledObject
    from collide.formats.maps.occupancy import load_occupancy_map
    from collide.formats.maps.tiled import load_tiled
    from collide.formats.saving import save_bodies
    from collide.formats.tracing import trace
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
