"""SVG for notebooks, and Matplotlib."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.quiver import Quiver
from PIL import Image
from support.body_files import MAKERS, SIZE, TRIANGLE, document, loaded

from collide import (
    OBB,
    Body,
    Capsule,
    Circle,
    Circles,
    Compound,
    Point,
    Points,
    Polygon,
    Polyline,
    Rect,
    Segment,
    Shapes,
    World,
    contact,
    distance,
    intersects,
    plot,
    raycast,
)

FILLED = [
    Circle(1, 2, 3),
    Rect(0, 0, -4, 2),
    OBB(0, 0, 6, 2, 0.5),
    Capsule(0, 0, 3, 4, 1),
    Polygon([(0, 0), (6, 0), (6, 6), (0, 6)], [[(1, 1), (5, 1), (5, 5)]]),
    Polygon(Polygon.regular(0, 0, 4, 5).vertices[[0, 2, 4, 1, 3]]),
]
SHAPES = [*FILLED, Point(1, 1), Segment(0, 0, 0, 5), Polyline([(0, 0), (1, 1), (2, 0)])]


def picture(obj):
    """The elements that are drawn, and the captions."""
    marks, captions = ElementTree.fromstring(obj._repr_svg_())
    return list(marks), [caption.text for caption in captions]


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_kind_draws_alike_at_any_scale(shape, scale):
    (mark,), _ = picture(shape.at(scale=2.0 ** round(np.log2(scale))))
    assert mark.attrib == picture(shape)[0][0].attrib


def test_y_is_up():
    (mark,), captions = picture(Polygon([(0, 0), (2, 0), (0, 1)]))
    assert re.findall(r"[\d.]+", mark.get("d")) == [
        "10.0",
        "170.0",
        "330.0",
        "170.0",
        "10.0",
        "10.0",
    ]
    assert captions == ["x 0 to 2, y 0 to 1"]


def test_collections_draw_what_is_present():
    world = World()
    world.remove(world.add(Shapes(SHAPES))[0])
    assert len(picture(world)[0]) == len(SHAPES) - 1
    assert len(picture(Compound([Compound(SHAPES), Point(0, 0)]))[0]) == len(SHAPES) + 1
    assert len(picture(Circles([[0], [np.nan]], [1, 2, 3], 1, where=[[True], [False]]))[0]) == 3
    for nothing in (World(), Compound([]), Points(np.empty((0, 2)))):
        assert picture(nothing) == ([], ["empty"])


def test_huge_things_are_sampled_and_say_so():
    side = np.arange(100_000.0)
    marks, captions = picture(Points(side, side[:, None]))
    assert (len(marks), captions[-1]) == (2000, "showing 2,000 of 10,000,000,000 shapes")
    assert picture(Compound(Points(side[:3000], 0)))[1][-1] == "showing 2,000 of 3,000 parts"
    copies = Compound(SHAPES).at(side, 0)
    assert picture(copies)[1][-1] == "showing 222 of 100,000 shapes"
    assert picture(Polygon.regular(0, 0, 1, 250_000))[1][-1] == "long outlines show 1 vertex in 2"


@pytest.mark.parametrize(
    ("name", "shown"),
    [("<script>alert(1)</script>&", "<script>alert(1)</script>&"), ("a\0\ud800", r"a\x00\ud800")],
)
def test_a_name_stays_text(name, shown):
    body = Body(name, [Circle(5, 5, 1)])
    assert "<script" not in body._repr_svg_()
    assert picture(body)[1][0] == shown


@pytest.fixture
def ax():
    return Figure(figsize=(4, 4)).add_subplot()


def colours_at(ax, points):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    x, y = ax.transData.transform(points).astype(int).T
    return np.asarray(canvas.buffer_rgba())[::-1][y, x, :3]


@pytest.mark.parametrize("shape", FILLED)
def test_matplotlib_fills_just_what_is_hit(ax, shape):
    plot.draw(shape, ax, color="black", alpha=1)
    points = np.random.default_rng(0).uniform(shape.bounds[:2], shape.bounds[2:], (500, 2))
    hit = intersects(shape, Points(points))
    clear = hit | (distance(shape, Points(points)) > 0.1)
    assert np.array_equal((colours_at(ax, points).max(axis=1) < 200)[clear], hit[clear])


def test_matplotlib_draws_lists_and_says_what_it_leaves_out(ax):
    plot.draw([*SHAPES, (20, 30)], ax)
    assert ax.dataLim.extents == pytest.approx([-4, -3.8, 20, 30], abs=0.1)
    plot.draw(Circles(np.arange(50), 0, 1), ax, limit=10)
    assert [text.get_text() for text in ax.texts] == ["showing 10 of 50 shapes"]


def arrows(ax):
    quivers = [c for c in ax.collections if isinstance(c, Quiver)]
    return [tuple(row) for q in quivers for row in zip(q.X, q.Y, q.U, q.V, strict=True)]


def test_contacts_and_hits(ax):
    wall = Rect(0, 0, 4, 4)
    plot.draw(contact(wall, Circle(9, 9, 1)), ax)
    plot.draw_rays((9, 9), raycast(wall, (9, 9), (1, 0)), ax)
    assert arrows(ax) == []
    touch = contact(wall, Circle(4.5, 2, 1))
    plot.draw(touch, ax)
    plot.draw(contact(wall, Circles([4.5, 9], 2, 1)), ax)
    assert set(arrows(ax)) == {(*touch.points[0], 0.5, 0)}
    ax.clear()
    plot.draw_rays((-2, 1), raycast(wall, (-2, 1), np.array([(1, 0), (-1, 0)])), ax)
    assert arrows(ax) == [(0, 1, -1, 0)]
    assert np.array_equal(ax.collections[-1].get_segments(), [[(0, 1), (-2, 1)]])


@pytest.mark.parametrize("kind", MAKERS)
def test_a_body_lies_over_its_sprite(ax, kind):
    body = loaded(document(kind, r"$\hero$"))[r"$\hero$"]
    sprite = Image.new("RGB", SIZE, "white")
    sprite.paste("black", (0, 16, 32, 32))  # the bottom-left quarter
    plot.draw_body(body, sprite, ax)
    on_sprite = np.array([np.mean(TRIANGLE, axis=0), (3, 10), (48, 20), (60, 28)])
    tinted_black, black, tinted_white, white = colours_at(
        ax, on_sprite - body.origin_on_sprite(*SIZE)
    )
    assert (black.max(), white.min()) == (0, 255)
    assert 0 < tinted_black.max() < 50
    assert 200 < tinted_white.min() < 255


def test_colours_and_sizes_may_be_arrays():
    ax = Figure().subplots()
    for drawn in (Rect(0, 0, 1, 1), Point(0, 0), raycast(Rect(1, 0, 1, 1), (0, 0), (1, 0))):
        plot.draw(drawn, ax, color=np.array([0.0, 1.0, 0.0, 1.0]))
    assert ax.collections[1].get_color().tolist() == [[0, 1, 0, 1]]
    ax = plot.draw_body(
        Body("crate", [Rect(0, 0, 1, 1)]), None, ax.figure.subplots(), size=np.array([8, 4])
    )
    assert ax.lines[0].get_xydata().max(axis=0).tolist() == [8, 4]
