"""Writes bodies as Physics Body Editor JSON."""

import io
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from collide._support.atomic import write_atomically
from collide._support.public import public
from collide._support.text import quoted, some
from collide.formats import body_editor
from collide.formats.body import Body, Pair, checked_size
from collide.formats.loading import Bodies, BodyFileError, load_bodies, unique_names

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
    # A file that was read in pixels stays so, unless that would mix two units in one file.
    keeps_pixels = sizes is None and all(_was_read_in_pixels(body) for _, body in named)
    records, lost, misplaced = [], set(), []
    for (name, body), stored_name in zip(named, _stored_names(named), strict=True):
        fields = {"name": stored_name, "imagePath": _image_path(body, folder)}
        if body.record and (body.frame.in_widths or keeps_pixels):
            records.append(body_editor.rewritten(body) | fields)
        else:
            geometry = body_editor.converted(body, _size(name, body, sizes))
            records.append({**(body.record or {}), **fields, **geometry})
            lost |= _lost_shapes(body)
            if geometry["circles"] and any(geometry["origin"].values()):
                misplaced.append(name)
        lost |= _lost_fields(body)
    others, clashing = _root_fields(bodies, [body for _, body in named])
    content = _checked_content({"rigidBodies": records, **others}, path)
    if notes := _notes(lost, clashing, misplaced):
        warnings.warn("; ".join(notes), stacklevel=2)
    write_atomically(path, content)


def _notes(lost: set[str], clashing: list[str], misplaced: list[str]) -> list[str]:
    notes = []
    if lost:
        listed = ", ".join(sorted(lost))
        notes.append(f"Physics Body Editor JSON cannot hold {listed}: they are left out")
    if clashing:
        notes.append(f"the bodies' files differ in {some(clashing)}: the first one's is kept")
    if misplaced:
        notes.append(
            "libGDX's loader does not subtract the origin from circles, "
            f"so it will misplace those of {some(misplaced)}"
        )
    return notes


def _checked_content(root: dict[str, Any], path: str | os.PathLike[str]) -> bytes:
    """Reads the content back, so that a good file is never replaced with one that we refuse."""
    # The editor reads in the platform's charset, so only ASCII is safe.
    content = json.dumps(root, separators=(",", ":")).encode("ascii") + b"\n"
    try:
        load_bodies(io.BytesIO(content))
    except BodyFileError as error:
        cause = str(error).removeprefix("<file>: ")
        raise ValueError(f"{os.fspath(path)} is not saved, as it would not load: {cause}") from None
    return content


def _root_fields(given: object, bodies: list[Body]) -> tuple[dict[str, Any], list[str]]:
    """All else that the bodies' Physics Body Editor files held, and the keys that disagree."""
    sources = [body.file_properties for body in bodies if body.record]
    if isinstance(given, Bodies) and given.format == body_editor.DIALECT.name:
        sources.append(given.properties)
    root: dict[str, Any] = {"dynamicObjects": []}
    clashing = []
    for source in {id(source): source for source in sources}.values():
        for key, value in source.items():
            kept = root.setdefault(key, value)
            if key == "dynamicObjects" and isinstance(value, list):
                root[key] = kept + [item for item in value if item not in kept]
            elif kept is not value and kept != value and key not in clashing:
                clashing.append(key)
    return root, clashing


def _was_read_in_pixels(body: Body) -> bool:
    return bool(body.record) and not body.frame.in_widths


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


def _image_path(body: Body, folder: Path) -> str | None:
    """A path that leads to the image from the new file's folder."""
    if not body.folder or not body.image_path:
        return body.image_path
    old, new = os.path.realpath(body.folder), os.path.realpath(folder)
    # A Windows path has an anchor if it is absolute on any system.
    if body.record and (old == new or PureWindowsPath(body.image_path).anchor):
        return body.image_path
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        return Path(os.path.relpath(Path(old, body.image_path.replace("\\", "/")), new)).as_posix()
    return str(body.image_file)


def _lost_shapes(body: Body) -> set[str]:
    solid = [shape for fixture in body.fixtures if not fixture.sensor for shape in fixture.shapes]
    lost = {kind for shape in solid for kind in body_editor.unstorable(shape)}
    return lost | {"sensors" for fixture in body.fixtures if fixture.sensor}


def _lost_fields(body: Body) -> set[str]:
    lost = set()
    if body.anchor not in (None, body.frame.zero):
        lost.add("anchor points")
    if body.properties:
        lost.add("body settings")
    for fixture in body.fixtures:
        for kind, names in _LOST_FIELDS.items():
            if any(getattr(fixture, name) is not None for name in names):
                lost.add(kind)
        if fixture.label or fixture.properties.get("tag"):
            lost.add("labels")
        if fixture.properties.get("corner_radius"):
            lost.add("corner radii")
    return lost
