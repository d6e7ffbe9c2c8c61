import numpy as np
import pytest
from support.generators import KINDS, as_array, grid_shape, kind_name, random_shape, seeded

from collide import OBBs, Rect, Rects, iou, nms


def by_brute_force(shapes, scores, threshold):
    kept = []
    for i in sorted(range(len(shapes)), key=lambda i: -scores[i]):
        if all(iou(shapes[j], shapes[i]) <= threshold for j in kept):
            kept.append(i)
    return kept


@pytest.mark.parametrize("make", [grid_shape, random_shape])
@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_nms_agrees_with_brute_force(kind, make):
    rng = seeded("nms", kind.__name__, make.__name__)
    shapes, scores = [make(rng, kind, 2) for _ in range(40)], rng.integers(0, 12, 40)
    for threshold in (0, 0.25, 0.5, 1):
        expected = by_brute_force(shapes, scores, threshold)
        assert nms(as_array(shapes), scores, threshold).tolist() == expected
    assert nms(shapes, scores.tolist(), 0.25).tolist() == by_brute_force(shapes, scores, 0.25)


def test_a_heap_of_boxes():
    rng = seeded("heap")
    boxes, scores = OBBs(rng.normal((0, 0, 4, 2, 0), 0.3, (700, 5))), rng.random(700)
    assert nms(boxes, scores, 0.6).tolist() == by_brute_force(list(boxes), scores, 0.6)


def test_an_iou_at_the_threshold_is_kept_and_an_absent_row_is_not():
    assert nms([Rect(0, 0, 2, 1), Rect(0, 0, 1, 1)], [1, 2], 0.5).tolist() == [1, 0]
    boxes = Rects([0, np.nan, 5], 0, 1, 1, where=[True, False, True])
    assert nms(boxes, [1, np.nan, -np.inf], 0.5).tolist() == [0, 2]
    assert nms([], [], 0.5).dtype == np.int64


@pytest.mark.parametrize(
    ("shapes", "scores", "threshold", "message"),
    [
        (Rects([0, 1], 0, 1, 1), [1], 0.5, r"scores must have the shape \(2,\)"),
        (Rects([0, 1], 0, 1, 1), [1, np.nan], 0.5, "scores row 1"),
        (Rects([0, 1], 0, 1, 1), [1, 2], 50, "threshold must be from 0 to 1"),
        (Rects([0, 1], 0, 1, 1), [1, 2], np.nan, "threshold"),
        (Rects([0, np.inf], 0, 1, 1), [1, 2], 0.5, "Rects row 1"),
        (Rects([[0, 1]], 0, 1, 1), [1], 0.5, "shapes must have one axis"),
    ],
)
def test_bad_arguments(shapes, scores, threshold, message):
    with pytest.raises(ValueError, match=message):
        nms(shapes, scores, threshold)
