"""What the map loaders share: their error, their limit, and telling one kind from another."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from collide._support.public import public
from collide._support.text import printable
from collide.formats import documents
from collide.formats.documents import DocumentError
from collide.formats.schema import Fault

MAX_CELLS = 100_000_000  # of an occupancy map, or of all the layers of a Tiled map together


@public
class MapFileError(ValueError):
    """A map file is malformed, lacks a file that it names, or is past a limit."""


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turns whatever is found wrong into a `MapFileError` that names the file."""
    try:
        yield
    except DocumentError as error:
        raise MapFileError(printable(f"{path}: {error}")) from None
    except Fault as fault:
        raise MapFileError(printable(f"{path}: {fault}")) from None


@contextmanager
def within(place: str) -> Iterator[None]:
    """Says where in the map a fault lies."""
    try:
        yield
    except (DocumentError, Fault) as error:
        raise DocumentError(f"{place}: {error}") from None


def named_file(name: str, beside: Path) -> Path:
    """The file that another one names."""
    path = beside.parent / name.replace("\\", "/")
    if not os.path.isfile(path):
        raise DocumentError(f"there is no file {path}")
    return path


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise DocumentError(f"{count:,} cells are past the limit of {MAX_CELLS:,} in a map")


def is_tiled_map(data: bytes) -> bool:
    if documents.is_json(data):
        return b'"tilewidth"' in data and b'"layers"' in data
    return documents.is_xml(data) and documents.root_tag(data) == "map"


def is_occupancy_map(data: bytes) -> bool:
    return re.search(rb"\boccupied_thresh['\"]?[ \t]*+:", data) is not None
