"""Loading body files, and tracing a sprite."""

import io
import json
import plistlib
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import Entrant, Figure, Race, best_times, row
from collide import load_bodies, trace

SHIP = Path(__file__).parent.parent / "examples" / "ship.png"
MEGABYTE = 1_000_000


def random_pieces(rng):
    """A body's worth of vertices, in pixels."""
    return [rng.uniform(0, 256, (rng.integers(3, 9), 2)) for _ in range(rng.integers(1, 16))]


def points(piece):
    return [{"x": x, "y": y} for x, y in piece.tolist()]


def body_editor_file(bodies):
    def fields(name, pieces):
        polygons = [points(piece.astype(np.float32) / 256) for piece in pieces]
        outline = [piece[i] for piece in polygons for i in range(1, len(piece) - 1)]
        return {
            "name": name,
            "imagePath": f"{name}.png",
            "origin": {"x": 0, "y": 0},
            "polygons": polygons,
            "circles": [],
            "shapes": [{"type": "POLYGON", "vertices": outline}],
        }

    root = {"rigidBodies": [fields(*body) for body in bodies], "dynamicObjects": []}
    return json.dumps(root, separators=(",", ":")).encode()


def matter_file(bodies):
    def fields(pieces):
        vertices = [points(piece.astype(int)) for piece in pieces]
        return {
            "density": 0.1,
            "restitution": 0,
            "friction": 0.1,
            "collisionFilter": {"group": 0, "category": 1, "mask": 255},
            "fixtures": [{"label": "", "isSensor": False, "vertices": vertices}],
        }

    return json.dumps({name: fields(pieces) for name, pieces in bodies}).encode()


def p2_file(bodies):
    def entry(piece):
        bits = {"categoryBits": 1, "maskBits": 65535}
        shape = piece.astype(int).ravel().tolist()
        return {"density": 2, "friction": 0, "bounce": 0, "filter": bits, "shape": shape}

    return json.dumps({name: list(map(entry, pieces)) for name, pieces in bodies}).encode()


def plist_file(bodies):
    def fields(pieces):
        polygons = [[f"{{ {x:.5f},{y:.5f} }}" for x, y in piece.tolist()] for piece in pieces]
        fixture = {"contact_test_mask": 0, "fixture_type": "POLYGON", "polygons": polygons}
        return {"anchorpoint": "{ 0.50000,0.50000 }", "fixtures": [fixture]}

    return plistlib.dumps({"bodies": {name: fields(pieces) for name, pieces in bodies}})


def file_of_size(write, size):
    rng = np.random.default_rng(0)
    sample = [(f"sprite{i}", random_pieces(rng)) for i in range(500)]
    count = round(size / len(write(sample)) * len(sample))
    return write((f"sprite{i}", sample[i % len(sample)][1]) for i in range(count))


def names_in(root):
    if "rigidBodies" in root:
        return [body["name"] for body in root["rigidBodies"]]
    return list(root.get("bodies", root))


@row("load_bodies: 50 MB, Physics Body Editor", 1 / 2, body_editor_file, json, 50)
@row("load_bodies: 50 MB, matter.js", 1 / 2, matter_file, json, 50)
@row("load_bodies: 50 MB, P2", 1 / 2, p2_file, json, 50)
@row("load_bodies: 10 MB, plist", None, plist_file, plistlib, 10)
def loading(write, parser, megabytes):
    data = file_of_size(write, megabytes * MEGABYTE)
    ours = Entrant(lambda: load_bodies(io.BytesIO(data)), read=list)
    return Race(ours, {f"{parser.__name__}.loads": Entrant(lambda: parser.loads(data), names_in)})


@row("trace: a PNG of 344 x 430", 0.1)
def tracing():
    png = io.BytesIO()
    with Image.open(SHIP) as ship:
        ship.resize((344, 430)).save(png, "PNG")
    return Figure(best_times([lambda: trace(png)], 0.3)[0], "s")
