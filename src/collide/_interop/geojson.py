"""Shapes to and from GeoJSON geometries."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from collide._core import (
    MAX_NESTING,
    OBB,
    Compound,
    Grid,
    Point,
    Points,
    Polygon,
    Polyline,
    Rect,
    Segment,
    Shape,
    Shapes,
    pairs,
)

_MULTIPLES = {"MultiPoint": "Point", "MultiLineString": "LineString", "MultiPolygon": "Polygon"}
_COLLECTIONS = {"GeometryCollection": "geometries", "FeatureCollection": "features"}


def to_geojson(shape: Shape) -> dict[str, Any]:
    """Raises AttributeError for a shape with a radius, so that it has no `__geo_interface__`."""
    if isinstance(shape, Compound):
        # Not a MultiPolygon, whose parts may neither overlap nor share an edge.
        return {"type": "GeometryCollection", "geometries": list(map(to_geojson, shape.parts))}
    if isinstance(shape, Grid):
        return {"type": "MultiPolygon", "coordinates": _islands(shape)}
    if isinstance(shape, Point):
        return {"type": "Point", "coordinates": [shape.x, shape.y]}
    if isinstance(shape, Segment):
        return {"type": "LineString", "coordinates": [[shape.x1, shape.y1], [shape.x2, shape.y2]]}
    if isinstance(shape, Polyline):
        return {"type": "LineString", "coordinates": shape.vertices.tolist()}
    if isinstance(shape, Polygon | Rect | OBB):
        holes = shape.holes if isinstance(shape, Polygon) else ()
        rings = [_closed(shape.vertices, clockwise=False)]
        rings += [_closed(hole, clockwise=True) for hole in holes]
        return {"type": "Polygon", "coordinates": rings}
    raise AttributeError(
        f"a {type(shape).__name__} has no __geo_interface__: GeoJSON has no radius"
    )


def _islands(grid: Grid) -> list[list[list[list[float]]]]:
    """Each outer ring of a grid, followed by its holes."""
    outline = grid._outline()
    if not isinstance(outline, Polygon):
        return []
    rings = [outline.vertices, *outline.holes]
    shells = sorted((ring for ring in rings if _twice_area(ring) >= 0), key=_twice_area)
    holes = [ring for ring in rings if _twice_area(ring) < 0]
    # Rings touch only at corners. So the middle of a hole's edge is strictly inside the shells
    # around the hole, and the smallest of those is its own.
    middles = np.reshape([(hole[0] + hole[1]) / 2 for hole in holes], (-1, 2))
    within = pairs(Points(middles), Shapes([Polygon(shell) for shell in shells]))
    owners = np.full(len(holes), len(shells) - 1)
    np.minimum.at(owners, within[:, 0], within[:, 1])
    islands = [[_closed(shell, clockwise=False)] for shell in shells]
    for hole, owner in zip(holes, owners, strict=True):
        islands[owner].append(_closed(hole, clockwise=True))
    return islands


def _twice_area(vertices: Any) -> float:
    """Positive for a ring that runs counter-clockwise."""
    x, y = (vertices - vertices[0]).T
    return float((x[:-1] * y[1:] - x[1:] * y[:-1]).sum())


def _closed(vertices: Any, *, clockwise: bool) -> list[list[float]]:
    """A ring as RFC 7946 has it: 4 or more positions, with the inside on the left."""
    twice_area = _twice_area(vertices)
    ring: list[list[float]] = vertices.tolist()
    ring += [vertices[0].tolist() for _ in range(max(1, 4 - len(ring)))]
    is_backward = twice_area > 0 if clockwise else twice_area < 0
    return ring[::-1] if is_backward else ring


def from_geojson(item: Any, depth: int = 0) -> Shape:
    """A geometry, a feature or a collection of either. Heights are dropped."""
    item = getattr(item, "__geo_interface__", item)
    if not isinstance(item, Mapping):
        raise ValueError(f"a GeoJSON object must be a mapping, not {type(item).__name__}")
    if depth > MAX_NESTING:
        raise ValueError(f"GeoJSON is nested over the limit of {MAX_NESTING} deep")
    kind = str(_field(item, "type"))
    if kind == "Feature":
        geometry = _field(item, "geometry")
        return Compound([]) if geometry is None else from_geojson(geometry, depth + 1)
    if kind in _COLLECTIONS:
        return Compound(
            [from_geojson(part, depth + 1) for part in _items(item, _COLLECTIONS[kind])]
        )
    if kind not in _MULTIPLES and kind not in _SIMPLE:
        raise ValueError(f"{kind!r} is not a GeoJSON type")
    coordinates = _items(item, "coordinates")
    try:
        if kind in _MULTIPLES:
            return Compound([_simple(_MULTIPLES[kind], part) for part in coordinates])
        return _simple(kind, coordinates)
    except (TypeError, ValueError) as error:
        raise ValueError(f"bad coordinates in a GeoJSON {kind}: {error}") from None


def _field(item: Mapping[str, Any], key: str) -> Any:
    if key not in item:
        raise ValueError(f"the GeoJSON object has no {key!r}")
    return item[key]


def _items(item: Mapping[str, Any], key: str) -> Any:
    items = _field(item, key)
    if isinstance(items, str | Mapping) or not hasattr(items, "__len__"):
        raise ValueError(f"GeoJSON {key} must be an array, not {type(items).__name__}")
    return items


def _simple(kind: str, coordinates: Any) -> Shape:
    return _SIMPLE[kind](coordinates) if len(coordinates) else Compound([])


def _flat(position: Any) -> tuple[float, float]:
    if not hasattr(position, "__len__") or not 2 <= len(position) <= 4:
        raise ValueError("a position must be [x, y] or [x, y, z]")
    return position[0], position[1]


def _point(position: Any) -> Shape:
    return Point(*_flat(position))


def _line(positions: Any) -> Shape:
    points = list(map(_flat, positions))
    return Segment(*points[0], *points[1]) if len(points) == 2 else Polyline(points)


def _polygon(rings: Any) -> Shape:
    outer, *holes = (list(map(_flat, ring)) for ring in rings)
    for ring in (outer, *holes):
        if len(ring) > 3 and ring[0] == ring[-1]:
            ring.pop()
    return Polygon(outer, holes) if outer or holes else Compound([])


# shapely's rings say "LinearRing", which GeoJSON lacks.
_SIMPLE = {"Point": _point, "LineString": _line, "LinearRing": _line, "Polygon": _polygon}
