"""Turns a file's bytes into lists and dicts, within limits, keeping keys that repeat."""

import json
import plistlib
import re
from itertools import accumulate, chain
from typing import Any
from xml.parsers.expat import ExpatError

import numpy as np

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 64

_TOO_DEEP = f"nested past the limit of {MAX_DEPTH} levels"


class DocumentError(Exception):
    """The bytes are not JSON or a plist, or are past a limit."""


class Members(dict[str, Any]):
    """A dict that also lists all its `pairs`, since two bodies can have one name."""

    def __init__(self) -> None:
        self.pairs: list[tuple[str, Any]] = []

    def __setitem__(self, key: str, value: Any) -> None:
        self.pairs.append((key, value))
        dict.__setitem__(self, key, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


# What may come before the first bracket: a byte-order mark, space, and the zeros of UTF-16.
_LEAD = rb"[\xef\xbb\xbf\xfe\xff\0\s]*+"


def is_plist(data: bytes) -> bool:
    return re.match(rb"bplist|" + _LEAD + rb"<", data) is not None


def is_json(data: bytes) -> bool:
    return re.match(_LEAD + rb"[\[{]", data) is not None


def parse_json(data: bytes) -> Any:
    """The document. If it is an object, it is a `Members`."""
    try:
        return json.loads(data, cls=_RootDecoder)
    except UnicodeDecodeError as error:
        raise DocumentError(f"not UTF-8 text at byte {error.start}: save it as UTF-8") from None
    except ValueError as error:
        raise DocumentError(f"not valid JSON: {error}") from None


class _RootDecoder(json.JSONDecoder):
    """Splits the root object itself: a hook that saw every object would double the time."""

    def decode(self, s: str, *_: Any) -> Any:  # type: ignore[override]
        if _json_depth(s) > MAX_DEPTH:
            raise DocumentError(_TOO_DEEP)
        gap = _BEFORE_FIRST_KEY.match(s)
        if not gap:
            return super().decode(s)
        root = Members()
        while gap:
            key, end = self.raw_decode(s, gap.end())
            if not (gap := _BEFORE_VALUE.match(s, end)):
                break
            root[key], end = self.raw_decode(s, gap.end())
            gap = _BEFORE_NEXT_KEY.match(s, end)
            if not gap and _END.match(s, end):
                return root
        return super().decode(s)  # malformed: the library says how


_BEFORE_FIRST_KEY = re.compile(r'\s*+\{\s*+(?=")', re.ASCII)
_BEFORE_VALUE = re.compile(r"\s*+:\s*+", re.ASCII)
_BEFORE_NEXT_KEY = re.compile(r'\s*+,\s*+(?=")', re.ASCII)
_END = re.compile(r"\s*+\}\s*+\Z", re.ASCII)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = bytes.maketrans(b'[{]}"', b"\1\1\xff\xff\0")
_SCAN_CHUNK = 2**18


def _json_depth(text: str) -> int:
    """How deep the brackets outside strings go, or some depth past the limit."""
    if "\\" in text:
        text = text.replace("\\\\", "").replace('\\"', "")
    deepest = depth = 0
    in_string = False
    for start in range(0, len(text), _SCAN_CHUNK):
        chunk = text[start : start + _SCAN_CHUNK].encode("ascii", "ignore")
        steps = np.frombuffer(chunk.translate(_STEPS, _NOT_STRUCTURE), np.int8)
        if not steps.size:
            continue
        quoted = np.logical_xor.accumulate(steps == 0) ^ in_string
        depths = np.cumsum(steps * ~quoted, dtype=np.int32)
        deepest = max(deepest, depth + int(depths.max()))
        depth, in_string = depth + int(depths[-1]), bool(quoted[-1])
        if deepest > MAX_DEPTH:
            break
    return deepest


def parse_plist(data: bytes) -> Any:
    """The document, XML or binary, with a `Members` for each dict. Entities are refused."""
    binary = data.startswith(b"bplist")
    if not binary:
        _check_xml_depth(data)
    try:
        kind = plistlib.FMT_BINARY if binary else plistlib.FMT_XML
        root = plistlib.loads(data, fmt=kind, dict_type=Members)
    except RecursionError:
        raise DocumentError(_TOO_DEEP) from None
    # plistlib lets the last three out for a misplaced key, an unknown encoding and a bad date.
    except (ExpatError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise DocumentError(f"not a valid plist: {error}") from None
    if binary:
        _check_expansion(root, len(data))
    return root


def _check_xml_depth(data: bytes) -> None:
    tags = re.finditer(rb"<(/?)(?:array|dict)\b[^<>/]*+>", data.replace(b"\0", b""))
    if any(depth > MAX_DEPTH for depth in accumulate(-1 if tag[1] else 1 for tag in tags)):
        raise DocumentError(_TOO_DEEP)


def _check_expansion(root: Any, size: int) -> None:
    """A binary plist can use one array many times, even within itself."""
    allowed = max(size, 1_000_000)
    level = [root]
    for _ in range(MAX_DEPTH + 1):
        groups = [
            value.values() if isinstance(value, dict) else value
            for value in level
            if isinstance(value, dict | list)
        ]
        if not groups:
            return
        allowed -= sum(map(len, groups))
        if allowed < 0:
            raise DocumentError("its shared arrays expand past the limit of one value a byte")
        level = list(chain.from_iterable(groups))
    raise DocumentError(_TOO_DEEP)
