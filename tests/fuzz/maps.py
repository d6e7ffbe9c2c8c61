"""Targets that load spoiled maps: each must be refused when it is loaded, or be fit for use."""

import base64
import json
import shutil
import tempfile
import zlib
from pathlib import Path

import numpy as np
from support.map_files import (
    YAML,
    object_layer,
    points,
    ros_map,
    tile_layer,
    tiled_document,
    written_json,
)

import collide
from collide import MapFileError
from fuzz.case import Refused
from fuzz.inputs import use

TESTS = Path(__file__).parents[1]
XML_MAPS = [TESTS / "data/flips/map.tmx", TESTS.parent / "examples/cave.tmx"]


def drawn_level(draw):
    def gid():
        return draw.randrange(4) + (draw.randrange(8) << 29)

    def item():
        ring = points(*(draw.vector() for _ in range(draw.randrange(5))))
        kinds = [{}, {"ellipse": True}, {"capsule": True}, {"polygon": ring}, {"polyline": ring}]
        numbers = {key: draw.size() for key in ("x", "y", "width", "height", "rotation")}
        return numbers | draw.choice([*kinds, {"gid": gid()}, {"gid": gid(), "template": "t.tj"}])

    packed = zlib.compress(np.array([gid() for _ in range(6)], "<u4").tobytes())
    chunk = {"x": draw.randint(-9, 9), "y": 4, "width": 2, "height": 1, "data": [gid(), gid()]}
    group = [
        tile_layer(base64.b64encode(packed).decode(), encoding="base64", compression="zlib"),
        tile_layer([], chunks=[chunk], offsety=draw.size()),
    ]
    root = tiled_document(
        tile_layer([gid() for _ in range(6)]),
        object_layer(item(), item()),
        {"type": "group", "layers": group},
        tilewidth=draw.choice([16, 32, 5]),
        tileoffset={"x": draw.size(), "y": draw.size()},
        fillmode=draw.choice(["stretch", "preserve-aspect-fit"]),
    )
    root["tilesets"][0]["tiles"][1]["objectgroup"]["objects"].append(item())
    return root, {"object": item() | {"properties": [{"name": "a", "value": 1}]}}


def spoiled_level(draw, folder):
    if draw.chance(0.3):
        shutil.copyfile(TESTS / "data/flips/shapes.tsx", folder / "shapes.tsx")
        return draw.spoiled_bytes(draw.choice(XML_MAPS).read_bytes())
    root, template = drawn_level(draw)
    try:
        written_json(folder, draw.spoiled(template) if draw.chance(0.2) else template, "t.tj")
        return json.dumps(draw.spoiled(root) if draw.chance(0.8) else root).encode()
    except (TypeError, ValueError):  # JSON cannot hold that value
        raise Refused from None


def tiled_maps(draw, call):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map")
        path.write_bytes(data := spoiled_level(draw, path.parent))
        if call.verbose:
            print(f"# file: {data!r}")
        level = call(collide.load_tiled, path, y_up=draw.chance(0.5), may_raise=MapFileError)
    for layer in level.values():
        use(call(layer.shape), draw, call)
        call(layer.shape, lambda properties: properties.get("collides"))


def occupancy_maps(draw, call):
    pixels = np.uint8(draw.choices([0, 205, 255], k=12)).reshape(draw.choice([(3, 4), (1, 3, 4)]))
    text = YAML.replace("0.5", repr(abs(draw.size()))).replace(
        "-1.0, 2.0, 0.0", str(draw.pose())[1:-1]
    )
    with tempfile.TemporaryDirectory() as folder:
        path = ros_map(Path(folder), pixels, draw.choice([YAML, text]))
        spoiled = draw.choice([path, path.with_suffix(".png")])
        if draw.chance(0.8):
            spoiled.write_bytes(draw.spoiled_bytes(spoiled.read_bytes()))
        if call.verbose:
            print(f"# {spoiled.name}: {spoiled.read_bytes()!r}")
        grid = call(collide.load_occupancy_map, path, may_raise=MapFileError)
    use(grid, draw, call)
