"""Cases in which the fuzzer found a fault. Their inputs are in data/fuzz_finds.json."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from fuzz.case import Caller, flaw_in

import collide
from collide import World, contact, distance, intersects, pairs, raycast


def shape_or_fields(fields):
    (name, arguments), *_ = fields.items()
    return getattr(collide, name)(*arguments) if name[0].isupper() else fields


@pytest.fixture(scope="module")
def finds():
    path = Path(__file__).parents[1] / "data" / "fuzz_finds.json"
    return json.loads(path.read_bytes(), object_hook=shape_or_fields)


def test_rays_past_far_tiny_circles_agree_alone_and_through_an_index(finds):
    target, origins, directions = finds["far_tiny_circles"]
    together = raycast(target, origins, directions)
    alone = [raycast(target, *ray) for ray in zip(origins, directions, strict=True)]
    assert flaw_in(together) is None
    assert together.distance.tolist() == [hit.distance if hit else math.inf for hit in alone]


def test_pairs_with_a_placed_rect_at_the_limit(finds):
    circles, rects = finds["placed_rect_at_the_limit"]
    circles = collide.Circles([(circle.x, circle.y, circle.radius) for circle in circles])
    expected = [[0, 2], [0, 3], [1, 2], [1, 3]]
    assert sorted(pairs(circles, rects, margin=2**31).tolist()) == expected
    assert np.argwhere(intersects(circles[:, None], rects, margin=2**31)).tolist() == expected


def test_contact_among_pieces_of_the_least_size_ends(finds):
    found = contact(*finds["least_pieces"])
    assert found is not None
    assert flaw_in(found) is None


def test_a_slide_among_pieces_that_all_touch_ends(finds):
    """A push-out past the limit of coordinates may be refused."""
    world = World()
    for method, arguments in finds["touching_pieces"]:
        Caller().attempt(getattr(world, method), *arguments, may_raise=ValueError)
    assert np.isfinite(world.pose(world.ids)).all()


def test_the_distance_to_a_very_long_edge_is_the_same_with_and_without_an_index(finds):
    placed, scene = finds["long_edge"]
    assert distance(placed, scene).tolist() == [distance(shape, scene) for shape in placed]


def test_the_far_end_of_a_long_edge_does_not_round_a_gap_away():
    stick, tower = collide.Segment(998, 1002, 996, 1001), collide.Rect(996, 997, 0, -3.5e38)
    sticks = collide.Segments([[998, 1002, 996, 1001]] * 9)
    assert collide.distance(stick, tower) == pytest.approx(4)
    assert collide.distance(sticks, tower).tolist() == [collide.distance(stick, tower)] * 9
    assert collide.signed_distance(stick, tower).distance == pytest.approx(4)
