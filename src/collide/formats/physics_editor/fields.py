"""What the exports share: materials and filters under many names, and lists of numbers."""

from collections.abc import Mapping
from typing import Any

from collide.formats import schema
from collide.formats.body import Pair
from collide.formats.documents import keys_and_values
from collide.formats.schema import Fault, Rule, amount, array, flag, integer, number, text

# What each of Fixture's fields may hold.
_RULES: dict[str, Rule] = {
    "density": number,
    "mass": number,
    "friction": number,
    "restitution": number,
    "category": integer,
    "mask": integer,
    "group": schema.integer_or_text,
    "sensor": flag,
    "label": text,
}
_GEOMETRY = {
    "anchorpoint",
    "fixtures",
    "fixture_type",
    "polygons",
    "circle",
    "vertices",
    "shape",
    "polygon",
    "radius",
}

# Each dialect has a table like these, from Fixture's names to its own.
Names = Mapping[str, str]
BOX2D_MATERIAL = {"density": "density", "friction": "friction", "restitution": "restitution"}
CHIPMUNK_MATERIAL = {"mass": "mass", "friction": "friction", "restitution": "elasticity"}
BOX2D_FIXTURE = {
    **BOX2D_MATERIAL,
    "category": "filter_categoryBits",
    "mask": "filter_maskBits",
    "group": "filter_groupIndex",
    "sensor": "isSensor",
    "label": "id",
}

# The fields of a body that `to_pymunk` uses.
BODY_SETTINGS: dict[str, Rule] = {
    **dict.fromkeys(("is_dynamic", "dynamic", "is_static", "affected_by_gravity"), flag),
    **dict.fromkeys(("allows_rotation", "fixed_rotation"), flag),
    **dict.fromkeys(("linear_damping", "angular_damping"), number),
    **dict.fromkeys(("velocity_limit", "angular_velocity_limit"), amount),
}

# A piece as x0, y0, x1, y1 and so on.
flat_ring = array(number, lambda length: length % 2 == 0, "an even count of numbers")


def rules(names: Names) -> dict[str, Rule]:
    return {theirs: _RULES[ours] for ours, theirs in names.items()}


def renamed(fields: Mapping[str, Any], names: Names) -> dict[str, Any]:
    found = {ours: fields[theirs] for ours, theirs in names.items() if theirs in fields}
    for name in ("category", "mask", "group"):
        if isinstance(found.get(name), float):
            found[name] = int(found[name])
    return found


def properties(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in _GEOMETRY}


def flipped(x: float, y: float) -> Pair:
    return x, 0 - y  # not -y, which would turn 0.0 into -0.0


def flipped_ring(flat: list[float]) -> list[Pair]:
    return list(map(flipped, flat[::2], flat[1::2]))


def split_bodies(root: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    """For a document that has its bodies by name under `bodies`."""
    names, bodies = keys_and_values(root["bodies"])
    if not all(isinstance(name, str) for name in names):
        raise Fault(0, "must have strings as names", "bodies")
    return names, bodies
