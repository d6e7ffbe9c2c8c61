"""A body, whichever editor it came from, and its placement on a sprite."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from collide._core import Compound, Point, Points, Shape, intersects
from collide._support.public import public
from collide._support.text import counted, quoted
from collide.formats.fixture import Fixture

if TYPE_CHECKING:
    import pymunk

Pair = tuple[float, float]

_PLACEMENTS_KEPT = 16
_COVERAGE_SAMPLES = 4096
# A body in image widths seldom spans more than this, and one in pixels seldom fewer.
_MOST_WIDTHS = 8


class MissingSizeError(ValueError):
    """A placement needs a size of the sprite that was not given."""

    def __reduce__(self) -> tuple[Any, ...]:
        return ValueError, self.args  # which is all that the caller was promised


@public
@dataclass(frozen=True)
class Frame:
    """How stored coordinates, with y up, lie on the sprite."""

    __qualname__ = "Body.Frame"  # its name in pickles

    zero: Pair = (0, 0)  # where (0, 0) is, in fractions of the sprite from its bottom-left
    in_widths: bool = False  # whether the unit is the sprite's width, or else a pixel
    origin: Pair = (0, 0)  # the body's reference point, in stored coordinates
    # Whether `in_widths` is only what is usual for the format, and the user has not confirmed it.
    unit_is_assumed: bool = field(default=False, compare=False)


_PIXELS_FROM_BOTTOM_LEFT = Frame()


@public
class Body:
    """The collision shapes of one sprite.

    To make your own, give shapes or fixtures in pixels from the sprite's bottom-left corner.
    """

    file_properties: Mapping[str, Any] = MappingProxyType({})  # of the file that it came from

    def __init__(
        self,
        name: str,
        fixtures: Iterable[Fixture | Shape],
        *,
        size: Pair | None = None,
        image_path: str | None = None,
        folder: Path | None = None,
        anchor: Pair | None = None,
        outlines: Iterable[Shape] = (),
        properties: Mapping[str, Any] | None = None,
        frame: Frame = _PIXELS_FROM_BOTTOM_LEFT,
        record: Mapping[str, Any] | None = None,
    ) -> None:
        self.name = name
        self.size = None if size is None else checked_size(size)
        self.image_path = image_path
        self.folder = folder  # what image_path is relative to
        self.anchor = anchor
        self.properties = dict(properties or {})
        self.record = record  # a Physics Body Editor body as it was read, to save without loss
        self._frame = frame
        stored = [f if isinstance(f, Fixture) else Fixture((f,)) for f in fixtures]
        self._stored = Compound([shape for fixture in stored for shape in fixture.shapes])
        self._fixtures = tuple(replace(f, shapes=self._about_origin(f.shapes)) for f in stored)
        self._outlines = self._about_origin(outlines)
        self._placements: dict[object, Compound] = {}

    def _about_origin(self, shapes: Iterable[Shape]) -> tuple[Shape, ...]:
        x, y = self._frame.origin
        return tuple(shape.at(-x, -y) for shape in shapes) if x or y else tuple(shapes)

    @property
    def fixtures(self) -> tuple[Fixture, ...]:
        """Their shapes, in order, are the parts of `shape()`."""
        return self._fixtures

    @property
    def outlines(self) -> tuple[Shape, ...]:
        """What was drawn or traced before it was cut into pieces, placed as `shape()` is."""
        return self._outlines

    @property
    def frame(self) -> Frame:
        return self._frame

    @property
    def image_file(self) -> Path | None:
        """Where `image_path` leads from the body file's folder. It need not exist."""
        if not self.image_path:
            return None
        return (self.folder or Path()) / self.image_path.replace("\\", "/")

    def shape(
        self, width: float | None = None, height: float | None = None, *, anchor: Any = None
    ) -> Compound:
        """The pieces and circles, y up, for a sprite of that size.

        (0, 0) is the file's own origin, or with `anchor` that fraction of the sprite from its
        bottom-left corner. `width` scales only a body that is stored in image widths.
        """
        if anchor is not None and type(anchor) is not tuple:
            anchor = _checked_anchor(anchor)
        key = (width, height, anchor, self.size)
        try:
            return self._placements[key]
        except (KeyError, TypeError):  # an argument that cannot be hashed is refused below
            placed = self._place(width, height, anchor)
        if len(self._placements) >= _PLACEMENTS_KEPT:
            self._placements.clear()
        self._placements[key] = placed
        return placed

    def _place(self, width: float | None, height: float | None, anchor: Any) -> Compound:
        known_width, known_height = self.size or (None, None)
        width = known_width if width is None else _checked_length(width, "width")
        height = known_height if height is None else _checked_length(height, "height")
        scale = 1.0
        if self._frame.in_widths and (width or height):
            if doubt := self._doubt_of_units():
                raise ValueError(
                    f"body {quoted(self.name)} {doubt}: pass units='pixels' or units='widths' "
                    "to load_bodies, or --units to the command"
                )
            scale = self._part_of(1, width, "width")
        if anchor is None:
            x, y = self._frame.origin
            return self._stored.at(-x, -y).at(scale=scale)
        (x, y), (zero_x, zero_y) = _checked_anchor(anchor), self._frame.zero
        return self._stored.at(
            self._part_of(zero_x - x, width, "width"),
            self._part_of(zero_y - y, height, "height"),
            scale=scale,
        )

    def _doubt_of_units(self) -> str | None:
        """One fork of Physics Body Editor writes pixels under the same keys, unmarked."""
        min_x, min_y, max_x, max_y = self._stored.bounds or (0, 0, 0, 0)
        span = max(max_x - min_x, max_y - min_y)
        if self._frame.unit_is_assumed and span > _MOST_WIDTHS:
            return f"spans {span:.4g} image widths, so it looks stored in pixels"
        return None

    def _part_of(self, fraction: float, length: float | None, name: str) -> float:
        if length is None and fraction:
            raise MissingSizeError(f"placing body {quoted(self.name)} needs its sprite's {name}")
        return fraction * (length or 0)

    def origin_on_sprite(self, width: float, height: float) -> Pair:
        """Where (0, 0) of `shape(width, height)` is, from the sprite's bottom-left corner."""
        scale = width if self._frame.in_widths else 1
        (zero_x, zero_y), (x, y) = self._frame.zero, self._frame.origin
        return zero_x * width + x * scale, zero_y * height + y * scale

    def problems(self) -> list[str]:
        """What its author would want to know: it is empty, lacks pieces, or looks too large."""
        doubt = self._doubt_of_units()
        return self._missing_pieces() + ([doubt] if doubt else [])

    def _missing_pieces(self) -> list[str]:
        shape = self.shape()
        if not self._outlines:
            return [] if shape.parts else ["empty"]
        if not shape.parts:
            return [f"empty, though it has {counted(len(self._outlines), 'outline')}"]
        shares = [_covered_share(outline, shape) for outline in self._outlines]
        return [
            f"the pieces cover only {share:.0%} of outline {number}"
            for number, share in enumerate(shares, 1)
            if share < 0.99
        ]

    def to_pymunk(
        self,
        width: float | None = None,
        height: float | None = None,
        *,
        anchor: Any = None,
        scale: float = 1,
        body_type: int | None = None,
        density: float = 1,
        friction: float = 0.5,
        restitution: float = 0,
    ) -> pymunk.Body:
        """A pymunk body, placed as `shape` is; add it with `space.add(body, *body.shapes)`.

        `body_type` overrides the file's. The material given here serves where the file has none.
        """
        from collide._interop.pymunk import Material, to_pymunk

        shape = self.shape(width, height, anchor=anchor)
        material = Material(density, friction, restitution)
        return to_pymunk(self._fixtures, self.properties, shape, scale, body_type, material)

    @property
    def _image_name(self) -> str | None:
        """The rest of the path changes when the body is saved in another folder."""
        return self.image_file.name if self.image_file else None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Body):
            return NotImplemented
        compared = ("name", "fixtures", "frame", "size", "_image_name", "anchor", "properties")
        return all(getattr(self, name) == getattr(other, name) for name in compared)

    def __hash__(self) -> int:
        return hash(self._fixtures)

    def __repr__(self) -> str:
        return f"<Body {quoted(self.name)} of {counted(len(self._stored.parts), 'shape')}>"

    def _repr_svg_(self) -> str:
        from collide._draw.svg import to_svg

        return to_svg(self)


setattr(Body, Frame.__name__, Frame)  # where pickles look for it


def checked_size(size: Any) -> Pair:
    try:
        width, height = size
    except (TypeError, ValueError):
        raise TypeError(f"a size must be (width, height), not {size!r}") from None
    return _checked_length(width, "width"), _checked_length(height, "height")


def _checked_length(length: Any, name: str) -> float:
    if not isinstance(length, Real):
        raise TypeError(f"{name} must be a real number, not {type(length).__name__}")
    try:
        value = float(length)
    except OverflowError:
        raise ValueError(f"{name} is too large: the limit is 1e50") from None
    if not 0 < value < math.inf:
        raise ValueError(f"{name} must be positive and finite, not {length}")
    return value


def _checked_anchor(anchor: Any) -> Pair:
    try:
        point = Point(anchor.x, anchor.y) if hasattr(anchor, "y") else Point(*anchor)
    except TypeError:
        raise TypeError(f"anchor must be a pair of numbers, not {anchor!r}") from None
    except ValueError as error:
        raise ValueError(f"anchor {error}") from None
    return point.x, point.y


def _covered_share(outline: Shape, pieces: Shape) -> float:
    """The share of the outline's area that lies in the pieces, estimated from samples."""
    min_x, min_y, max_x, max_y = outline.bounds or (0, 0, 0, 0)
    # A golden-ratio lattice, unlike a grid, does not line up with edges or with seams.
    steps = np.arange(_COVERAGE_SAMPLES) + 0.5
    across, up = steps / _COVERAGE_SAMPLES, steps * (math.sqrt(5) - 1) / 2 % 1
    samples = Points(min_x + across * (max_x - min_x), min_y + up * (max_y - min_y))
    inside = intersects(outline, samples)
    if min_x == max_x or min_y == max_y or not inside.any():
        return 1.0
    return float(intersects(pieces, samples)[inside].mean())
