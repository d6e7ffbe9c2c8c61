"""One small body in every format: a triangle and a circle on a sprite of 64 x 32 pixels."""

import io
import json
import plistlib
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
from PIL import Image

from collide import Circle, Points, intersects, load_bodies

EXAMPLES = Path(__file__).parents[2] / "examples"
SIZE = (64, 32)
ANCHOR = (0.25, 0.75)
# In pixels from the sprite's bottom-left corner.
TRIANGLE = [(8, 4), (40, 4), (8, 28)]
CIRCLE = (48, 20, 8)

# Real files with their sprites: the file, the body and the image.
REAL_SPRITES = [
    ("body-editor/2dx.json", "2dx", "body-editor/2dx.png"),
    ("body-editor/editor-sample.json", "test02", "body-editor/editor-sample.test02.png"),
    ("body-editor/editor-sample.json", "test03", "body-editor/editor-sample.test03.png"),
    ("body-editor/vehicles.json", "statue", "body-editor/vehicles.statue.png"),
    ("physics-editor/cocos2dx.plist", "chump3", "physics-editor/cocos2dx.chump3.png"),
    ("physics-editor/box2d.plist", "chump3", "physics-editor/cocos2dx.chump3.png"),
    ("physics-editor/p2-ramps.json", "ramp_17", "physics-editor/p2-ramps.ramp_17.png"),
]


def body_editor(name):
    def points(pairs):
        return [{"x": x / 64, "y": y / 64} for x, y in pairs]

    x, y, radius = CIRCLE
    body = {
        "name": name,
        "imagePath": "art\\hero.png",
        "origin": {"x": 0.5, "y": 0.125},
        "polygons": [points(TRIANGLE)],
        "circles": [{"cx": x / 64, "cy": y / 64, "r": radius / 64}],
        "shapes": [
            {"type": "POLYGON", "vertices": points(TRIANGLE)},
            {"type": "CIRCLE", "vertices": points([(x, y), (x + radius, y)])},
        ],
    }
    return {"rigidBodies": [body], "dynamicObjects": []}


def plist(name, zero, fields):
    def point(x, y):
        return f"{{ {x - zero[0]:.5f},{y - zero[1]:.5f} }}"

    circle = {"radius": float(CIRCLE[2]), "position": point(*CIRCLE[:2])}
    fixtures = [
        {**fields, "fixture_type": "POLYGON", "polygons": [[point(*p) for p in TRIANGLE]]},
        {**fields, "fixture_type": "CIRCLE", "circle": circle},
    ]
    body = {"anchorpoint": "{ 0.25000,0.75000 }", "fixtures": fixtures}
    return {"metadata": {"format": 1}, "bodies": {name: body}}


DENSITY = {"density": 2.0, "friction": 0.75, "restitution": 0.25}
MASS = {"mass": 3.0, "friction": 0.75, "elasticity": 0.25}


def cocos2dx(name):
    masks = {"category_mask": 2, "collision_mask": 7, "contact_test_mask": 0}
    return plist(name, (32, 16), {**DENSITY, **masks, "group": -4, "tag": 9})


def box2d(name):
    bits = {"filter_categoryBits": 2, "filter_maskBits": 7, "filter_groupIndex": -4}
    return plist(name, (16, 24), {**DENSITY, **bits, "isSensor": False, "id": "part"})


def chipmunk(name):
    return plist(name, (16, 24), {**MASS, "layers": 7, "group": 4, "isSensor": False})


def cocos2d(name):
    masks = {"collision_categories": 2, "collision_mask": 7, "collision_group": "heroes"}
    return plist(name, (0, 0), {**MASS, **masks, "corner_radius": 0.0, "is_sensor": False})


def matter(name):
    x, y, radius = CIRCLE
    triangle = [{"x": x, "y": 32 - y} for x, y in TRIANGLE]
    fixtures = [
        {"label": "part", "isSensor": False, "vertices": [triangle]},
        {"label": "part", "isSensor": False, "circle": {"x": x, "y": 32 - y, "radius": radius}},
    ]
    bits = {"group": -4, "category": 2, "mask": 7}
    body = {**DENSITY, "isStatic": False, "collisionFilter": bits, "fixtures": fixtures}
    return {"generator_info": "Made for a test", name: body}


def p2(name):
    x, y, radius = CIRCLE
    bits = {"categoryBits": 2, "maskBits": 7}
    fields = {"density": 2, "friction": 0.75, "bounce": 0.25, "filter": bits}
    return {
        name: [
            {**fields, "shape": [value for x, y in TRIANGLE for value in (x, 32 - y)]},
            {**fields, "circle": {"radius": radius, "position": [x, 32 - y]}},
        ]
    }


MAKERS = {
    make.__name__: make for make in (body_editor, cocos2dx, box2d, chipmunk, cocos2d, matter, p2)
}


def document(kind, name="hero"):
    return MAKERS[kind](name)


def _listed(points):
    return ", ".join(f"{value:.4f}" for point in points for value in point)


def _about_centre(x, y):
    return x - 32, 16 - y


def libgdx(name):
    material = """<density>2</density> <friction>0.75</friction> <restitution>0.25</restitution>
      <filter_category_bits>2</filter_category_bits> <filter_mask_bits>7</filter_mask_bits>
      <filter_group_index>-4</filter_group_index>"""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<bodydef>
  <body name={quoteattr(name)}>
    <is_dynamic/> <fixed_rotation/> <linear_damping>0</linear_damping>
    <fixture>{material}<polygon>{_listed(TRIANGLE)}</polygon></fixture>
    <fixture>{material}<is_sensor/><circle x="48.000" y="20.000" r="8.000"/></fixture>
  </body>
  <metadata><format>1</format><ptm_ratio>32</ptm_ratio></metadata>
</bodydef>
"""


def andengine(name):
    material = """density="2" friction="0.75" restitution="0.25"
      filter_categoryBits="2" filter_maskBits="7" filter_groupIndex="-4" """
    vertices = ('<vertex x="{}" y="{}" />'.format(*_about_centre(*point)) for point in TRIANGLE)
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<bodydef version="1.0">
  <bodies numBodies="1">
    <body name={quoteattr(name)} dynamic="false">
      <fixture {material} isSensor="false" type="POLYGON">
        <polygon numVertexes="3">{" ".join(vertices)}</polygon>
      </fixture>
      <fixture {material} isSensor="true" type="CIRCLE"><circle x="16" y="-4" r="8"/></fixture>
    </body>
  </bodies>
  <metadata><format>1</format><ptm_ratio>32</ptm_ratio></metadata>
</bodydef>
"""


def solar2d(name):
    """Its circle is at the sprite's centre, since the format has no place for one."""
    material = """pe_fixture_id = "part", density = 2, friction = 0.75, bounce = 0.25,
        filter = { categoryBits = 2, maskBits = 7, groupIndex = -4 }"""
    return f"""-- local physicsData = (require "shapes").physicsData(1.0); data = {{ }}
local M = {{}}
function M.physicsData(scale)
  local physics = {{ data =
  {{
    [{json.dumps(name, ensure_ascii=False)}] = {{
      {{ {material}, shape = {{ {_listed(_about_centre(*point) for point in TRIANGLE)} }} }},
      {{ {material}, isSensor = true, radius = 8 }}
    }}
  }} }}
  return physics
end
return M
"""


# These give a file's text, where those of MAKERS give its lists and dicts.
TEXT_MAKERS = {make.__name__: make for make in (libgdx, andengine, solar2d)}


def encoded(root, **options):
    if "metadata" in root:
        return plistlib.dumps(root, **options)
    return json.dumps(root, ensure_ascii=False, **options).encode()


def loaded(root):
    return load_bodies(io.BytesIO(root if isinstance(root, bytes) else encoded(root)))


def written(folder, kind, name="hero"):
    path = folder / f"{kind}.bodies"
    path.write_bytes(encoded(document(kind, name)))
    return path


def outline(shape):
    """The triangle's vertices and the circle's fields."""
    triangle, circle = shape.parts
    assert isinstance(circle, Circle)
    return sorted(map(tuple, triangle.vertices.tolist())), (circle.x, circle.y, circle.radius)


def outline_about(x, y):
    vertices = sorted((px - x, py - y) for px, py in TRIANGLE)
    return vertices, (CIRCLE[0] - x, CIRCLE[1] - y, CIRCLE[2])


def opaque_pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))[..., 3] >= 128


def covered_pixels(body, opaque):
    """Which pixels' centres the body covers, placed about the sprite's centre."""
    height, width = opaque.shape
    x, y = np.arange(width) + 0.5 - width / 2, height / 2 - np.arange(height) - 0.5
    return intersects(body.shape(width, height, anchor=(0.5, 0.5)), Points(x, y[:, None]))


def intersection_over_union(body, opaque):
    covered = covered_pixels(body, opaque)
    return (covered & opaque).sum() / (covered | opaque).sum()
