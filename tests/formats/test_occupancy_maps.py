"""Loading ROS maps, and the command line on maps of both kinds."""

import json
import math
import re

import numpy as np
import pytest
from PIL import Image
from support.body_files import EXAMPLES
from support.map_files import YAML, ros_map

from collide import Grid, MapFileError, intersects, load_occupancy_map
from collide.cli import main

# Occupied, unknown and free, and then a row that is free.
PIXELS = np.uint8([[0, 205, 254], [255, 255, 255]])


def top_row(path):
    """With unknown cells solid, and with them free."""
    grids = [load_occupancy_map(path, unknown_is_solid=solid) for solid in (True, False)]
    return [grid.cells[-1].tolist() for grid in grids]


def test_the_top_row_is_the_last_and_the_origin_the_low_corner(tmp_path):
    path = ros_map(tmp_path, PIXELS)
    assert load_occupancy_map(path) == Grid([[0, 0, 0], [1, 1, 0]], 0.5, -1, 2)
    assert top_row(path) == [[1, 1, 0], [1, 0, 0]]


@pytest.mark.parametrize("name", ["berlin", "map", "vegas"])
def test_real_maps_against_a_plain_reading(reference, name):
    path = reference / "maps/ros" / f"{name}.yaml"
    with Image.open(path.with_name(path.read_text().split()[1])) as image:
        grey = np.asarray(image)[::-1]
    grid = load_occupancy_map(path)
    assert np.array_equal(grid.cells, grey <= 205)
    assert np.array_equal(load_occupancy_map(path, unknown_is_solid=False).cells, grey <= 89)
    assert [grid.x, grid.y, 0] == json.loads(re.search(r"\[.*\]", path.read_text())[0])


def test_a_value_on_a_threshold_counts_as_past_it(tmp_path):
    text = YAML.replace("0.65", "0.6").replace("0.196", "0.2")
    path = ros_map(tmp_path, np.uint8([[102, 103, 203, 204]]), text)
    assert top_row(path) == [[1, 1, 1, 0], [1, 0, 0, 0]]


@pytest.mark.parametrize(
    ("pixels", "old", "new"),
    [
        (255 - PIXELS, "negate: 0", "negate: 1"),
        (255 - PIXELS, "negate: 0", "negate: True"),
        (PIXELS, "negate: 0", "mode: scale"),
        (np.uint8([[100, 255, 0]]), "negate: 0", "mode: raw"),
        (PIXELS.astype(np.uint16) * 257, "", ""),
        (np.uint8([[(255, 0, 0), (255, 255, 0), (250, 255, 255)]]), "", ""),
        (np.uint8([[(0, 255), (0, 254), (255, 255)]]), "", ""),
    ],
)
def test_other_ways_to_store_the_same_map(tmp_path, pixels, old, new):
    assert top_row(ros_map(tmp_path, pixels, YAML.replace(old, new))) == [[1, 1, 0], [1, 0, 0]]


def test_a_yaw_turns_the_map_about_its_origin(tmp_path):
    turned = load_occupancy_map(ros_map(tmp_path, PIXELS, YAML.replace("0.0]", f"{math.pi / 2}]")))
    assert turned.bounds == pytest.approx((-2, 2, -1.5, 3))
    assert intersects(turned, (-1.75, 2.25))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + YAML,
        YAML.replace("\n", "\r\n"),
        YAML.replace(" ", "\t"),
        "# A map\n---\n" + YAML.replace(": ", " :   ").replace("\n", "  # why\n"),
        YAML.replace("0.5", "5e-1").replace("map.png", '"./map.png"'),
        YAML.replace("[-1.0, 2.0, 0.0]", "\n- -1\n- 2\n- 0"),
    ],
)
def test_ordinary_variants_load_alike(tmp_path, text):
    expected = load_occupancy_map(ros_map(tmp_path, PIXELS))
    assert load_occupancy_map(ros_map(tmp_path, PIXELS, text)) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("map.png", "gone.pgm", "image 'gone.pgm': there is no file"),
        ("map.png", "map.yaml", "is not an image"),
        ("resolution", "size", "resolution is missing"),
        ("0.5", "0,5", "resolution must be a positive number, not the string '0,5'"),
        ("0.5", "1e999", "do not make a grid"),
        (", 0.0]", "]", "origin must have 3 numbers"),
        ("0.65", "65", "occupied_thresh must be a number from 0 to 1"),
        ("negate: 0", "mode: odd", "mode must be trinary, scale or raw"),
        ("0.0]", "0.0", "not valid YAML"),
        ("0.5", "[" * 1000, "nested too deeply"),
        ("0.5", "0.5" + " " * 70_000, "limit of 64 KiB"),
        (YAML, "a list", "not a map's YAML file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_map_says_what_is_wrong(tmp_path, old, new, message):
    with pytest.raises(MapFileError, match=rf"map\.yaml: .*{message}"):
        load_occupancy_map(ros_map(tmp_path, PIXELS, YAML.replace(old, new)))


@pytest.mark.filterwarnings("ignore:Image size")
def test_the_limit_of_cells(tmp_path):
    path = ros_map(tmp_path, PIXELS)
    (tmp_path / "map.png").write_bytes(b"P5 12000 12000 255\n")
    with pytest.raises(MapFileError, match="144,000,000 cells are past the limit"):
        load_occupancy_map(path)


def test_info_on_a_map(tmp_path, capsys):
    assert main(["info", str(ros_map(tmp_path, PIXELS))]) == 0
    assert capsys.readouterr().out == (
        "ROS occupancy map, 3 x 2 cells\n"
        "  not free: 2 cells, x -1 to 0, y 2.5 to 3 metres\n"
        "  occupied: 1 cell, x -1 to -0.5, y 2.5 to 3 metres\n"
    )
    assert main(["info", str(EXAMPLES / "cave.tmx"), "--json"]) == 0
    layers = json.loads(capsys.readouterr().out)["layers"]
    assert [(layer["cells"], layer["shapes"]) for layer in layers] == [(33, 1), (0, 2)]


def test_show_on_a_map(tmp_path, capsys):
    path, out = tmp_path / "cave.tmx", tmp_path / "out.svg"
    path.write_text((EXAMPLES / "cave.tmx").read_text().replace("things", "$^&lt;script>$"))
    assert main(["show", str(path), "-o", str(out)]) == 0
    assert "<script" not in out.read_text("utf-8")
    assert main(["show", str(path), "ground", "-fo", str(out)]) == 0
    assert main(["show", str(path), "sky", "-fo", str(out)]) == 2
    said = capsys.readouterr()
    assert re.findall(r"Drew (\d)", said.out) == ["2", "1"]
    assert "no layer is named 'sky'" in said.err
