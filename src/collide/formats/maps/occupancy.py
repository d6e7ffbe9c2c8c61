"""Reads a ROS map: a YAML file that names an image. The rules are those of Nav2's map server."""

import os
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from collide._core import Grid
from collide._support.extras import needs_extra
from collide._support.images import grey_or_rgba_pixels, image_size
from collide._support.public import public
from collide._support.text import quoted
from collide.formats import documents
from collide.formats.documents import DocumentError, literal_value
from collide.formats.maps.files import blaming, check_cell_count, named_file, within
from collide.formats.schema import array, each, number, record, text

MAX_YAML_BYTES = 2**16  # a real one has about 150, and the parser is slow

_MODES = ("trinary", "scale", "raw")
_SHARE = each(lambda value: type(value) in (int, float) and 0 <= value <= 1, "a number from 0 to 1")
_SETTINGS = record(
    {
        "image": text,
        "resolution": each(lambda v: type(v) in (int, float) and v > 0, "a positive number"),
        "origin": array(number, lambda length: length == 3, "3 numbers (x, y and yaw)"),
        "occupied_thresh": _SHARE,
        "free_thresh": _SHARE,
    },
    optional={
        "negate": each((0, 1).__contains__, "0, 1, true or false"),
        "mode": each(lambda mode: str(mode).lower() in _MODES, "trinary, scale or raw"),
    },
)


@public
def load_occupancy_map(path: str | os.PathLike[str], *, unknown_is_solid: bool = True) -> Grid:
    """The occupied cells of a ROS map, in metres, and by default the unknown ones too.

    `path` is its YAML file. A bad map raises `MapFileError`. A yaw in its origin, which is rare,
    turns the grid as `at` does, and so may give its outline.
    """
    file = Path(path)
    with blaming(file):
        settings = _settings(documents.read(file))
        with within(f"image {quoted(settings['image'])}"):
            pixels = _pixels(named_file(settings["image"], beside=file))
        cells = _solid_cells(pixels[::-1], settings, unknown_is_solid)  # the top row is the last
        x, y, yaw = settings["origin"]
        try:
            if yaw:
                return cast(Grid, Grid(cells, settings["resolution"]).at(x, y, yaw))
            return Grid(cells, settings["resolution"], x, y)
        except (ValueError, OverflowError) as error:
            raise DocumentError(f"its resolution and origin do not make a grid: {error}") from None


def _settings(data: bytes) -> dict[str, Any]:
    with needs_extra("maps"):
        import yaml
    if len(data) > MAX_YAML_BYTES:
        raise DocumentError(f"over the limit of {MAX_YAML_BYTES // 1024} KiB for a map's YAML file")
    try:
        # This safe loader makes only strings, lists and dicts. PyYAML's own numbers omit 5e-2.
        # It also refuses a tab between a key and its value, which YAML and ROS allow.
        root = yaml.load(data.replace(b"\t", b" "), yaml.BaseLoader)
    except RecursionError:
        raise DocumentError("its YAML is nested too deeply") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # the last two for a bad escape
        raise DocumentError(f"not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(root, dict):
        raise DocumentError("not a map's YAML file, which has image, resolution and origin")
    settings = {key: value if key == "image" else _typed(value) for key, value in root.items()}
    _SETTINGS([settings])
    return settings


def _typed(value: Any) -> Any:
    if isinstance(value, list):
        return [literal_value(item) if isinstance(item, str) else item for item in value]
    return literal_value(value) if isinstance(value, str) else value


def _pixels(image: Path) -> NDArray[np.uint8]:
    try:
        width, height = image_size(image, "maps")
        check_cell_count(width * height)
        return grey_or_rgba_pixels(image, "maps")
    except ValueError as error:
        raise DocumentError(str(error)) from None


def _solid_cells(
    pixels: NDArray[np.uint8], settings: dict[str, Any], unknown_is_solid: bool
) -> NDArray[np.bool_]:
    if pixels.ndim == 2:
        return _is_solid(np.arange(256.0), settings, unknown_is_solid)[pixels]
    # A colour's grey is the mean of its three channels, so the table goes by their sum.
    by_sum = _is_solid(np.arange(3 * 255 + 1) / 3, settings, unknown_is_solid)
    solid = by_sum[pixels[..., :3].sum(axis=-1, dtype=np.uint16)]
    return np.where(pixels[..., 3] == 255, solid, bool(unknown_is_solid))


def _is_solid(
    grey: NDArray[Any], settings: dict[str, Any], unknown_is_solid: bool
) -> NDArray[np.bool_]:
    if settings.get("mode", "").lower() == "raw":  # a percentage; above 100 is unknown
        occupancy = np.where(grey <= 100, grey / 100, np.nan)
    else:
        occupancy = (grey if settings.get("negate") else 255 - grey) / 255
    occupied: NDArray[np.bool_] = occupancy >= settings["occupied_thresh"]
    free = occupancy <= settings["free_thresh"]
    return occupied | ~free if unknown_is_solid else occupied
