"""Small maps, written as their tools write them."""

import json

import numpy as np

YAML = """image: map.png
resolution: 0.5
origin: [-1.0, 2.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


def ros_map(folder, pixels, text=YAML):
    from PIL import Image

    Image.fromarray(np.asarray(pixels)).save(folder / "map.png")
    (folder / "map.yaml").write_bytes(text.encode())
    return folder / "map.yaml"


def points(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


def tiled_document(*layers, **tileset):
    """A map of 3 x 2 cells of 16 x 8. Tile 1 collides, 2 is a wedge, and 3 is plain."""
    wedge = {"x": 0, "y": 8, "polygon": points((0, 0), (16, 0), (16, -8))}
    tiles = [
        {
            "id": 0,
            "type": "rock",
            "properties": [{"name": "collides", "type": "bool", "value": True}],
        },
        {"id": 1, "objectgroup": {"objects": [wedge]}},
    ]
    size = {"tilewidth": 16, "tileheight": 8}
    sheet = {"firstgid": 1, "name": "sheet", "tilecount": 3, "tiles": tiles, **size, **tileset}
    return {
        "type": "map",
        "width": 3,
        "height": 2,
        **size,
        "tilesets": [sheet],
        "layers": [*layers],
    }


def tile_layer(data, **fields):
    return {"type": "tilelayer", "name": "tiles", "width": 3, "height": 2, "data": data, **fields}


def object_layer(*objects):
    return {"type": "objectgroup", "name": "objects", "objects": list(objects)}


def written_json(folder, root, name="map.json"):
    (folder / name).write_text(json.dumps(root))
    return folder / name
