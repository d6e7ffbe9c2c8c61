"""Finds the image that a body was drawn on."""

import os
from collections.abc import Sequence
from pathlib import Path

from collide.formats.body import Body


def find_sprite(body: Body, places: Sequence[Path]) -> Path | None:
    """Looks in `places`, which are folders or images, and then from the body file's folder.

    PhysicsEditor stores no path, but names each body after its image.
    """
    names = [body.name + suffix for suffix in (".png", ".PNG", ".webp", ".gif", ".jpg")]
    if Path(body.name).suffix:
        names.append(body.name)
    if body.image_file:
        names.insert(0, body.image_file.name)
    candidates = [place for place in places if place.name in names]
    candidates += [place / name for place in places for name in names]
    candidates += [body.image_file] if body.image_file else []
    candidates += [body.folder / name for name in names] if body.folder else []
    return next(filter(os.path.isfile, candidates), None)
