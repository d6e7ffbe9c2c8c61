"""Writes bodies as Physics Body Editor JSON."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from collide._support.atomic import write_atomically
from collide._support.public import public
from collide._support.text import quoted
from collide.formats import body_editor
from collide.formats.body import Body, Pair, checked_size
from collide.formats.loading import Bodies, unique_names

_LOST_FIELDS = {
    "materials": ("density", "mass", "friction", "restitution"),
    "filters": ("category", "mask", "group"),
}


@public
def save_bodies(
    path: str | os.PathLike[str],
    bodies: Mapping[str, Body] | Iterable[Body] | Body,
    sizes: Mapping[str, Pair] | Pair | None = None,
) -> None:
    """Writes Physics Body Editor JSON, atomically, and warns of what that format cannot hold.

    A body in pixels needs its sprite's size, unless it knows it: `sizes` is one (width, height)
    for all, or a mapping by name.
    """
    named = _named(bodies)
    folder = Path(path).absolute().parent
    records = [
        _record(stored_name, body, _size(name, body, sizes), folder)
        for (name, body), stored_name in zip(named, _stored_names(named), strict=True)
    ]
    root: dict[str, Any] = {"rigidBodies": records, "dynamicObjects": []}
    if isinstance(bodies, Bodies) and bodies.format == body_editor.DIALECT.name:
        root |= bodies.properties
    if lost := sorted({loss for _, body in named for loss in _losses(body)}):
        message = f"Physics Body Editor JSON cannot hold {', '.join(lost)}: they are left out"
        warnings.warn(message, stacklevel=2)
    # The editor reads in the platform's charset, so only ASCII is safe.
    write_atomically(path, json.dumps(root, separators=(",", ":")).encode("ascii") + b"\n")


def _named(bodies: Any) -> list[tuple[str, Body]]:
    if isinstance(bodies, Mapping):
        named = list(bodies.items())
    else:
        listed = bodies if isinstance(bodies, Iterable) else [bodies]
        named = [(getattr(body, "name", ""), body) for body in listed]
    for name, body in named:
        if not isinstance(body, Body):
            raise TypeError(f"bodies must hold Body objects, not {type(body).__name__}")
        if not isinstance(name, str):
            raise TypeError(f"a body's name must be a string, not {type(name).__name__}")
    return named


def _stored_names(named: list[tuple[str, Body]]) -> list[str]:
    """Undoes the numbering of repeated names, if loading will number them the same way again."""
    names = [name for name, _ in named]
    original = [body.record["name"] if body.record else name for name, body in named]
    return original if unique_names(original) == names else names


def needs_size(body: Body) -> bool:
    return not body.frame.in_widths and body.size is None and body.shape().bounds is not None


def _size(name: str, body: Body, sizes: Any) -> Pair:
    size = sizes.get(name) if isinstance(sizes, Mapping) else sizes
    if size is None and needs_size(body):
        raise ValueError(
            f"body {quoted(name)} is in pixels, so saving it needs its sprite's size: "
            "pass sizes={name: (width, height)}"
        )
    return body.size or (1, 1) if size is None else checked_size(size)


def _record(name: str, body: Body, size: Pair, folder: Path) -> dict[str, Any]:
    if not body.record:
        image_path = _relative_image_path(body, folder)
        return {"name": name, "imagePath": image_path, **body_editor.converted(body, size)}
    fields = body_editor.rewritten(body) | {"name": name}
    if body.image_path != fields.get("imagePath"):
        fields["imagePath"] = body.image_path
    return fields


def _relative_image_path(body: Body, folder: Path) -> str | None:
    if body.folder and body.image_file:
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            return Path(os.path.relpath(body.image_file, folder)).as_posix()
    return body.image_path


def _losses(body: Body) -> set[str]:
    lost = set()
    if body.anchor not in (None, body.frame.zero):
        lost.add("anchor points")
    if body.properties:
        lost.add("body settings")
    for fixture in body.fixtures:
        for kind, names in _LOST_FIELDS.items():
            if any(getattr(fixture, name) is not None for name in names):
                lost.add(kind)
        if fixture.sensor:
            lost.add("sensors")
        if fixture.label or fixture.properties.get("tag"):
            lost.add("labels")
        if fixture.properties.get("corner_radius"):
            lost.add("corner radii")
        if not all(map(body_editor.can_store, fixture.shapes)):
            lost.add("polylines or other shapes that are neither polygons nor circles")
    return lost
