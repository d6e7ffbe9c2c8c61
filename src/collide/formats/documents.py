"""Turns a file's bytes into lists and dicts, within limits, keeping keys that repeat."""

import json
import plistlib
import re
from collections.abc import Callable, Iterable
from itertools import accumulate, chain
from operator import countOf
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ExpatError, ParserCreate

import numpy as np

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 64

TOO_DEEP = f"nested past the limit of {MAX_DEPTH} levels"


class DocumentError(Exception):
    """The bytes are not a well-formed document, or are past a limit."""


class Repeating(dict[str, Any]):
    """A dict that also lists all its `pairs`, since two bodies can have one name."""

    def __init__(self, pairs: Iterable[tuple[str, Any]] = ()) -> None:
        self.pairs = list(pairs)
        dict.__init__(self, self.pairs)

    def __setitem__(self, key: str, value: Any) -> None:
        self.pairs.append((key, value))
        dict.__setitem__(self, key, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def keys_and_values(fields: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    """Those of the root of a JSON document or of any dict in a plist, with keys that repeat."""
    if isinstance(fields, Repeating):
        return [key for key, _ in fields.pairs], [value for _, value in fields.pairs]
    return list(fields), list(fields.values())


# What may come before the first bracket: a byte-order mark, space, and the zeros of UTF-16.
_LEAD = rb"[\xef\xbb\xbf\xfe\xff\0\s]*+"


def read(source: Any) -> bytes:
    """The bytes of a path or of an open file."""
    if not hasattr(source, "read"):
        with open(source, "rb") as file:
            return read(file)
    try:
        content = source.read(MAX_BYTES + 1)
    except UnicodeDecodeError as error:
        raise DocumentError(f"not {error.encoding} text: open it in binary mode") from None
    if len(content) > MAX_BYTES:
        raise DocumentError(f"larger than the limit of {MAX_BYTES // 2**20} MiB")
    if not content:
        raise DocumentError("the file is empty")
    return content.encode(errors="surrogatepass") if isinstance(content, str) else bytes(content)


def is_xml(data: bytes) -> bool:
    return re.match(_LEAD + rb"<", data) is not None


def is_plist(data: bytes) -> bool:
    return data.startswith(b"bplist") or (is_xml(data) and root_tag(data) in ("plist", "dict"))


def is_json(data: bytes) -> bool:
    return re.match(_LEAD + rb"[\[{]", data) is not None


def parse_json(data: bytes, parse_float: Callable[[str], Any] = float) -> Any:
    try:
        return json.loads(data, cls=_Decoder, parse_float=parse_float)
    except UnicodeDecodeError as error:
        raise DocumentError(f"not UTF-8 text at byte {error.start}: save it as UTF-8") from None
    except ValueError as error:
        raise DocumentError(f"not valid JSON: {error}") from None


class _Decoder(json.JSONDecoder):
    def decode(self, s: str, *_: Any) -> Any:
        strings = _strings_in_root(s)
        root = super().decode(s)
        if isinstance(root, dict) and strings > len(root) + countOf(map(type, root.values()), str):
            # A key repeats. The hook that keeps both is too slow to use on every file.
            return json.loads(s, object_pairs_hook=Repeating, parse_float=self.parse_float)
        return root


_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = bytes.maketrans(b'[{]}"', b"\1\1\xff\xff\0")
_SCAN_CHUNK = 2**18


def _strings_in_root(text: str) -> int:
    """How many of the root's keys and values are strings. Deep nesting is refused on the way."""
    if "\\" in text:
        text = text.replace("\\\\", "").replace('\\"', "")
    depth, in_string, root_quotes = 0, False, 0
    for start in range(0, len(text), _SCAN_CHUNK):
        chunk = text[start : start + _SCAN_CHUNK].encode("ascii", "ignore")
        steps = np.frombuffer(chunk.translate(_STEPS, _NOT_STRUCTURE), np.int8)
        if not steps.size:
            continue
        is_quote = steps == 0
        # On bytes, since NumPy 1.24.0 accumulates bools wrongly.
        quoted = np.bitwise_xor.accumulate(is_quote.view(np.uint8)).view(bool) ^ in_string
        depths = np.cumsum(steps * ~quoted, dtype=np.int32) + depth
        if depths.max() > MAX_DEPTH:
            raise DocumentError(TOO_DEEP)
        root_quotes += int(np.count_nonzero(is_quote & (depths == 1)))
        depth, in_string = int(depths[-1]), bool(quoted[-1])
    return root_quotes // 2


class _RootFound(Exception):
    """Stops the parser at the first tag."""


def root_tag(data: bytes) -> str | None:
    def stop(tag: str, _: object) -> None:
        raise _RootFound(tag)

    try:
        _run_expat(data, StartElementHandler=stop)
    except _RootFound as found:
        return str(found)
    return None


def parse_xml(data: bytes) -> Element:
    """The root element. Entities are refused."""
    builder, depth = TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            raise DocumentError(TOO_DEEP)
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    _run_expat(
        data, StartElementHandler=start, EndElementHandler=end, CharacterDataHandler=builder.data
    )
    return builder.close()


def _run_expat(data: bytes, **handlers: Any) -> None:
    def refuse_entity(*_: object) -> None:
        raise DocumentError("XML entity declarations are not supported")

    parser = ParserCreate()
    parser.buffer_text = True
    parser.EntityDeclHandler = refuse_entity
    for event, handler in handlers.items():
        setattr(parser, event, handler)
    try:
        parser.Parse(data, True)
    except (ExpatError, ValueError, LookupError) as error:  # the last two for an odd encoding
        raise DocumentError(f"not valid XML: {error}") from None


_INTEGER = re.compile(r"[-+]?\d{1,60}", re.ASCII)
_REAL = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?", re.ASCII)


def literal_value(text: str) -> Any:
    """The number or the flag that the text spells, or else the text, for a schema to judge."""
    word = text.strip()
    if _INTEGER.fullmatch(word):
        return int(word)
    if _REAL.fullmatch(word):
        return float(word)
    return {"true": True, "false": False}.get(word.lower(), text)


def parse_plist(data: bytes) -> Any:
    """The document, XML or binary. Entities are refused."""
    binary = data.startswith(b"bplist")
    if not binary:
        _check_xml_depth(data)
    try:
        kind = plistlib.FMT_BINARY if binary else plistlib.FMT_XML
        root = plistlib.loads(data, fmt=kind, dict_type=Repeating)
    except RecursionError:
        raise DocumentError(TOO_DEEP) from None
    # plistlib lets the last three out for a misplaced key, an unknown encoding and a bad date.
    except (ExpatError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise DocumentError(f"not a valid plist: {error}") from None
    if binary:
        _check_expansion(root, len(data))
    return root


def _check_xml_depth(data: bytes) -> None:
    tags = re.finditer(rb"<(/?)(?:array|dict)\b[^<>/]*+>", data.replace(b"\0", b""))
    if any(depth > MAX_DEPTH for depth in accumulate(-1 if tag[1] else 1 for tag in tags)):
        raise DocumentError(TOO_DEEP)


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
    raise DocumentError(TOO_DEEP)
