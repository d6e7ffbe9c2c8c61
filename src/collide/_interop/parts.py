"""Looks inside compounds."""

from collections.abc import Iterator

from collide._core import Compound, Shape


def leaves(shape: Shape) -> Iterator[Shape]:
    """The shape itself, or the parts of a compound at every depth."""
    if isinstance(shape, Compound):
        for part in shape.parts:
            yield from leaves(part)
    else:
        yield shape
