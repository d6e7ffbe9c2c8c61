"""Tracing sprites."""

import io

import numpy as np
import pytest
import shapely
from PIL import Image
from support.body_files import EXAMPLES, covered_pixels, intersection_over_union, opaque_pixels

from collide import trace


def as_shapely(polygon):
    return shapely.Polygon(polygon.vertices, polygon.holes)


def pixel_squares(opaque):
    y, x = np.nonzero(opaque[::-1])
    return shapely.union_all(shapely.box(x, y, x + 1, y + 1))


def random_sprite(seed):
    """Blobs, from smooth to pure noise, with many islands and holes close together."""
    rng = np.random.default_rng(seed)
    field = rng.random((40, 48))
    for _ in range(seed % 5):
        field = sum(np.roll(field, shift, axis) for shift in (-1, 0, 1) for axis in (0, 1)) / 6
    return field > np.quantile(field, rng.uniform(0.2, 0.7))


def test_a_real_sprite(reference):
    path = reference / "bodies/body-editor/2dx.png"
    body = trace(path)
    assert (body.name, body.size) == ("2dx", (331, 430))
    assert intersection_over_union(body, opaque_pixels(path)) >= 0.99
    assert len(body.shape().parts) <= 40


def test_a_box_is_exact_with_y_up():
    opaque = np.zeros((10, 20), bool)
    opaque[0:4, 2:20] = True
    body = trace(opaque)
    (piece,) = body.shape().parts
    assert as_shapely(piece).equals(shapely.box(2, 6, 20, 10))
    assert body.shape(anchor=(0.5, 0.5)).bounds == (-8, 1, 10, 5)


@pytest.mark.parametrize("tolerance", [0, 0.6, 1, 3, 50])
@pytest.mark.parametrize("seed", range(15))
def test_outlines_stay_near_never_cross_and_are_tiled_by_convex_pieces(seed, tolerance):
    opaque = random_sprite(seed)
    body = trace(opaque, tolerance)
    outlines = shapely.MultiPolygon(list(map(as_shapely, body.outlines)))
    assert outlines.is_valid
    assert outlines.boundary.is_simple
    exact = trace(opaque, 0).outlines
    assert [len(o.holes) for o in body.outlines] == [len(o.holes) for o in exact]
    edges = pixel_squares(opaque).boundary
    assert shapely.hausdorff_distance(outlines.boundary, edges) <= max(tolerance, 0.25) + 1e-9
    pieces = [as_shapely(piece) for piece in body.shape().parts]
    assert max(len(piece.vertices) for piece in body.shape().parts) <= 8
    assert shapely.area(shapely.convex_hull(pieces)).sum() == pytest.approx(outlines.area)
    assert shapely.union_all(pieces).symmetric_difference(outlines).area < 1e-9
    if tolerance == 0:
        assert np.array_equal(covered_pixels(body, opaque), opaque)


def test_a_small_island_in_a_shallow_bay_is_not_swallowed():
    opaque = np.zeros((60, 60), bool)
    opaque[:50] = True
    opaque[45:50, 20:40] = False
    opaque[47, 30] = True
    land, island = sorted(map(as_shapely, trace(opaque, 8).outlines), key=lambda p: -p.area)
    assert island.area == 1
    assert land.disjoint(island)


def test_min_area_drops_specks_and_pinholes():
    opaque = np.zeros((20, 20), bool)
    opaque[:10, :10] = opaque[15, 15] = True
    opaque[5, 5] = False
    assert sorted(len(o.holes) for o in trace(opaque).outlines) == [0, 1]
    assert [as_shapely(o).area for o in trace(opaque, min_area=2).outlines] == [100]


def test_the_threshold():
    alpha = np.array([[127, 128, 255]], np.uint8)
    assert trace(alpha).shape().bounds == (1, 0, 3, 1)
    assert trace(alpha, threshold=1).shape().bounds == (0, 0, 3, 1)


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file


def test_every_form_of_image_traces_alike():
    path = EXAMPLES / "ship.png"
    opaque = opaque_pixels(path)
    rgba = np.asarray(Image.open(io.BytesIO(path.read_bytes())))
    palette = Image.fromarray(opaque.astype(np.uint8))
    palette.putpalette([255, 0, 255, 9, 9, 9])
    forms = [
        str(path),
        rgba,
        rgba / 255,
        rgba[..., 3],
        Image.fromarray(rgba),
        saved(Image.fromarray(rgba).convert("LA")),
        saved(palette, transparency=0),
        saved(palette, transparency=bytes([127, 128])),
        saved(palette, "GIF", transparency=0),
        saved(palette.convert("RGB"), transparency=(255, 0, 255)),
    ]
    assert [trace(form).shape() for form in forms] == [trace(opaque).shape()] * len(forms)


def test_an_image_without_transparency_needs_to_be_told_what_is_solid():
    grey = np.full((3, 5), 200, np.uint8)
    grey[:, :2] = 60
    picture = Image.fromarray(grey)
    deep = saved(Image.fromarray(grey.astype(np.uint16) * 257))
    for image in (picture, picture.convert("RGBA"), np.dstack([grey] * 3), deep):
        with pytest.raises(ValueError, match=r"no transparency.*solid='dark'"):
            trace(image)
        assert trace(image, solid="dark").shape().bounds == (0, 0, 2, 3)
        assert trace(image, solid="light").shape().bounds == (2, 0, 5, 3)
    assert trace(grey, solid="dark", threshold=201).shape().bounds == (0, 0, 5, 3)
    with pytest.raises(ValueError, match="no pixel is dark"):
        trace(grey, solid="dark", threshold=60)


def test_a_transparent_pixel_is_neither_dark_nor_light():
    pixels = np.uint8([[(0, 0, 0, 0), (0, 0, 0, 255), (255, 255, 255, 255)]])
    assert trace(pixels, solid="dark").shape().bounds == (1, 0, 2, 1)


def test_bad_images(tmp_path):
    Image.new("RGBA", (4, 4), (9, 9, 9, 127)).save(tmp_path / "ghost.png")
    (tmp_path / "notes.png").write_text("not a picture")
    (tmp_path / "cut.png").write_bytes((EXAMPLES / "ship.png").read_bytes()[:500])
    for image, message in [
        (tmp_path / "ghost.png", r"ghost\.png: no pixel is opaque"),
        (tmp_path / "notes.png", r"notes\.png is not an image"),
        (tmp_path / "cut.png", r"cut\.png cannot be read"),
        (np.ones((4, 4, 3)), "RGBA"),
        (np.full((4, 4), 255.0), "must be from 0 to 1"),
        (np.indices((1100, 1100)).sum(axis=0) % 2 == 0, "the limit is 2,000,000"),
    ]:
        with pytest.raises(ValueError, match=message):
            trace(image)
    with pytest.raises(FileNotFoundError):
        trace(tmp_path / "absent.png")
    with pytest.raises(TypeError, match="not NoneType"):
        trace(None)


@pytest.mark.parametrize(
    "options",
    [
        {"tolerance": -1},
        {"tolerance": np.nan},
        {"threshold": 0},
        {"solid": "red"},
        {"min_area": 99},
    ],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options)).removeprefix("min_")):
        trace(np.ones((4, 4), bool), **options)
