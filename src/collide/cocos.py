"""Cocos Creator 3.8's collision helpers, with its conventions and without its faults."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, Self

from collide import _core
from collide._core import OBB, Vec2

__all__ = ["OBB", "Intersection2D", "Rect", "Size", "UITransform", "Vec2", "v2"]


class Intersection2D:
    """Cocos's eleven tests, and four for the turned boxes that it lacks. Arrays broadcast."""

    rectRect = _core.rectRect
    rectCircle = _core.rectCircle
    rectPolygon = _core.rectPolygon
    polygonPolygon = _core.polygonPolygon
    lineLine = _core.lineLine
    circleCircle = _core.circleCircle
    pointInPolygon = _core.pointInPolygon
    polygonCircle = _core.polygonCircle
    lineRect = _core.lineRect
    linePolygon = _core.linePolygon
    pointLineDistance = _core.pointLineDistance
    obbObb = _core.obbObb
    obbRect = _core.obbRect
    obbCircle = _core.obbCircle
    obbPolygon = _core.obbPolygon


def v2(x: Any = 0, y: float = 0) -> Vec2:
    """A new `Vec2`, from two numbers, another vector or a pair, such as a hit's normal."""
    if hasattr(x, "y"):
        return Vec2(x.x, x.y)
    return Vec2(*x) if isinstance(x, tuple | list) and len(x) == 2 else Vec2(x, y)


class Rect(_core.Rect):
    """`collide.Rect` with Cocos's accessors. It is immutable, and equal to the plain one."""

    __slots__ = ()

    def __new__(cls, x: float = 0, y: float = 0, width: float = 0, height: float = 0) -> Self:
        return super().__new__(cls, x, y, width, height)

    @property
    def xMin(self) -> float:
        return self.bounds[0]

    @property
    def yMin(self) -> float:
        return self.bounds[1]

    @property
    def xMax(self) -> float:
        return self.bounds[2]

    @property
    def yMax(self) -> float:
        return self.bounds[3]

    @property
    def origin(self) -> Vec2:
        return Vec2(self.x, self.y)

    @property
    def center(self) -> Vec2:
        return Vec2(self.x + self.width / 2, self.y + self.height / 2)

    def intersects(self, other: Any) -> bool:
        return bool(_core.rectRect(self, other))

    def contains(self, point: Any) -> bool:
        return bool(_core.rect_contains_point(self, point))

    def containsRect(self, other: Any) -> bool:
        return bool(_core.rect_contains_rect(self, other))


class Size(NamedTuple):
    """A width and a height. As in Cocos, a node's `contentSize` is replaced and not changed."""

    width: float = 0
    height: float = 0


@dataclass
class UITransform:
    """A node's size and place. `angle` is in degrees, counter-clockwise."""

    width: float
    height: float
    anchor: Any = (0.5, 0.5)
    position: Any = (0, 0)
    angle: float = 0
    scale: Any = (1, 1)

    def __post_init__(self) -> None:
        self.getOrientedBox()  # so that a bad number is refused where it was given

    def __setattr__(self, name: str, value: Any) -> None:
        """Each vector is kept as the node's own `Vec2`, so that `node.position.x += 1` works."""
        if name not in self.__dataclass_fields__ and not hasattr(type(self), name):
            raise AttributeError(f"UITransform has no attribute {name!r} to set")
        if name == "scale" and isinstance(value, Real):
            value = value, value
        if name in ("anchor", "position", "scale"):
            value = Vec2(*_core.checked_pair(value, name))
        super().__setattr__(name, value)

    @property
    def anchorPoint(self) -> Vec2:
        anchor: Vec2 = self.anchor
        return anchor

    @anchorPoint.setter
    def anchorPoint(self, point: Any) -> None:
        self.anchor = point

    @property
    def anchorX(self) -> float:
        return self.anchorPoint.x

    @anchorX.setter
    def anchorX(self, x: float) -> None:
        self.anchor = x, self.anchorY

    @property
    def anchorY(self) -> float:
        return self.anchorPoint.y

    @anchorY.setter
    def anchorY(self, y: float) -> None:
        self.anchor = self.anchorX, y

    @property
    def contentSize(self) -> Size:
        return Size(self.width, self.height)

    @contentSize.setter
    def contentSize(self, size: Any) -> None:
        if hasattr(size, "width") and hasattr(size, "height"):
            size = size.width, size.height
        self.width, self.height = _core.checked_pair(size, "contentSize")

    def setAnchorPoint(self, point: Any, y: float | None = None) -> None:
        """Takes a point, or x and y."""
        self.anchor = point if y is None else (point, y)

    def setContentSize(self, size: Any, height: float | None = None) -> None:
        """Takes a size, or a width and a height."""
        self.contentSize = size if height is None else (size, height)

    def _scaled_about_anchor(self) -> _core.Rect:
        width = _core.checked_number(self.width, "width")
        height = _core.checked_number(self.height, "height")
        anchor_x, anchor_y = _core.checked_pair(self.anchor, "anchor")
        box = _core.Rect(-anchor_x * width, -anchor_y * height, width, height)
        return box.at(scale=_core.checked_pair(self.scale, "scale"))

    def getOrientedBox(self) -> OBB:
        """The node's true box."""
        box = self._scaled_about_anchor()
        centred = OBB(
            box.x + box.width / 2, box.y + box.height / 2, abs(box.width), abs(box.height), 0
        )
        # Taking whole turns off first keeps a multiple of 90 degrees an exact quarter turn.
        degrees = math.fmod(_core.checked_number(self.angle, "angle"), 360)
        x, y = _core.checked_pair(self.position, "position")
        return centred.at(x, y, math.radians(degrees))

    def getBoundingBox(self) -> Rect:
        """The upright rect around the node."""
        min_x, min_y, max_x, max_y = self.getOrientedBox().bounds
        return Rect(min_x, min_y, _span(min_x, max_x), _span(min_y, max_y))


def _span(low: float, high: float) -> float:
    """A size that reaches `high` from `low`, even after rounding."""
    size = high - low
    return size if low + size >= high else math.nextafter(size, math.inf)
