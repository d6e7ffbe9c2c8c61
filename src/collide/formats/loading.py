"""Reads a body file of any known kind."""

import difflib
import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal

from collide._support.public import public
from collide._support.text import counted, printable, quoted
from collide.formats import body_editor, documents
from collide.formats.body import Body
from collide.formats.dialect import Dialect
from collide.formats.documents import DocumentError
from collide.formats.physics_editor import json_exports, plists, solar2d, xml_exports
from collide.formats.schema import Fault

_EXPORTS = (*plists.DIALECTS, *json_exports.DIALECTS, *xml_exports.DIALECTS, solar2d.DIALECT)
_DIALECTS = {dialect.name: dialect for dialect in (body_editor.DIALECT, *_EXPORTS)}
_WHAT_TO_EXPORT = (
    "in PhysicsEditor, choose the exporter for libGDX, cocos2d-x, Solar2D or Phaser (matter.js), "
    "publish, and load that file"
)
_BODIES_A_PASS = 128  # few enough to stay in the cache while each of their fields is checked
_NAMES_COMPARED = 20_000  # in looking for the nearest to a wrong name


@public
class BodyFileError(ValueError):
    """A body file is malformed, of an unknown kind, or past a limit."""


@public
class Bodies(Mapping[str, Body]):
    """A file's bodies by name, in the file's order. Each is built when it is first looked up."""

    _units: str | None = None  # for a pickle of release 0.1.0, which lacks it

    def __init__(
        self,
        records: dict[str, Any],
        format: str,
        folder: Path | None,
        properties: dict[str, Any],
        units: str | None = None,
    ) -> None:
        self._records, self._folder, self._units = records, folder, units
        self._built: dict[str, Body] = {}
        self.format = format
        self.properties = properties  # the file's own fields, beside its bodies

    def __getitem__(self, name: str) -> Body:
        if name not in self._built:
            if name not in self._records:
                raise KeyError(self._not_found(name))
            if self.format == body_editor.DIALECT.name:
                body = body_editor.build(name, self._records[name], self._units)
            else:
                body = _DIALECTS[self.format].build(name, self._records[name])
            body.folder, body.file_properties = self._folder, self.properties
            self._built.setdefault(name, body)
        return self._built[name]

    def _not_found(self, name: object) -> str:
        if not self._records:
            return f"no body is named {quoted(str(name))}: the file has none"
        names = {known[:80].casefold(): known for known in islice(self, _NAMES_COMPARED)}
        wanted = str(name)[:80].casefold()
        nearest = difflib.get_close_matches(wanted, names)
        nearest = nearest or difflib.get_close_matches(wanted, names, cutoff=0)
        listed = ", ".join(quoted(names[near]) for near in nearest)
        return f"no body is named {quoted(str(name))}; nearest: {listed}"

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._records else default

    def __contains__(self, name: object) -> bool:
        return name in self._records

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def __repr__(self) -> str:
        names = ", ".join(map(quoted, islice(self, 10))) + (", ..." if len(self) > 10 else "")
        return f"<{self.format} with {counted(len(self), 'body', 'bodies')}: {names}>"


@public
def load_bodies(
    path_or_file: str | os.PathLike[str] | IO[bytes] | IO[str],
    *,
    units: Literal["pixels", "widths"] | None = None,
) -> Bodies:
    """The bodies of a Physics Body Editor or PhysicsEditor file, as a read-only mapping by name.

    The kind of file is told by its content. A bad one raises `BodyFileError`. `units` says
    whether a Physics Body Editor file is in image "widths", as is usual, or in "pixels".
    """
    if units not in (None, "pixels", "widths"):
        raise ValueError(f"units must be 'pixels' or 'widths', not {units!r}")
    path = _path_of(path_or_file)
    try:
        dialect, root = _recognised(documents.read(path_or_file), path or "")
        names, records = dialect.split(root)
        _check(dialect, names, records)
    except (DocumentError, Fault) as error:
        raise BodyFileError(printable(f"{path or '<file>'}: {error}")) from None
    if units == "widths" and dialect is not body_editor.DIALECT:
        raise ValueError(f"units cannot be 'widths': a {dialect.name} is always in pixels")
    named = dict(zip(names, records, strict=True))
    return Bodies(
        named if len(named) == len(names) else dict(zip(unique_names(names), records, strict=True)),
        dialect.name,
        Path(path).absolute().parent if path else None,
        _file_properties(dialect, root),
        units,
    )


def _path_of(source: Any) -> str | None:
    is_file = hasattr(source, "read")
    path = getattr(source, "name", None) if is_file else source
    if isinstance(path, str | os.PathLike):
        return os.fsdecode(path)
    if not is_file:
        raise TypeError(f"load_bodies takes a path or an open file, not {type(source).__name__}")
    return None


def _recognised(data: bytes, path: str) -> tuple[Dialect, dict[str, Any]]:
    known = f"the known kinds are {', '.join(_DIALECTS)}"
    if documents.is_plist(data):
        root, recognisers = documents.parse_plist(data), [plists.recognise]
    elif documents.is_json(data):
        root = documents.parse_json(data)
        recognisers = [body_editor.recognise, json_exports.recognise]
    elif documents.is_xml(data):
        element = documents.parse_xml(data)
        if element.tag == "bodydef":
            return xml_exports.read(element)
        if path.lower().endswith(".pes") or element.find("struct[@type='Document']") is not None:
            raise DocumentError(f"a PhysicsEditor project (.pes), not an export; {_WHAT_TO_EXPORT}")
        root, recognisers = None, []
    elif b"physicsData" in data:
        return solar2d.read(data)
    elif b"Hull polygon" in data or b"AnchorPointAbs" in data:
        raise DocumentError(f"PhysicsEditor's plain-text export is not read; {_WHAT_TO_EXPORT}")
    else:
        start = f"it starts with {data[:12]!r}"
        raise DocumentError(f"not JSON, XML, a plist or Lua with physicsData, as {start}; {known}")
    for recognise in recognisers:
        if isinstance(root, dict) and (dialect := recognise(root)):
            return dialect, root
    raise DocumentError(f"not a body file; {known}")


def _check(dialect: Dialect, names: list[str], records: list[Any]) -> None:
    for start in range(0, len(records), _BODIES_A_PASS):
        try:
            dialect.schema(records[start : start + _BODIES_A_PASS])
        except Fault as fault:
            name = unique_names(names)[start + fault.index]
            raise DocumentError(f"body {quoted(name)}: {fault}") from None


def _file_properties(dialect: Dialect, root: dict[str, Any]) -> dict[str, Any]:
    if dialect.bodies_key is None:
        return {}
    return {key: value for key, value in root.items() if key != dialect.bodies_key}


def unique_names(names: list[str]) -> list[str]:
    """The second body of one name becomes "name (2)", unless the file has that name too."""
    taken = set(names)
    counts: dict[str, int] = {}
    unique = []
    for name in names:
        renamed = name
        counts[name] = counts.get(name, 0) + 1
        if counts[name] > 1:
            while (renamed := f"{name} ({counts[name]})") in taken:
                counts[name] += 1
        unique.append(renamed)
    return unique
