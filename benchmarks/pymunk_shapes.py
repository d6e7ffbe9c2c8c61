"""Rows of fields as pymunk's objects."""

import pymunk

from benchmarks import scenes

EVERYTHING = pymunk.ShapeFilter()


def loose_polygons(outlines):
    """Polygons in no space, ready for `shapes_collide`."""
    body = pymunk.Body(body_type=pymunk.Body.STATIC)
    polygons = [pymunk.Poly(body, outline) for outline in outlines.tolist()]
    for polygon in polygons:
        polygon.cache_bb()
    return polygons


def static_space(boxes):
    """A space that holds OBB rows as its scenery."""
    space = pymunk.Space()
    space.add(*(pymunk.Poly(space.static_body, ring) for ring in scenes.corners(boxes).tolist()))
    return space
