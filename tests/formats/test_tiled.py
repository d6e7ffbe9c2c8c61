"""Loading Tiled's maps."""

import base64
import codecs
import gzip
import math
import pickle
import sys
import zlib
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from support.map_files import object_layer, points, tile_layer, tiled_document, written_json

from collide import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Grid,
    MapFileError,
    Point,
    Points,
    Polygon,
    Polyline,
    Rect,
    intersects,
    load_tiled,
)

FLIPS = Path(__file__).parents[1] / "data" / "flips"
CAVE = Path(__file__).parents[2] / "examples" / "cave.tmx"
ACROSS, DOWN, DIAGONAL = 2**31, 2**30, 2**29
IDS = [1, 0, 3, 0, 1 + ACROSS, 0]
CELLS = [[1, 0, 1], [0, 1, 0]]
PACKED = np.array(IDS, "<u4").tobytes()


@pytest.fixture
def load(tmp_path):
    return lambda root, **options: load_tiled(written_json(tmp_path, root), **options)


def corners(shape):
    return sorted(map(tuple, shape.vertices.tolist()))


@pytest.mark.parametrize("y_up", [False, True])
def test_flipped_tiles_and_turned_objects_match_tileds_own_drawing(y_up):
    from PIL import Image

    with Image.open(FLIPS / "rendered.png") as image:
        drawn = np.asarray(image.convert("L")) >= 128
    level = load_tiled(FLIPS / "map.tmx", y_up=y_up)
    y, x = np.indices(drawn.shape) + 0.5
    centres = Points(x, level.size[1] - y if y_up else y)
    covered = intersects(Compound([layer.shape() for layer in level.values()]), centres)
    assert (covered & drawn).sum() / (covered | drawn).sum() > 0.97


def test_real_maps(reference):
    folder = reference / "maps/tiled"
    level = load_tiled(folder / "phaser/level.tmx")
    assert level == load_tiled(folder / "phaser/level.json")
    assert level["Spawn"].objects[0].shape == Point(100, 250)
    knight = load_tiled(folder / "knight/sandbox2.tmx")
    objects = [item for layer in knight.values() for item in layer.objects]
    assert len(objects) == (folder / "knight/sandbox2.tmx").read_text().count("<object ")
    assert {item.properties["density"] for item in objects if item.name == "block"} == {2}
    melon = load_tiled(folder / "melon/map1.tmx")
    assert melon["Player"].objects[2].shape == Rect(1095, 910, 70, 70)
    assert isinstance(melon["Front Layer"].shape(), Grid)
    assert melon["Clouds"].shape() == Compound([])


def test_plain_tiles_are_a_grid(load):
    root = tiled_document(tile_layer(IDS, offsetx=5, offsety=1))
    layer = load(root)["tiles"]
    assert layer.shape() == Grid(CELLS, (16, 8), 5, 1)
    assert layer.shape(lambda p: p.get("collides")) == Grid([[1, 0, 0], [0, 1, 0]], (16, 8), 5, 1)
    assert layer.shape(lambda p: False).bounds is None
    assert load(root, y_up=True)["tiles"].shape() == Grid(CELLS[::-1], (16, 8), 5, -1)


def test_large_and_offset_tiles(load):
    layer = tile_layer([0, 0, 3, 0, 0, 0])
    large = load(tiled_document(layer, tilewidth=32, tileheight=16))["tiles"].shape()
    assert large == Grid([[0, 0, 1, 1], [0, 0, 1, 1], [0, 0, 0, 0]], (16, 8), 0, -8)
    offset = load(tiled_document(layer, tileoffset={"x": 3, "y": -2}))["tiles"].shape()
    assert offset == Grid([[0, 0, 1], [0, 0, 0]], (16, 8), 3, -2)
    odd = tiled_document(layer, tilewidth=10, tileheight=10)
    assert load(odd)["tiles"].shape() == Compound([Rect(32, -2, 10, 10)])
    odd["tilesets"][0]["tilerendersize"] = "grid"
    assert load(odd)["tiles"].shape() == Grid([[0, 0, 1], [0, 0, 0]], (16, 8))
    odd["tilesets"][0]["fillmode"] = "preserve-aspect-fit"
    assert load(odd)["tiles"].shape() == Compound([Rect(36, 0, 8, 8)])


@pytest.mark.parametrize(
    ("flips", "expected"),
    [
        (0, [(0, 8), (16, 0), (16, 8)]),
        (ACROSS, [(0, 0), (0, 8), (16, 8)]),
        (DOWN, [(0, 0), (16, 0), (16, 8)]),
        (DIAGONAL, [(0, 8), (8, -8), (8, 8)]),
        (DIAGONAL + ACROSS, [(0, -8), (0, 8), (8, 8)]),
    ],
)
def test_a_tile_is_its_collision_shapes(load, flips, expected):
    grid, wedge = (
        load(tiled_document(tile_layer([2 + flips, 0, 0, 0, 0, 1])))["tiles"].shape().parts
    )
    assert (grid.bounds, corners(wedge)) == ((32, 8, 48, 16), expected)


def zstd_compress(data):
    name = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    return import_module(name).compress(data)


def encoded_layer(data, compression):
    return tile_layer(base64.b64encode(data).decode(), encoding="base64", compression=compression)


COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd_compress}


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_compression(load, compression):
    compress = COMPRESSORS[compression]
    level = load(tiled_document(encoded_layer(compress(PACKED), compression)))
    assert level["tiles"].shape() == Grid(CELLS, (16, 8))
    for data in (compress(PACKED)[:-3], compress(bytes(10**6)), b"\xff" * 20):
        with pytest.raises(MapFileError, match=r"layer 'tiles': its (\w+ compression|data must)"):
            load(tiled_document(encoded_layer(data, compression)))


def written_tmx(folder, content, attributes=""):
    (folder / "map.tmx").write_text(
        f'<map width="3" height="2" tilewidth="16" tileheight="8" {attributes}>'
        f'<tileset firstgid="1" name="1" tilewidth="16" tileheight="8"/>{content}</map>'
    )
    return folder / "map.tmx"


@pytest.mark.parametrize(
    "data",
    [
        f'<data encoding="csv">\n{", ".join(map(str, IDS))}\n</data>',
        f'<data encoding="base64">\n {base64.b64encode(PACKED).decode()}\n</data>',
        "<data>" + "".join(f'<tile gid="{id}"/>' if id else "<tile/>" for id in IDS) + "</data>",
    ],
)
def test_the_encodings_of_xml(tmp_path, data):
    path = written_tmx(tmp_path, f'<layer name="1" width="3" height="2">{data}</layer>')
    assert load_tiled(path)["1"].shape() == Grid(CELLS, (16, 8))


def test_an_infinite_map(tmp_path):
    chunks = '<chunk x="-2" y="-1" width="2" height="1">1,0</chunk>'
    chunks += '<chunk x="0" y="0" width="2" height="1">0,1</chunk>'
    layer = '<layer name="a" width="3" height="2"><data encoding="csv">{}</data></layer>'
    level = load_tiled(
        written_tmx(tmp_path, layer.format(chunks) + layer.format(""), 'infinite="1"')
    )
    assert level["a"].shape() == Grid([[1, 0, 0, 0], [0, 0, 0, 1]], (16, 8), -32, -8)
    assert level["a (2)"].shape().bounds is None


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, Rect(10, 20, 8, 4)),
        ({"rotation": 90}, OBB(8, 24, 8, 4, math.pi / 2)),
        ({"point": True}, Point(10, 20)),
        ({"ellipse": True, "height": 8}, Circle(14, 24, 4)),
        ({"ellipse": True}, Polygon.ellipse(4, 2, 8, 4).at(10, 20)),
        ({"capsule": True}, Capsule(12, 22, 16, 22, 2)),
        ({"polyline": points((0, 0), (1, 2))}, Polyline([(10, 20), (11, 22)])),
        ({"polygon": points((0, 0), (1, 2), (0, 2))}, Polygon([(10, 20), (11, 22), (10, 22)])),
        ({"gid": 3 + ACROSS}, Rect(10, 16, 8, 4)),
        ({"gid": 3, "width": 0, "height": 0}, Rect(10, 12, 16, 8)),
        ({"gid": 2}, Polygon([(10, 20), (18, 20), (18, 16)])),
    ],
)
def test_objects(load, fields, expected):
    root = tiled_document(object_layer({"x": 10, "y": 20, "width": 8, "height": 4, **fields}))
    assert load(root)["objects"].shape() == Compound([expected])
    min_x, min_y, max_x, max_y = expected.bounds
    mirrored = load(root, y_up=True)["objects"].objects[0].shape
    assert mirrored.bounds == pytest.approx((min_x, 16 - max_y, max_x, 16 - min_y))


def test_a_tile_object_is_aligned_and_its_circles_stretch(load):
    ball = {"id": 0, "objectgroup": {"objects": [{"ellipse": True, "width": 8, "height": 8}]}}
    item = {"gid": 1, "width": 32, "height": 8}
    level = load(tiled_document(object_layer(item), tiles=[ball], objectalignment="center"))
    assert level["objects"].shape().bounds == pytest.approx((-16, -4, 0, 4))


def test_an_object_inherits_from_its_template_and_its_tile(load, tmp_path):
    (tmp_path / "parts").mkdir()
    written_json(tmp_path, tiled_document()["tilesets"][0], "sheet.tsj")
    (tmp_path / "parts/crate.tx").write_text("""<template>
      <tileset firstgid="7" source="../sheet.tsj"/>
      <object name="crate" gid="7" width="4" height="4"><properties>
        <property name="mass" type="float" value="2"/><property name="note">two
lines</property>
        <property name="loot" type="class"><properties>
          <property name="gold" type="int" value="3"/></properties></property>
      </properties></object></template>""")
    own = {"template": "parts/crate.tx", "y": 9, "properties": [{"name": "mass", "value": 5}]}
    layer = load(tiled_document(object_layer(own, {**own, "gid": 3, "class": "box"})))["objects"]
    crate, box = layer.objects
    assert (crate.name, crate.type, crate.shape, box.type) == (
        "crate",
        "rock",
        Rect(0, 5, 4, 4),
        "box",
    )
    assert box.properties == {"mass": 5, "note": "two\nlines", "loot": {"gold": 3}}
    assert crate.properties == {**box.properties, "collides": True}
    assert layer.shape(lambda p: "collides" in p) == Compound([crate.shape])


def test_groups_are_flattened(load):
    inner = {"type": "group", "offsetx": 1, "visible": False, "layers": [tile_layer(IDS)]}
    level = load(
        tiled_document({"type": "group", "offsetx": 2, "layers": [inner, tile_layer(IDS)]})
    )
    found = [(name, layer.visible, layer.shape().x) for name, layer in level.items()]
    assert found == [("tiles", False, 3), ("tiles (2)", True, 2)]
    with pytest.raises(KeyError, match="no layer is named 'Tiles'; the map has 'tiles'"):
        level["Tiles"]


def test_whole_numbers_may_have_a_point(load):
    root = tiled_document(tile_layer(list(map(float, IDS)), width=3.0)) | {"tilewidth": 16.0}
    root["properties"] = [{"name": "gravity", "type": "float", "value": 10}]
    assert load(root)["tiles"].shape() == Grid(CELLS, (16, 8))
    assert repr(load(root).properties) == "{'gravity': 10.0}"


def test_json_from_before_tiled_1_2(load):
    root = tiled_document(tile_layer(IDS), tiles={}, tileproperties={"2": {"collides": True}})
    assert load(root)["tiles"].shape(lambda p: p.get("collides")).bounds == (32, 0, 48, 8)


def test_ordinary_variants_load_alike(tmp_path):
    data, path = CAVE.read_bytes(), tmp_path / "no extension"
    for variant in (
        codecs.BOM_UTF8 + data,
        data.replace(b"\n", b"\r\n"),
        data.replace(b"\n", b"").replace(b'"', b"'"),
        data.replace(b" ", b" \t"),
        data.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    ):
        path.write_bytes(variant)
        assert load_tiled(path) == load_tiled(CAVE)


def test_a_pickle_names_public_classes_only():
    data = pickle.dumps(load_tiled(CAVE))
    assert pickle.loads(data) == load_tiled(CAVE)
    assert b"collide." not in data


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"orientation": "isometric"}, "it is 'isometric': only orthogonal"),
        ({"orientation": "hexagonal"}, "it is 'hexagonal'"),
        ({"type": "tileset"}, "not a Tiled map"),
        ({"tilewidth": 0}, "tilewidth must be a whole number from 1"),
        ({"tilesets": []}, "layer 'tiles': no tileset has the tile id 1"),
        ({"tilesets": [{"firstgid": 1, "source": "a.tsx"}]}, "tileset 'a.tsx': there is no file"),
        ({"layers": [tile_layer([4] * 6)]}, "tile 3 of tileset 'sheet': there is no such tile"),
        ({"layers": [tile_layer([1] * 5)]}, "must have 3 x 2 tiles, but has 5"),
        ({"layers": [tile_layer([-1] * 6)]}, "tile ids must be whole numbers"),
        ({"layers": [tile_layer("!", encoding="base64")]}, "not valid base64"),
        ({"layers": [encoded_layer(PACKED, "lzma")]}, "compression must be one of zlib"),
        ({"layers": [tile_layer([], width=10**5, height=10**5)]}, "limit of 100,000,000"),
        ({"layers": [object_layer({"x": math.nan})]}, r"objects\[0\].x must be a number"),
        ({"layers": [object_layer({"id": 4, "template": "b.tx"})]}, "object 4: template 'b.tx'"),
    ],
)
def test_a_bad_map_says_what_is_wrong(load, change, message):
    with pytest.raises(MapFileError, match=rf"map\.json: .*{message}"):
        load(tiled_document(tile_layer(IDS)) | change)


def test_templates_and_tilesets_that_name_each_other(load, tmp_path):
    tile = {"id": 0, "objectgroup": {"objects": [{"template": "t.tj"}]}}
    written_json(tmp_path, {"tilewidth": 4, "tileheight": 4, "tiles": [tile]}, "s.tsj")
    template = {"tileset": {"firstgid": 1, "source": "s.tsj"}, "object": {"gid": 1, "width": 2}}
    written_json(tmp_path, template, "t.tj")
    level = load(tiled_document(object_layer({"template": "t.tj"})))
    assert level["objects"].shape().bounds == (0, -4, 1, -4)
