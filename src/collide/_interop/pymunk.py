"""Builds a pymunk (Chipmunk) body from a body's fixtures and settings."""

import math
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

from collide._core import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Grid,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    Shape,
)
from collide._interop.parts import leaves
from collide._support.extras import needs_extra
from collide.formats.fixture import Fixture

with needs_extra("pymunk"):
    import pymunk

_ALL_BITS = 2**32 - 1
_NO_LIMIT = 1e6  # what PhysicsEditor writes for a speed that has none


class Material(NamedTuple):
    density: float
    friction: float
    restitution: float


def to_pymunk(
    fixtures: Iterable[Fixture],
    settings: Mapping[str, Any],
    placed: Compound,
    scale: float,
    body_type: int | None,
    default: Material,
) -> pymunk.Body:
    for name, value in (("scale", scale), ("density", default.density)):
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be positive and finite, not {value}")
    result = pymunk.Body(body_type=_body_type(settings) if body_type is None else body_type)
    parts = iter(placed.parts)
    for fixture in fixtures:
        radius = fixture.properties.get("corner_radius", 0) * scale
        own = Compound(list(islice(parts, len(fixture.shapes)))).at(scale=scale)
        shapes = [shape for leaf in leaves(own) for shape in _shapes(result, leaf, radius)]
        _apply_fixture(shapes, fixture, default)
        if result.body_type == pymunk.Body.DYNAMIC:
            _weigh(shapes, fixture, default)
    if result.body_type == pymunk.Body.DYNAMIC:
        _settle_mass(result, settings, default)
        _set_motion(result, settings, scale)
    return result


def _body_type(settings: Mapping[str, Any]) -> int:
    static = settings.get("is_static") or settings.get("isStatic")
    moves = settings.get("is_dynamic", settings.get("dynamic", not static))
    return pymunk.Body.DYNAMIC if moves else pymunk.Body.STATIC


def _shapes(body: pymunk.Body, shape: Shape, radius: float) -> Iterator[pymunk.Shape]:
    if isinstance(shape, Polygon | Rect | OBB):
        # Chipmunk would fill a concave piece out to its hull.
        polygon = shape if isinstance(shape, Polygon) else Polygon(shape.vertices)
        for part in polygon.convex_parts():
            if isinstance(part, Polygon):
                yield pymunk.Poly(body, part.vertices.tolist(), radius=radius)
            else:
                yield from _shapes(body, part, radius)
    elif isinstance(shape, Circle | Point):
        yield pymunk.Circle(body, getattr(shape, "radius", radius), (shape.x, shape.y))
    elif isinstance(shape, Capsule | Segment):
        ends = (shape.x1, shape.y1), (shape.x2, shape.y2)
        yield pymunk.Segment(body, *ends, getattr(shape, "radius", radius))
    elif isinstance(shape, Grid):
        yield from _shapes(body, shape._outline(), radius)
    elif isinstance(shape, Polyline):
        for start, end in pairwise(shape.vertices.tolist()):
            yield pymunk.Segment(body, start, end, radius)


def _apply_fixture(shapes: list[pymunk.Shape], fixture: Fixture, default: Material) -> None:
    for shape in shapes:
        shape.friction = _at_least_zero(fixture.friction, default.friction)
        shape.elasticity = _at_least_zero(fixture.restitution, default.restitution)
        shape.sensor = bool(fixture.sensor)
        shape.filter = _filter(fixture)
        kind = fixture.properties.get("collision_type", fixture.properties.get("tag"))
        shape.collision_type = _identifier(kind)


def _at_least_zero(value: float | None, default: float) -> float:
    """Chipmunk aborts the process on a negative material."""
    return max(0, default if value is None else value)


def _filter(fixture: Fixture) -> pymunk.ShapeFilter:
    group = fixture.group
    if isinstance(group, int) and fixture.mass is None:
        # Box2D's rule, not Chipmunk's: only a negative group keeps its members apart.
        group = max(0, -group)
    if not fixture.category and not fixture.mask:  # the editor's default, when no bits are named
        return pymunk.ShapeFilter(_identifier(group))
    bits = fixture.category, fixture.mask
    if "collision_categories" in fixture.properties:  # cocos2d's loader takes each 0 as "all"
        bits = fixture.category or None, fixture.mask or None
    category, mask = (_ALL_BITS if b is None else b & _ALL_BITS for b in bits)
    return pymunk.ShapeFilter(_identifier(group), category, mask)


def _identifier(value: Any) -> int:
    if isinstance(value, str):
        return zlib.crc32(value.encode())
    return value & _ALL_BITS if isinstance(value, int) else 0


def _weigh(shapes: list[pymunk.Shape], fixture: Fixture, default: Material) -> None:
    area = sum(shape.area for shape in shapes)
    for shape in shapes:
        if fixture.mass is None:
            shape.density = _at_least_zero(fixture.density, default.density)
        else:
            shape.mass = max(0, fixture.mass) * (shape.area / area if area else 1 / len(shapes))


def _settle_mass(body: pymunk.Body, settings: Mapping[str, Any], default: Material) -> None:
    """Sums the shapes' masses, as Chipmunk does again in a space. It cannot move a body of none."""
    if not any(shape.mass for shape in body.shapes):
        for shape in body.shapes:
            shape.density = default.density
    heavy = [shape for shape in body.shapes if shape.mass]
    mass = sum(shape.mass for shape in heavy) or 1
    weighted = sum((shape.center_of_gravity * shape.mass for shape in heavy), pymunk.Vec2d(0, 0))
    centre = body.center_of_gravity = weighted / mass
    body.position = (0, 0)  # Chipmunk keeps the centre of gravity still, not the position
    moment = sum(s.moment + s.mass * (s.center_of_gravity - centre).length_squared for s in heavy)
    if not moment or not settings.get("allows_rotation", not settings.get("fixed_rotation")):
        for shape in heavy:
            shape.mass = 0  # or their sum would replace the infinite moment
        moment = math.inf
    body.mass, body.moment = mass, moment


class _Motion(NamedTuple):
    falls: bool = True
    damping: float = 0
    turn_damping: float = 0
    top_speed: float = math.inf
    top_turn_speed: float = math.inf


def _set_motion(body: pymunk.Body, settings: Mapping[str, Any], scale: float) -> None:
    def limit(name: str) -> float:
        speed: float = settings.get(name, _NO_LIMIT)
        return speed if speed < _NO_LIMIT else math.inf

    motion = _Motion(
        settings.get("affected_by_gravity", True),
        settings.get("linear_damping", 0),
        settings.get("angular_damping", 0),
        limit("velocity_limit") * scale,
        limit("angular_velocity_limit"),
    )
    if motion != _Motion():  # a Python callback slows every step
        body.velocity_func = partial(_update_velocity, motion)


def _update_velocity(
    motion: _Motion, body: pymunk.Body, gravity: pymunk.Vec2d, damping: float, dt: float
) -> None:
    pymunk.Body.update_velocity(body, gravity if motion.falls else (0, 0), damping, dt)
    velocity = body.velocity * _clamped(1 - dt * motion.damping, 0, 1)
    too_fast = velocity.length > motion.top_speed
    body.velocity = velocity.scale_to_length(motion.top_speed) if too_fast else velocity
    turn = body.angular_velocity * _clamped(1 - dt * motion.turn_damping, 0, 1)
    body.angular_velocity = _clamped(turn, -motion.top_turn_speed, motion.top_turn_speed)


def _clamped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
